// Nearest neighbours (Fix and Hodges 1951): the target's distribution in a new row is its
// distribution among the k nearest rows.
#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <nanoflann.hpp>
#include <thetahat/estimator.hpp>
#include <vector>

namespace thetahat {
namespace {

/// The rows of weight above 0, as nanoflann reads them.
struct Cloud {
  std::size_t dimension;
  std::vector<double> coordinates, targets, weights;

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

/// Each neighbour's target and weight.
using Votes = std::vector<std::pair<double, double>>;

class Knn {
 public:
  static constexpr auto name = "knn";
  static constexpr auto summary =
      "The [predict] target among the k nearest rows, by Euclidean distance";
  static constexpr std::array options{
      sdk::list_option(TH_OPTION_COLUMNS, "columns",
                       "those that distance is measured in; they are not scaled"),
      sdk::integer_option("k", "the number of neighbours", 5, {.minimum = 1, .maximum = 1e6})};

  explicit Knn(const sdk::EstimatorSetup& setup)
      : model_(setup.model()),
        data_(setup.data()),
        k_(setup.options()["k"]),
        cloud_{data_.columns().size()} {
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
    const double* const weights = model_.weights();
    cloud_ = {cloud_.dimension};
    double total = 0;
    for (std::size_t row = 0; row < model_.rows(); ++row) {
      const double weight = weights != nullptr ? weights[row] : 1;
      if (weight == 0) continue;
      for (const th_column* column : data_.columns())
        cloud_.coordinates.push_back(column->values[row]);
      cloud_.targets.push_back(data_.target()->values[row]);
      cloud_.weights.push_back(weight);
      total += weight;
    }
    if (total < k_) throw std::domain_error("there are fewer rows than k");
    if (!std::ranges::all_of(cloud_.coordinates, [](double x) { return std::isfinite(x); })) {
      throw std::domain_error("a column has a value that is not finite");
    }
    tree_ = std::make_unique<Tree>(cloud_.dimension, cloud_);
  }

  void predict(const th_query& query) {
    if (query.is_repeat == 0) {
      votes_.resize(query.rows);
      std::vector<double> place(cloud_.dimension);
      for (std::size_t i = 0; i < query.rows; ++i) {
        for (std::size_t axis = 0; axis < place.size(); ++axis)
          place[axis] = query.columns[axis][i];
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
  /// A row of weight w counts as w neighbours, so light rows call for a wider search.
  void gather_votes(const std::vector<double>& place, Votes& votes) {
    const std::size_t rows = cloud_.targets.size();
    for (auto wanted = static_cast<std::size_t>(k_);; wanted *= 2) {
      nearest_.resize(std::min(wanted, rows));
      distances_.resize(nearest_.size());
      const std::size_t found =
          tree_->knnSearch(place.data(), nearest_.size(), nearest_.data(), distances_.data());
      votes.clear();
      if (found < nearest_.size()) return;
      double left = k_;
      for (std::size_t i = 0; i < found && left > 0; ++i) {
        const double weight = std::min(left, cloud_.weights[nearest_[i]]);
        votes.emplace_back(cloud_.targets[nearest_[i]], weight);
        left -= weight;
      }
      if (left <= 0 || found == rows) break;
    }
    std::ranges::sort(votes);
  }

  double answer(std::uint32_t question, const Votes& votes, double at) const {
    const auto average = [&](auto of) {
      double sum = 0;
      for (const auto& [target, weight] : votes) sum += weight * of(target);
      return sum / k_;
    };
    if (question == TH_PREDICT_LOG_DENSITY)
      return std::log(average([at](double y) { return y == at ? 1.0 : 0.0; }));
    if (question == TH_PREDICT_QUANTILE) return quantile(votes, at * k_);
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
  Cloud cloud_;
  std::unique_ptr<Tree> tree_;
  std::vector<Votes> votes_;
  std::vector<std::uint32_t> nearest_;
  std::vector<double> distances_;
};

THETAHAT_ESTIMATOR(Knn)

}  // namespace
}  // namespace thetahat
