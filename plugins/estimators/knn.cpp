// Nearest neighbours (Fix and Hodges 1951): the target's distribution in a new row is its
// distribution among the k nearest rows, and all others that are as near as the last of those.
#include <algorithm>
#include <array>
#include <cmath>
#include <compare>
#include <memory>
#include <nanoflann.hpp>
#include <numeric>
#include <span>
#include <thetahat/estimator.hpp>
#include <vector>

namespace thetahat {
namespace {

/// Squared distances within this fraction of one another are tied, so that rounding breaks no tie.
constexpr double tie_tolerance = 1e-8;

/// The rows of weight above 0, as nanoflann reads them. Equal rows are one.
struct Cloud {
  std::size_t dimension;
  std::vector<double> coordinates, targets, weights, frequencies;

  std::size_t kdtree_get_point_count() const { return targets.size(); }
  double kdtree_get_pt(std::size_t row, std::size_t axis) const {
    return coordinates[row * dimension + axis];
  }
  template <class Box>
  bool kdtree_get_bbox(Box& /*box*/) const {
    return false;
  }
};

using Tree =
    nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<double, Cloud>, Cloud>;

/// The neighbours' targets in order, each with its weight.
using Votes = std::vector<std::pair<double, double>>;

/// A nanoflann result set that takes the votes of all rows within a squared distance.
struct Ballot {
  const Cloud& cloud;
  double reach;
  Votes& votes;

  // NOLINTBEGIN(readability-identifier-naming): nanoflann's names.
  bool addPoint(double /*distance*/, std::size_t row) {
    votes.emplace_back(cloud.targets[row], cloud.weights[row]);
    return true;
  }
  double worstDist() const { return reach; }
  // NOLINTEND(readability-identifier-naming)
  static bool full() { return true; }
  /// Newer versions of nanoflann call this. `gather_votes` sorts the votes itself.
  static void sort() {}
};

/// One over a column's weighted sd; 0 for a constant column, which tells no row from another.
double inverse_sd(const double* values, const double* weights, std::span<const std::size_t> rows) {
  double total = 0, mean = 0, squares = 0;
  for (const std::size_t row : rows) {
    const double weight = weights != nullptr ? weights[row] : 1;
    const double gap = values[row] - mean;
    total += weight;
    mean += gap * (weight / total);
    squares += weight * gap * (values[row] - mean);
  }
  return squares > 0 ? std::sqrt(total / squares) : 0;
}

class Knn {
 public:
  static constexpr auto name = "knn";
  static constexpr auto summary =
      "The [predict] target among the k nearest rows, by Euclidean distance";
  static constexpr std::array options{
      sdk::list_option(TH_OPTION_COLUMNS, "columns", "those that distance is measured in"),
      sdk::integer_option("k", "the number of neighbours", 5, {.minimum = 1, .maximum = 1e6}),
      sdk::flag_option("standardize", "divide each column by its sd in the fitted rows")};

  explicit Knn(const sdk::EstimatorSetup& setup)
      : model_(setup.model()),
        data_(setup.data()),
        k_(setup.options()["k"]),
        standardizes_(setup.options()["standardize"] != 0),
        cloud_{data_.columns().size()},
        scales_(cloud_.dimension, 1) {
    if (cloud_.dimension == 0) throw std::invalid_argument(R"(it needs columns = ["u", "v"], say)");
    for (const th_column* column : data_.columns()) {
      if (column->level_count == 0) continue;
      throw std::invalid_argument(
          std::string(column->name) +
          " is text, which has no distance; define a number from it in 'model'");
    }
    setup.declare_answers(data_.target()->level_count > 0
                              ? TH_PREDICT_LOG_DENSITY
                              : TH_PREDICT_MEAN | TH_PREDICT_VARIANCE | TH_PREDICT_QUANTILE);
  }

  void fit(sdk::FitResult /*result*/) {
    if (model_.sample_size() < k_) throw std::domain_error("there are fewer rows than k");
    const std::vector<std::size_t> rows = sorted_rows();
    for (std::size_t axis = 0; standardizes_ && axis < scales_.size(); ++axis)
      scales_[axis] = inverse_sd(data_.columns()[axis]->values, model_.weights(), rows);
    fill_cloud(rows);
    tree_ = std::make_unique<Tree>(cloud_.dimension, cloud_);
  }

  void predict(const th_query& query) {
    if (query.is_repeat == 0) {
      votes_.resize(query.rows);
      std::vector<double> place(cloud_.dimension);
      for (std::size_t i = 0; i < query.rows; ++i) {
        for (std::size_t axis = 0; axis < place.size(); ++axis)
          place[axis] = query.columns[axis][i] * scales_[axis];
        gather_votes(place, votes_[i]);
      }
    }
    for (std::size_t i = 0; i < query.rows; ++i) {
      query.answers[i] = votes_[i].empty() ? NAN
                                           : answer(query.question, votes_[i],
                                                    query.at != nullptr ? query.at[i] : 0);
    }
  }

 private:
  /// Compares two rows by their columns, and then by their targets.
  std::partial_ordering compare(std::size_t a, std::size_t b) const {
    for (const th_column* column : data_.columns()) {
      if (column->values[a] != column->values[b]) return column->values[a] <=> column->values[b];
    }
    return data_.target()->values[a] <=> data_.target()->values[b];
  }

  std::vector<std::size_t> sorted_rows() const {
    const double* const weights = model_.weights();
    std::vector<std::size_t> rows(model_.rows());
    std::iota(rows.begin(), rows.end(), 0);
    std::erase_if(rows, [&](std::size_t row) { return weights != nullptr && weights[row] == 0; });
    for (const std::size_t row : rows) {
      const auto is_finite = [row](const th_column* x) { return std::isfinite(x->values[row]); };
      if (!std::ranges::all_of(data_.columns(), is_finite) ||
          std::isnan(data_.target()->values[row]))
        throw std::domain_error("a column has a value that is not finite");
    }
    std::ranges::sort(rows,
                      [this](std::size_t a, std::size_t b) { return std::is_lt(compare(a, b)); });
    return rows;
  }

  void fill_cloud(std::span<const std::size_t> rows) {
    const double* const weights = model_.weights();
    const double* const frequencies = model_.frequencies();
    cloud_ = {cloud_.dimension};
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::size_t row = rows[i];
      if (i == 0 || std::is_neq(compare(rows[i - 1], row))) {
        for (std::size_t axis = 0; axis < scales_.size(); ++axis)
          cloud_.coordinates.push_back(data_.columns()[axis]->values[row] * scales_[axis]);
        cloud_.targets.push_back(data_.target()->values[row]);
        cloud_.weights.push_back(0);
        cloud_.frequencies.push_back(0);
      }
      cloud_.weights.back() += weights != nullptr ? weights[row] : 1;
      cloud_.frequencies.back() += frequencies != nullptr ? frequencies[row] : 1;
    }
  }

  /// A row counts toward k by its frequency, and votes by its weight. The search takes one row more
  /// than can be needed, which shows whether the tie goes on.
  void gather_votes(const std::vector<double>& place, Votes& votes) {
    votes.clear();
    const std::size_t rows = cloud_.targets.size();
    std::size_t last = 0;
    for (std::size_t wanted = static_cast<std::size_t>(k_) + 1;; wanted *= 2) {
      nearest_.resize(std::min(wanted, rows));
      distances_.resize(nearest_.size());
      if (tree_->knnSearch(place.data(), nearest_.size(), nearest_.data(), distances_.data()) <
          nearest_.size())
        return;
      double left = k_ - cloud_.frequencies[nearest_[0]];
      for (last = 0; left > 0 && last + 1 < nearest_.size();)
        left -= cloud_.frequencies[nearest_[++last]];
      if (left <= 0 || nearest_.size() == rows) break;
    }
    Ballot ballot{cloud_, std::nextafter(distances_[last] * (1 + tie_tolerance), INFINITY), votes};
    if (distances_.back() < ballot.reach && nearest_.size() < rows) {
      tree_->findNeighbors(ballot, place.data(), {});
    } else {
      for (std::size_t i = 0; i < nearest_.size() && distances_[i] < ballot.reach; ++i)
        ballot.addPoint(distances_[i], nearest_[i]);
    }
    std::ranges::sort(votes);
  }

  static double answer(std::uint32_t question, const Votes& votes, double at) {
    double total = 0;
    for (const auto& vote : votes) total += vote.second;
    const auto average = [&](auto of) {
      double sum = 0;
      for (const auto& [target, weight] : votes) sum += weight * of(target);
      return sum / total;
    };
    if (question == TH_PREDICT_LOG_DENSITY)
      return std::log(average([at](double y) { return y == at ? 1.0 : 0.0; }));
    if (question == TH_PREDICT_QUANTILE) return quantile(votes, at * total);
    const double mean = average([](double y) { return y; });
    return question == TH_PREDICT_MEAN
               ? mean
               : average([mean](double y) { return (y - mean) * (y - mean); });
  }

  /// The value with the weight `below` under it, or the middle of two values if that weight ends
  /// just between them.
  static double quantile(const Votes& votes, double below) {
    for (std::size_t i = 0; i + 1 < votes.size(); ++i) {
      below -= votes[i].second;
      if (below <= 0) return below < 0 ? votes[i].first : (votes[i].first + votes[i + 1].first) / 2;
    }
    return votes.back().first;
  }

  sdk::Model model_;
  sdk::Data data_;
  double k_;
  bool standardizes_;
  Cloud cloud_;
  std::vector<double> scales_;  ///< what each column is multiplied by
  std::unique_ptr<Tree> tree_;
  std::vector<Votes> votes_;
  std::vector<std::uint32_t> nearest_;
  std::vector<double> distances_;
};

THETAHAT_ESTIMATOR(Knn)

}  // namespace
}  // namespace thetahat
