#include "study/runner/runner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <memory>
#include <set>
#include <tuple>

#include "base/os/interruption.hpp"
#include "base/os/tasks.hpp"
#include "study/runner/worker.hpp"

namespace thetahat::runner {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

constexpr milliseconds longest_wait{100};

class Runner {
 public:
  Runner(const plan::Plan& plan, const std::vector<Task>& work, std::size_t workers,
         ResultSink& sink)
      : plan_(plan),
        sink_(sink),
        time_limit_(time_limit_of(plan.experiment())),
        queue_(work, plan.catalogue(), workers),
        workers_(workers),
        most_busy_(workers) {}

  void run() {
    for (hand_out(); std::ranges::any_of(workers_, is_busy); hand_out()) {
      collect();
      if (time_limit_) end_overdue_fits(*time_limit_);
      sink_.on_tick();
    }
  }

 private:
  /// Null until there is a task for a worker, and again after its worker's death.
  using WorkerHandle = std::unique_ptr<Worker>;

  static bool is_busy(const WorkerHandle& worker) { return worker && worker->is_busy(); }

  std::size_t count_busy() const { return std::ranges::count_if(workers_, is_busy); }

  void hand_out() {
    std::size_t busy = count_busy();
    for (WorkerHandle& worker : workers_) {
      if (is_busy(worker)) continue;
      if (++busy > most_busy_) {
        worker.reset();  // Even an idle worker holds memory.
        continue;
      }
      const std::optional<Task> task = next_task();
      if (!task) return;
      if (!worker) worker = std::make_unique<Worker>(plan_);
      worker->begin(*task);
    }
  }

  std::optional<Task> next_task() {
    while (std::optional<Task> task = queue_.take()) {
      std::erase_if(task->methods, [&](std::size_t method) {
        return fail_if_abandoned(task->scenario, method, task->range);
      });
      if (!task->methods.empty()) return task;
      os::stop_if_interrupted();
      sink_.on_tick();
    }
    return std::nullopt;
  }

  /// Waits a little for answers.
  void collect() {
    std::vector<const os::Channel*> watched;
    for (const WorkerHandle& worker : workers_) {
      watched.push_back(is_busy(worker) ? &worker->channel() : nullptr);
    }
    const milliseconds wait =
        time_limit_ ? std::clamp(*time_limit_ / 10, milliseconds(1), longest_wait) : longest_wait;
    const std::vector<bool> has_input = os::Channel::wait_for_any(watched, wait);
    for (std::size_t i = 0; i < workers_.size(); ++i) {
      os::stop_if_interrupted();
      if (has_input[i]) take_answer(workers_[i]);
    }
  }

  void take_answer(WorkerHandle& worker) {
    const Task task = worker->task();
    const bool has_answered = worker->finish(answer_);
    if (has_answered && answer_.trouble.empty()) return pass_on_answer(task);
    const bool lacked_memory = worker->met_memory_shortage();
    if (has_answered && !lacked_memory) return pass_on_answer(task);
    const WorkerExit exit = std::exchange(worker, nullptr)->end();
    if (!lacked_memory || !exit.was_killed) return recover(task, exit);
    retry_with_more_memory(
        task, has_answered ? answer_.fits - 1 : exit.position.value_or(TaskPosition()).fit);
  }

  /// The kernel kills whichever process is largest, so the fit is not to blame, and nothing is
  /// recorded of the fit. Fewer workers go on. If the fit cannot run even alone, the run ends.
  void retry_with_more_memory(const Task& task, std::uint64_t fit) {
    const AbortedFit aborted = aborted_at(task, fit, Status::crashed, "");
    if (most_busy_ == 1 &&
        !killed_alone_.emplace(aborted.scenario, aborted.method, aborted.replication).second) {
      throw WorkerFailure(fmt::format(
          "there is not enough memory for method '{}' in scenario {}, replication {}, even with "
          "one job; give it more memory or fewer rows, and the same command goes on from here",
          plan_.catalogue().scenarios[aborted.scenario].cells[aborted.method].method,
          aborted.scenario + 1, aborted.replication + 1));
    }
    most_busy_ = std::clamp<std::size_t>(count_busy(), 1, most_busy_);
    os::set_task_processes(1);
    for (WorkerHandle& worker : workers_) {
      if (!is_busy(worker)) worker.reset();
    }
    sink_.on_memory_shortage(most_busy_);
    queue_.put_back({task});
  }

  void pass_on_answer(const Task& task) {
    queue_.put_back(task.part(answer_.fits, task.fits()));
    if (!answer_.trouble.empty()) {
      note(aborted_at(task, answer_.fits - 1, Status::crashed, answer_.trouble));
    }
    hand_out();  // before the writing, so that no worker waits for the disk
    for (std::size_t k = 0; k < answer_.blocks.size(); ++k) {
      if (!answer_.file_lists[k].empty()) sink_.take_file_list(answer_.file_lists[k]);
      const store::Range range{task.range.first, fits_of_method(task, k, answer_.fits)};
      sink_.take({task.scenario, task.methods[k], range, answer_.blocks[k]});
    }
  }

  void end_overdue_fits(milliseconds limit) {
    // A long gap means that the run was suspended, and most likely the workers too.
    const Clock::time_point now = Clock::now();
    const auto passed =
        std::min<Clock::duration>(now - std::exchange(last_look_, now), 2 * longest_wait);
    for (WorkerHandle& worker : workers_) {
      if (!is_busy(worker)) continue;
      if (const std::optional<TaskPosition> position = worker->overdue_position(passed, limit)) {
        const Task task = std::exchange(worker, nullptr)->task();
        charge(task, *position, Status::timeout, "it ran past the timeout");
      }
    }
  }

  /// A crash between fits, as from a spoilt heap, is narrowed down by bisection. A fit that may not
  /// be the cause gets a second try.
  void recover(const Task& task, const WorkerExit& exit) {
    if (!exit.position && task.fits() > 1) {
      queue_.put_back(task.part(task.fits() / 2, task.fits()));
      queue_.put_back(task.part(0, task.fits() / 2));
      return;
    }
    const TaskPosition position = exit.position.value_or(TaskPosition());
    const AbortedFit aborted = aborted_at(task, position.fit, Status::crashed, exit.cause);
    const bool may_be_innocent = exit.was_killed || !exit.position;
    if (may_be_innocent &&
        retried_.emplace(aborted.scenario, aborted.method, aborted.replication).second) {
      return queue_.put_back({task});
    }
    charge(task, position, aborted.status, aborted.message);
  }

  /// Records the fit at `position` as aborted, or all of a replication's fits if its data were
  /// being made. The task's other fits go back to the queue, as the earlier ones died with the
  /// worker. If many fits were in hand, the task is first tried again one by one.
  void charge(Task task, TaskPosition position, Status status, const std::string& cause) {
    if (position.activity == Activity::settling && !std::exchange(task.is_one_by_one, true))
      return queue_.put_back({task});
    const bool is_simulating = position.activity == Activity::simulating;
    const std::uint64_t end = position.fit + (is_simulating ? task.methods.size() : 1);
    queue_.put_back(task.part(end, task.fits()));
    queue_.put_back(task.part(0, position.fit));
    const std::string message = (is_simulating ? "while making the data, " : "") + cause;
    for (std::uint64_t fit = position.fit; fit < end; ++fit) {
      const AbortedFit aborted = aborted_at(task, fit, status, message);
      fail(aborted, 1, status == Status::timeout);
      note(aborted);
    }
  }

  static AbortedFit aborted_at(const Task& task, std::uint64_t fit, Status status,
                               const std::string& message) {
    const std::size_t width = task.methods.size();
    return {task.scenario, task.methods[fit % width], task.range.first + fit / width, status,
            message};
  }

  void note(const AbortedFit& aborted) {
    sink_.on_aborted_fit(aborted);
    AbortTally& tally = tallies_[{aborted.scenario, aborted.method}];
    if (tally.is_abandoned()) return;
    tally.add(aborted);
    if (tally.is_abandoned()) sink_.on_abandonment(aborted);
  }

  bool fail_if_abandoned(std::size_t scenario, std::size_t method, store::Range range) {
    const auto found = tallies_.find({scenario, method});
    if (found == tallies_.end() || !found->second.is_abandoned()) return false;
    const std::string message =
        fmt::format("abandoned after {} crashes or timeouts in a row", most_aborts_in_a_row);
    fail({scenario, method, range.first, found->second.status(), message}, range.count,
         found->second.has_timeouts());
    return true;
  }

  /// Stores the aborted fit's status and message for `count` replications, from that fit's on.
  void fail(const AbortedFit& aborted, std::uint64_t count, bool lacked_time) {
    const store::Cell& cell = plan_.catalogue().scenarios[aborted.scenario].cells[aborted.method];
    const store::Range range{aborted.replication, count};
    sink_.take({aborted.scenario, aborted.method, range,
                pack_failed_fits(cell, range, aborted.status, aborted.message),
                lacked_time ? time_limit_ : std::nullopt});
  }

  const plan::Plan& plan_;
  ResultSink& sink_;
  store::TimeLimit time_limit_;
  TaskQueue queue_;
  std::vector<WorkerHandle> workers_;
  std::size_t most_busy_;
  Answer answer_;
  Clock::time_point last_look_ = Clock::now();
  std::map<std::pair<std::size_t, std::size_t>, AbortTally> tallies_;  ///< by scenario and method
  /// The fits that have had a second try, and those killed for lack of memory with no other worker
  /// busy. Each is a scenario, a method and a replication.
  std::set<std::tuple<std::size_t, std::size_t, std::uint64_t>> retried_, killed_alone_;
};

}  // namespace

store::TimeLimit time_limit_of(const experiment::Experiment& experiment) {
  if (!experiment.timeout) return std::nullopt;
  return std::chrono::round<milliseconds>(std::chrono::duration<double>(*experiment.timeout));
}

void run_work(const plan::Plan& plan, const std::vector<Task>& work, std::size_t jobs,
              ResultSink& sink) {
  // With fewer data sets than jobs, the spare cores go to chains and resamples.
  std::uint64_t data_sets = 0;
  for (const Task& task : work) data_sets += task.range.count;
  os::set_task_processes(std::min(jobs, plan.most_workers()) /
                         std::max<std::uint64_t>(data_sets, 1));
  Runner(plan, work, std::min(jobs, plan.most_workers()), sink).run();
}

}  // namespace thetahat::runner
