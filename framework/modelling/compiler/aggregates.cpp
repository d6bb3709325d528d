// sum, mean, var, cor, quantile, rank, cumsum and the like: over an array, down a column, or down a
// column within groups.
#include <algorithm>
#include <bit>
#include <optional>

#include "base/errors/input_error.hpp"
#include "modelling/compiler/calls.hpp"
#include "modelling/graph/across_rows/operations.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::compiler {
namespace {

/// Batcher's merge exchange (Knuth, volume 3, algorithm 5.2.2M). A sorting network has no branch
/// that depends on the values, so it sorts every row of an array column at once.
Nodes sorted(Nodes x) {
  const std::size_t top = std::bit_ceil(x.size()) / 2;
  for (std::size_t p = top; p > 0; p /= 2) {
    std::size_t distance = p;
    std::size_t remainder = 0;
    for (std::size_t q = top; q >= p; q /= 2) {
      for (std::size_t i = 0; i + distance < x.size(); ++i) {
        if ((i & p) != remainder) continue;
        const Node low = smaller(x[i], x[i + distance]);
        x[i + distance] = larger(x[i], x[i + distance]);
        x[i] = low;
      }
      distance = q - p;
      remainder = p;
    }
  }
  return x;
}

/// Where a rescaled weight is read within each of the sample's places. Just past the middle, so
/// that rounding decides nothing where the weights are simple fractions.
constexpr double within_place = 0.5 + 0x1p-20;

/// The values to aggregate: the elements of an array, or the rows of the one column in `values`.
/// Weights that are no counts are rescaled to sum to the sample's size.
class Sample {
 public:
  Sample(Nodes values, const graph::Rows* rows) : values_(std::move(values)), rows_(rows) {}

  Node size() const {
    if (rows_ == nullptr) return values_[0]->graph->constant(std::ssize(values_));
    return is_rescaled() ? rows_->sample_size() : rows_->total_weight();
  }
  Node sum() const {
    if (rows_ == nullptr) return add_all(values_);
    return is_rescaled() ? size() * rows_->average(values_[0]) : rows_->sum(values_[0]);
  }
  Node mean() const { return rows_ != nullptr ? rows_->mean(values_[0]) : sum() / size(); }

  Node covariance(const Sample& other) const {
    const Node centre = mean(), other_centre = other.mean();
    Nodes products;
    for (std::size_t i = 0; i < values_.size(); ++i)
      products.push_back((values_[i] - centre) * (other.values_[i] - other_centre));
    return select(less(1, size()), Sample(products, rows_).sum() / (size() - 1), not_a_number);
  }
  Node variance() const { return covariance(*this); }
  /// Rounding could take it past 1.
  Node correlation(const Sample& other) const {
    const Node ratio = covariance(other) / (sqrt(variance()) * sqrt(other.variance()));
    return select(less(1, ratio), 1, select(less(ratio, -1), -1, ratio));
  }

  /// From 1, and ties share their mean rank. The rows must have groups.
  Nodes ranks() const {
    if (rows_ != nullptr) {
      Node weights = rows_->weights() ? rows_->weights() : values_[0]->graph->constant(1);
      if (is_rescaled()) weights = weights * (size() / rows_->total_weight());
      return {across(graph::Across::rank, per_row, {values_[0], rows_->groups(), weights})};
    }
    Nodes ranks;
    for (const Node own : values_) {
      Nodes terms{own->graph->constant(0.5)};
      for (const Node other : values_) terms.push_back(less(other, own) + equal(other, own) / 2);
      ranks.push_back(add_all(terms));
    }
    return ranks;
  }

  /// Likewise. A row without weight adds nothing.
  Nodes running_sums() const {
    if (rows_ != nullptr) {
      const Node terms = rows_->weights() ? select(rows_->weights(), values_[0], 0) : values_[0];
      return {within_groups(graph::Across::running_sum, terms, rows_->groups())};
    }
    Nodes sums = values_;
    for (std::size_t i = 1; i < sums.size(); ++i) sums[i] = sums[i - 1] + sums[i];
    return sums;
  }

  Node extreme(bool greatest) const {
    if (rows_ != nullptr) return greatest ? rows_->greatest(values_[0]) : rows_->least(values_[0]);
    Node best = values_[0];
    for (const Node value : NodeSpan(values_).subspan(1)) {
      best = greatest ? larger(best, value) : smaller(best, value);
    }
    return best;
  }

  /// Type 7 of Hyndman and Fan 1996: linear between the order statistics around (n - 1) p.
  Node quantile(Node p) const {
    const Node place = (size() - 1) * p;
    const Node fraction = place - floor(place);
    const Nodes order = rows_ != nullptr ? Nodes() : sorted(values_);
    const auto ranked = [&](Node at) {
      if (is_rescaled()) at = (at + within_place) * (rows_->total_weight() / size());
      return rows_ != nullptr ? rows_->ranked(values_[0], at) : pick(order, at);
    };
    const Node low = ranked(floor(place));
    const Node high = ranked(ceil(place));
    Node value = select(equal(low, high), low, (1 - fraction) * low + fraction * high);
    if (is_rescaled())
      value = select(equal(p, 0), extreme(false), select(equal(p, 1), extreme(true), value));
    return select(both(at_most(0, p), at_most(p, 1)), value, not_a_number);
  }

 private:
  bool is_rescaled() const { return rows_ != nullptr && !rows_->are_weights_counts(); }

  Nodes values_;
  const graph::Rows* rows_;
};

/// Each element of an array is compared with all the others.
constexpr std::size_t most_ranked_elements = 1000;

bool keeps_shape(const std::string& function) { return function == "rank" || function == "cumsum"; }

/// The rows that a call runs down, or nothing if it runs over an array.
std::optional<graph::Rows> rows_of(Compiler& compiler, const language::Expression& call,
                                   const Value& x, const language::Expression* by) {
  if (!x.is_single() && by != nullptr) {
    throw InputError(by->where,
                     "'by' groups the rows of one column, and this is " + describe(x.shape));
  }
  if (by == nullptr && (!x.is_single() || x.extent() != per_row)) return std::nullopt;
  if (x.nodes[0]->has_unknowns) {
    throw InputError(call.where, "a recursion cannot read an aggregate of itself",
                     "it can read itself only through lag");
  }
  const Nodes keys = by != nullptr ? compile_keys(compiler, by) : compiler.level_keys();
  const graph::Rows& rows = compiler.rows(call.where);
  if (keys.empty() && !keeps_shape(call.text)) return rows;
  return rows.within(group_by(broadcast(compiler.graph().constant(1), per_row), keys));
}

Value second_sample(Compiler& compiler, const language::Expression& code, const Value& first) {
  Value second = compiler.numbers(code);
  if (size_of(second.shape) != size_of(first.shape) ||
      (first.is_single() && second.extent() != first.extent()) || second.nodes[0]->has_unknowns)
    throw InputError(code.where, "these must be two columns, or two arrays of one length");
  return second;
}

Value ranks_or_sums(const language::Expression& call, const Value& x, const Sample& sample) {
  if (call.text == "rank" && x.nodes.size() > most_ranked_elements)
    throw InputError(call.where, "rank takes a column, or an array of at most 1,000 elements");
  return {x.shape, call.text == "rank" ? sample.ranks() : sample.running_sums()};
}

}  // namespace

const std::vector<std::string>& aggregate_names() {
  static const std::vector<std::string> names{"sum", "mean",     "var", "sd",  "median", "min",
                                              "max", "quantile", "cov", "cor", "rank",   "cumsum"};
  return names;
}

Node quantile_of_column(Node column, Node p, const graph::Rows& rows) {
  return Sample({column}, &rows).quantile(p);
}

Value compile_aggregate(Compiler& compiler, const language::Expression& call, const Value& first) {
  require_numbers(first, call.operands[0].where);
  const bool is_of_pairs = call.text == "cov" || call.text == "cor";
  std::vector<std::string> names{"x", "by"};
  if (is_of_pairs || call.text == "quantile")
    names.insert(names.begin() + 1, is_of_pairs ? "y" : "p");
  const auto given = match_arguments(call, names, names.size() - 1);
  if (given[0] != call.operands.data())
    throw InputError(given[0]->where, "this must be the first argument of " + call.text);
  if (given.back() != nullptr && call.labels[given.back() - given[0]].text.empty()) {
    throw InputError(given.back()->where, call.text + " has too many arguments",
                     "for groups, write by = g");
  }
  const std::optional<graph::Rows> rows = rows_of(compiler, call, first, given.back());
  const auto sample_of = [&](const Value& value) {
    return rows ? Sample({broadcast(value.nodes[0], per_row)}, &*rows)
                : Sample(value.nodes, nullptr);
  };
  const Sample sample = sample_of(first);
  const graph::Extent extent = rows ? scalar : first.extent();

  if (keeps_shape(call.text)) return ranks_or_sums(call, first, sample);
  if (is_of_pairs) {
    const Sample other = sample_of(second_sample(compiler, *given[1], first));
    return Value::of(broadcast(
        call.text == "cov" ? sample.covariance(other) : sample.correlation(other), extent));
  }
  if (call.text == "quantile") {
    const Value p = compiler.numbers(*given[1]);
    if (rows && p.extent() == per_row)
      throw InputError(given[1]->where, "the quantile of a column takes one p for all rows");
    return each_element({p}, call.where,
                        [&](NodeSpan at) { return broadcast(sample.quantile(at[0]), extent); });
  }
  const Node result = call.text == "sum"      ? sample.sum()
                      : call.text == "mean"   ? sample.mean()
                      : call.text == "var"    ? sample.variance()
                      : call.text == "sd"     ? sqrt(sample.variance())
                      : call.text == "median" ? sample.quantile(compiler.graph().constant(0.5))
                                              : sample.extreme(call.text == "max");
  return Value::of(broadcast(result, extent));
}

}  // namespace thetahat::compiler
