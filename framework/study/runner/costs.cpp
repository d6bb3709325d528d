#include "study/runner/costs.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numbers>
#include <numeric>

#include "study/runner/worker.hpp"

namespace thetahat::runner {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t most_scenarios_tried = 48;
/// No scenario is begun after the first time, and no answer awaited after the second.
constexpr std::chrono::seconds time_to_sample{2}, time_to_give_up{4};
constexpr double empty_store_bytes = 6 * 65536;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// A golden-ratio sequence of scenarios, which spreads evenly over the grid however few are taken.
/// The stride is coprime to the grid's size, so it is aliased with no factor. The last scenario,
/// often the largest, comes first.
std::vector<Task> sample_of(const std::vector<Task>& work) {
  auto stride = static_cast<std::size_t>(std::ceil(std::ssize(work) / std::numbers::phi));
  while (std::gcd(stride, work.size()) != 1) ++stride;
  std::vector<Task> sample;
  for (std::size_t i = 0; i < std::min(work.size(), most_scenarios_tried); ++i) {
    sample.push_back(work[(work.size() - 1 + i * stride) % work.size()]);
  }
  return sample;
}

class CostTrial {
 public:
  CostTrial(const plan::Plan& plan, const std::vector<Task>& sample)
      : catalogue_(plan.catalogue()), sample_(sample), worker_(plan) {}

  /// The totals over the scenarios that there was time for.
  Costs run() {
    do {
      try_scenario(costs_.scenarios_tried++);
    } while (costs_.scenarios_tried < sample_.size() && Clock::now() < start_ + time_to_sample);
    costs_.worker_bytes = worker_.peak_memory();
    return costs_;
  }

 private:
  /// The first replication also compiles the scenario, so it stands for the others only if no more
  /// can be timed.
  void try_scenario(std::size_t place) {
    const auto others = static_cast<double>(catalogue_.replications - 1);
    Task rest = sample_[place];
    const Rate first = measure({rest.scenario, rest.methods, {0, 1}});
    Rate later = first;
    if (others > 0 && seconds_since(start_) + first.seconds < time_to_sample.count() + 1) {
      rest.range = {1, catalogue_.replications - 1};
      if (const std::optional<Task> task = TaskQueue({rest}, catalogue_, 1).take()) {
        later = measure(*task);
      }
    }
    costs_.seconds += first.seconds + others * later.seconds;
    costs_.store_bytes += first.bytes + others * later.bytes;
  }

  /// The cost of one replication.
  struct Rate {
    double seconds, bytes;
  };

  Rate measure(const Task& task) {
    const Clock::time_point begun = Clock::now();
    worker_.begin(task);
    if (!answers_in_time()) {
      costs_.is_lower_bound = true;
      return {seconds_since(begun) / static_cast<double>(task.range.count), 0};
    }
    Answer answer;
    if (!worker_.finish(answer)) throw WorkerFailure(worker_.end().cause);
    double bytes = 0;
    for (const std::string& block : answer.blocks) bytes += static_cast<double>(block.size());
    costs_.fits_tried += answer.fits;
    const double done = static_cast<double>(answer.fits) / static_cast<double>(task.methods.size());
    return {seconds_since(begun) / done, bytes / done};
  }

  bool answers_in_time() const {
    using std::chrono::milliseconds;
    const auto left = std::chrono::ceil<milliseconds>(start_ + time_to_give_up - Clock::now());
    return worker_.channel().wait_for_input(left);
  }

  const store::Catalogue& catalogue_;
  const std::vector<Task>& sample_;
  Worker worker_;
  const Clock::time_point start_ = Clock::now();
  Costs costs_;
};

}  // namespace

Costs estimate_costs(const plan::Plan& plan) {
  const std::vector<Task> work = all_work(plan.catalogue(), std::nullopt);
  const std::vector<Task> sample = sample_of(work);
  Costs costs = CostTrial(plan, sample).run();
  const double fraction_tried =
      static_cast<double>(costs.scenarios_tried) / static_cast<double>(work.size());
  costs.seconds /= fraction_tried;
  costs.store_bytes = empty_store_bytes + costs.store_bytes / fraction_tried;
  return costs;
}

}  // namespace thetahat::runner
