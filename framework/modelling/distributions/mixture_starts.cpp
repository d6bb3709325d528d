// A mixture's starts. The rows are cut into slices along the outcome, one for each component.
// Every cut is a quantile, or lies between values of the data, so it follows a change of units.
#include <algorithm>
#include <cmath>

#include "modelling/distributions/mixture.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::distributions {
namespace {

/// The first ways to cut the rows. Schemes from `scattered` on cut at scattered quantiles.
enum Scheme : std::size_t { equal_counts, equal_widths, middle_and_tails, scattered };

std::size_t scheme_count(std::size_t slices) { return scattered + 4 * (slices - 1); }

/// Point `number` of a Kronecker sequence, which fills the unit cube evenly, with its coordinates
/// sorted. The steps are powers of the root of g^(d + 1) = g + 1, which for one dimension is the
/// golden ratio (Roberts 2018).
std::vector<double> scattered_levels(std::size_t count, std::size_t number) {
  double root = 2;
  for (int round = 0; round < 40; ++round) root = std::pow(1 + root, 1.0 / (count + 1));
  std::vector<double> levels;
  for (std::size_t j = 1; j <= count; ++j) {
    const double place = std::fmod(0.5 + (number + 1) * std::pow(root, -1.0 * j), 1.0);
    levels.push_back(0.02 + 0.96 * place);
  }
  std::ranges::sort(levels);
  return levels;
}

std::vector<double> even_levels(std::size_t count, double first, double step) {
  std::vector<double> levels;
  for (std::size_t j = 0; j < count; ++j) levels.push_back(first + j * step);
  return levels;
}

/// The rows where `is_kept`, a number from 0 to 1, with their weights.
graph::Rows only(const graph::Rows& rows, Node is_kept) {
  const Node weights = rows.weights() ? weigh(rows.weights(), is_kept) : is_kept;
  return {*is_kept->graph, broadcast(weights, per_row)};
}

class Slicer {
 public:
  Slicer(Node key, const graph::Rows& rows, std::size_t count)
      : key_(key), rows_(rows), count_(count) {}

  /// For each slice, whether a row is in it.
  Nodes slices(std::size_t scheme) const {
    const std::vector<double> even = even_levels(count_ - 1, 1.0 / count_, 1.0 / count_);
    switch (scheme) {
      case equal_counts: return between(settled(quantiles(even)));
      case equal_widths: return between(settled(along_range(even)));
      case middle_and_tails: {
        Nodes all = between(quantiles(even_levels(count_, 0.12, 0.76 / (count_ - 1))));
        all.back() = either(all.front(), all.back());
        return {all.begin() + 1, all.end()};
      }
      default: return between(quantiles(scattered_levels(count_ - 1, scheme - scattered)));
    }
  }

 private:
  Nodes quantiles(const std::vector<double>& levels) const {
    Nodes cuts;
    for (const double level : levels) {
      const Node place = level * rows_.total_weight();
      cuts.push_back(rows_.ranked(key_, rows_.weights() ? place : floor(place)));
    }
    return cuts;
  }

  Nodes along_range(const std::vector<double>& levels) const {
    const Node least = rows_.least(key_);
    Nodes cuts;
    for (const double level : levels)
      cuts.push_back(least + level * (rows_.greatest(key_) - least));
    return cuts;
  }

  /// A few rounds of k-means (Lloyd 1982): each cut moves halfway between the means of its two
  /// slices.
  Nodes settled(Nodes cuts) const {
    for (int round = 0; round < 3; ++round) {
      Nodes means;
      for (const Node slice : between(cuts)) means.push_back(only(rows_, slice).average(key_));
      for (std::size_t j = 0; j < cuts.size(); ++j) {
        const Node middle = 0.5 * means[j] + 0.5 * means[j + 1];
        cuts[j] = select(is_finite(middle), middle, cuts[j]);
      }
    }
    return cuts;
  }

  Nodes between(const Nodes& cuts) const {
    Nodes slices;
    Node is_above = key_->graph->constant(1);
    for (const Node cut : cuts) {
      slices.push_back(both(is_above, at_most(key_, cut)));
      is_above = less(cut, key_);
    }
    slices.push_back(is_above);
    return slices;
  }

  Node key_;
  const graph::Rows& rows_;
  std::size_t count_;
};

/// The rows of the slice that the component could have given. If those rows show no spread, the
/// rows outside the slice get a small weight too.
graph::Rows rows_of(const Distribution& component, NodeSpan x, Node key, Node slice,
                    const graph::Rows& rows) {
  const Node possible = component.row_log_likelihood(x).possible;
  const graph::Rows own = only(rows, both(possible, slice));
  const Node has_spread = less(own.least(key), own.greatest(key));
  return only(rows, weigh(possible, select(slice, 1, select(has_spread, 0, 0.01))));
}

/// Whether `a` and `b` are of one family, with the same known arguments and the other arguments
/// built alike.
bool are_alike(const DistributionPointer& a, const DistributionPointer& b) {
  return a->name() == b->name() &&
         std::ranges::equal(a->operands(), b->operands(), [](Node x, Node y) {
           if (!x->has_parameters()) return x == y;
           return x->kind == y->kind && x->operation == y->operation &&
                  graph::parameters_of({&x, 1}).size() == graph::parameters_of({&y, 1}).size();
         });
}

/// How many ways to assign slices to components are tried: one for exchangeable components, else
/// each rotation, forwards and backwards.
std::size_t order_count(const Mixture& mixture) {
  const std::vector<DistributionPointer> components = mixture.parts();
  const bool is_symmetric =
      mixture.weights()[0]->has_parameters() &&
      std::ranges::all_of(components, [&](const auto& c) { return are_alike(c, components[0]); });
  return is_symmetric ? 1 : components.size() == 2 ? 2 : 2 * components.size();
}

void hand_out(Nodes& slices, std::size_t order) {
  if (order % 2 == 1) std::ranges::reverse(slices);
  std::rotate(slices.begin(), slices.begin() + order / 2, slices.end());
}

/// How many of a vector's columns each scheme is tried on.
std::size_t key_count(const Mixture& mixture) {
  return std::clamp<std::size_t>(mixture.length(), 1, 4);
}

}  // namespace

std::size_t Mixture::start_count() const {
  constexpr std::size_t most = 60;
  const std::size_t own = scheme_count(components_.size()) * order_count(*this) * key_count(*this);
  return std::max(std::min(own, most), Distribution::start_count());
}

Nodes Mixture::start(NodeSpan x, const graph::Rows& rows, std::size_t attempt) const {
  const std::size_t count = components_.size();
  const std::size_t orders = order_count(*this);
  const std::size_t keys = key_count(*this);
  const std::size_t scheme = attempt / (orders * keys);
  // With more columns than keys, the schemes take the columns in turn.
  const Node key = x[(attempt / orders % keys + scheme * keys) % x.size()];
  Nodes slices = Slicer(key, rows, count).slices(scheme);
  hand_out(slices, attempt % orders);

  Nodes estimates;
  for (std::size_t k = 0; k < weights_.size(); ++k) {
    estimates.push_back(0.98 * rows.average(slices[k]) + 0.02 / count);
  }
  for (std::size_t k = 0; k < count; ++k) {
    const graph::Rows own = rows_of(*components_[k], x, key, slices[k], rows);
    const Nodes theirs = components_[k]->start(x, own, attempt);
    estimates.insert(estimates.end(), theirs.begin(), theirs.end());
  }
  return estimates;
}

}  // namespace thetahat::distributions
