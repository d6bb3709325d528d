#include "app/services/compute/recomputation.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "study/runner/runner.hpp"

namespace thetahat::services {
namespace {

class FitVisitor : public runner::ResultSink {
 public:
  FitVisitor(const store::Catalogue& catalogue,
             const std::function<void(const RecomputedFit&)>& visit)
      : catalogue_(catalogue), visit_(visit) {}

  void take(const runner::FinishedBlock& block) override {
    const store::Cell& cell = catalogue_.scenarios[block.scenario].cells[block.method];
    const std::uint64_t replication = block.range.first;
    const RecomputedFit made{block.scenario, cell, replication,
                             fit_in(cell, {block.range, block.packed}, replication)};
    if (made.fit.status != Status::timeout) visit_(made);
  }

  void take_file_list(const std::string& list) override {
    files.merge(store::decode_file_list(list));
  }

  store::LoadedFiles files;

 private:
  const store::Catalogue& catalogue_;
  const std::function<void(const RecomputedFit&)>& visit_;
};

}  // namespace

std::vector<runner::Task> sample_of(const std::vector<runner::Task>& work, std::uint64_t size) {
  std::uint64_t all = 0;
  for (const runner::Task& task : work) all += task.range.count;
  const std::uint64_t count = std::min(size, all);
  std::vector<runner::Task> sample;
  auto task = work.begin();
  std::uint64_t before_task = 0;
  for (std::uint64_t i = 0; i < count; ++i) {
    const std::uint64_t place = i * (all - 1) / std::max<std::uint64_t>(count - 1, 1);
    while (place >= before_task + task->range.count) before_task += (task++)->range.count;
    sample.push_back({task->scenario, task->methods, {task->range.first + place - before_task, 1}});
  }
  return sample;
}

std::string RecomputedFit::place() const {
  return fmt::format("scenario {}, replication {}", scenario + 1, replication + 1);
}

store::LoadedFiles recompute(const plan::Plan& plan, const std::vector<runner::Task>& sample,
                             std::size_t jobs,
                             const std::function<void(const RecomputedFit&)>& visit) {
  FitVisitor visitor(plan.catalogue(), visit);
  run_work(plan, sample, jobs, visitor);
  return std::move(visitor.files);
}

}  // namespace thetahat::services
