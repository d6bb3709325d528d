// Wilcoxon's (1945) rank sum and signed rank tests. Small samples without ties have the exact
// p-value; others the normal approximation, corrected for ties and for continuity.
#include <array>
#include <map>
#include <numeric>
#include <optional>
#include <thetahat/probability.hpp>

#include "sample.hpp"

namespace thetahat::classical {
namespace {

/// There are under 2^95 ways to split 98 ranks, so their counts are exact.
__extension__ using Ways = __int128;

std::vector<double> distribution_function(const std::vector<Ways>& ways) {
  const auto all = static_cast<double>(std::accumulate(ways.begin(), ways.end(), Ways{0}));
  std::vector<double> cdf;
  cdf.reserve(ways.size());
  Ways so_far = 0;
  for (const Ways each : ways) cdf.push_back(static_cast<double>(so_far += each) / all);
  return cdf;
}

/// The counts are the coefficients of the product of (1 - q^(n + k)) / (1 - q^k), for k up to m.
std::vector<double> rank_sum_cdf(std::size_t m, std::size_t n) {
  std::vector<Ways> ways(m * n + 1);
  ways[0] = 1;
  for (std::size_t k = 1; k <= m; ++k) {
    for (std::size_t i = ways.size(); i-- > n + k;) ways[i] -= ways[i - n - k];
    for (std::size_t i = k; i < ways.size(); ++i) ways[i] += ways[i - k];
  }
  return distribution_function(ways);
}

/// Likewise, of the product of 1 + q^k.
std::vector<double> signed_rank_cdf(std::size_t n) {
  std::vector<Ways> ways(n * (n + 1) / 2 + 1);
  ways[0] = 1;
  for (std::size_t k = 1; k <= n; ++k) {
    for (std::size_t i = ways.size(); i-- > k;) ways[i] += ways[i - k];
  }
  return distribution_function(ways);
}

class Wilcoxon {
 public:
  static constexpr auto name = "wilcoxon";
  static constexpr auto summary =
      "Wilcoxon's rank sum test of two groups, or signed rank test of one";
  static constexpr std::array options{
      sdk::column_option("outcome", "the values"),
      sdk::column_option("group", "two levels; or none, to test for symmetry about 0")};

  explicit Wilcoxon(const sdk::EstimatorSetup& setup)
      : counts_(setup), outcome_(required_column(setup, "outcome")) {
    if (const th_column* group = setup.column("group")) groups_.emplace(*group);
    if (!groups_ || outcome_.has_ordered_levels == 0) of_numbers(outcome_);
    setup.declare_test("test");
  }

  void fit(sdk::FitResult result) {
    const bool has_zeros = collect();
    const auto [marked, all, rank_sum, ties] = sum_ranks();
    const double others = all - marked;
    const double statistic = groups_ ? rank_sum - marked * (marked + 1) / 2 : rank_sum;
    const double greatest = groups_ ? marked * others : all * (all + 1) / 2;
    const double tail = std::min(statistic, greatest - statistic);
    if (ties == 0 && !has_zeros &&
        (groups_ ? std::max(marked, others) : all) < fewest_approximated) {
      const auto m = static_cast<std::size_t>(groups_ ? marked : all),
                 n = static_cast<std::size_t>(groups_ ? others : 0);
      std::vector<double>& cdf = exact_[{m, n}];
      if (cdf.empty()) cdf = groups_ ? rank_sum_cdf(m, n) : signed_rank_cdf(m);
      return result.set_test(0, statistic, std::min(2 * cdf[static_cast<std::size_t>(tail)], 1.0));
    }
    const double variance = groups_ ? greatest / 12 * (all + 1 - ties / (all * (all - 1)))
                                    : greatest * (2 * all + 1) / 12 - ties / 48;
    const double gap = greatest / 2 - tail - 0.5;
    result.set_test(0, statistic, gap > 0 ? 2 * sdk::normal_cdf(-gap / std::sqrt(variance)) : 1);
  }

 private:
  static constexpr double fewest_approximated = 50;

  /// The marked ones are those of the first group, or else the positive ones.
  struct Value {
    double size, count, marked;
  };
  struct Ranks {
    double marked = 0, all = 0, sum = 0;
    double ties = 0;  ///< the sum of t^3 - t over the sets of t equal values
  };

  /// Gives whether it has left out any zero.
  bool collect() {
    counts_.load();
    if (groups_) {
      groups_->load(counts_);
      groups_->require_two();
    }
    bool has_zeros = false;
    values_.clear();
    for (std::size_t row = 0; row < counts_.rows(); ++row) {
      const double y = outcome_.values[row], count = counts_[row];
      if (count == 0) continue;
      has_zeros = has_zeros || (!groups_ && y == 0);
      if (groups_) values_.push_back({y, count, groups_->of(row) == 0 ? count : 0});
      if (!groups_ && y != 0) values_.push_back({std::abs(y), count, y > 0 ? count : 0});
    }
    std::ranges::sort(values_, {}, &Value::size);
    return has_zeros;
  }

  Ranks sum_ranks() const {
    Ranks ranks;
    for (auto next = values_.begin(); next != values_.end();) {
      Value tied = *next;
      for (++next; next != values_.end() && next->size == tied.size; ++next) {
        tied.count += next->count;
        tied.marked += next->marked;
      }
      ranks.sum += tied.marked * (ranks.all + (tied.count + 1) / 2);
      ranks.marked += tied.marked;
      ranks.all += tied.count;
      ranks.ties += tied.count * (tied.count * tied.count - 1);
    }
    return ranks;
  }

  Counts counts_;
  const th_column& outcome_;
  std::optional<Levels> groups_;
  std::vector<Value> values_;
  std::map<std::pair<std::size_t, std::size_t>, std::vector<double>> exact_;  ///< by the sizes
};

THETAHAT_ESTIMATOR(Wilcoxon)

}  // namespace
}  // namespace thetahat::classical
