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
         Recipient& recipient)
      : plan_(plan),
        recipient_(recipient),
        time_limit_(time_limit_of(plan.experiment())),
        queue_(work, plan.catalogue(), workers),
        workers_(workers),
        most_busy_(workers) {}

  void run() {
    for (hand_out(); std::ranges::any_of(workers_, is_busy); hand_out()) {
      collect();
      if (time_limit_) end_overdue_fits(*time_limit_);
      recipient_.keep_up();
    }
  }

 private:
  /// Empty until there is a task for it, and again after a death.
  using Slot = std::unique_ptr<Worker>;

  static bool is_busy(const Slot& worker) { return worker && worker->is_busy(); }

  std::size_t count_busy() const { return std::ranges::count_if(workers_, is_busy); }

  void hand_out() {
    std::size_t busy = count_busy();
    for (Slot& worker : workers_) {
      if (is_busy(worker)) continue;
      if (++busy > most_busy_) {
        worker.reset();  // Even an idle one holds memory.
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
      recipient_.keep_up();
    }
    return std::nullopt;
  }

  /// Waits a little for answers.
  void collect() {
    std::vector<const os::Channel*> watched;
    for (const Slot& worker : workers_) {
      watched.push_back(is_busy(worker) ? &worker->channel() : nullptr);
    }
    const milliseconds wait =
        time_limit_ ? std::clamp(*time_limit_ / 10, milliseconds(1), longest_wait) : longest_wait;
    const std::vector<bool> has_input = os::Channel::wait_for_any(watched, wait);
    for (std::size_t i = 0; i < workers_.size(); ++i) {
      os::stop_if_interrupted();
      if (has_input[i]) hear_from(workers_[i]);
    }
  }

  void hear_from(Slot& worker) {
    const Task task = worker->task();
    const bool has_answered = worker->finish(answer_);
    if (has_answered && answer_.trouble.empty()) return pass_on_answer(task);
    const bool lacked_memory = worker->met_memory_shortage();
    if (has_answered && !lacked_memory) return pass_on_answer(task);
    const Death death = std::exchange(worker, nullptr)->end();
    if (!lacked_memory || !death.was_killed) return recover(task, death);
    retry_with_more_memory(task, has_answered ? answer_.fits - 1 : death.step.value_or(Step()).fit);
  }

  /// The kernel kills whichever process is largest, so the fit is not at fault, and nothing is
  /// recorded of it. Fewer workers go on. If it cannot run even alone, the run ends.
  void retry_with_more_memory(const Task& task, std::uint64_t fit) {
    const Fault fault = fault_at(task, fit, Status::crashed, "");
    if (most_busy_ == 1 &&
        !killed_alone_.emplace(fault.scenario, fault.method, fault.replication).second) {
      throw WorkerFailure(fmt::format(
          "there is not enough memory for method '{}' in scenario {}, replication {}, even with "
          "one "
          "job; give it more memory or fewer rows, and the same command goes on from here",
          plan_.catalogue().scenarios[fault.scenario].cells[fault.method].method,
          fault.scenario + 1, fault.replication + 1));
    }
    most_busy_ = std::clamp<std::size_t>(count_busy(), 1, most_busy_);
    os::set_task_processes(1);
    for (Slot& worker : workers_) {
      if (!is_busy(worker)) worker.reset();
    }
    recipient_.hear_of_memory_shortage(most_busy_);
    queue_.put_back({task});
  }

  void pass_on_answer(const Task& task) {
    queue_.put_back(task.part(answer_.fits, task.fits()));
    if (!answer_.trouble.empty()) {
      note(fault_at(task, answer_.fits - 1, Status::crashed, answer_.trouble));
    }
    hand_out();  // before the writing, so that no worker waits for the disk
    for (std::size_t k = 0; k < answer_.blocks.size(); ++k) {
      if (!answer_.file_lists[k].empty()) recipient_.take_file_list(answer_.file_lists[k]);
      const store::Range range{task.range.first, fits_of_method(task, k, answer_.fits)};
      recipient_.take({task.scenario, task.methods[k], range, answer_.blocks[k]});
    }
  }

  void end_overdue_fits(milliseconds limit) {
    // A long gap means that the run was suspended, and the workers most likely with it.
    const Clock::time_point now = Clock::now();
    const auto passed =
        std::min<Clock::duration>(now - std::exchange(last_look_, now), 2 * longest_wait);
    for (Slot& worker : workers_) {
      if (!is_busy(worker)) continue;
      if (const std::optional<Step> step = worker->overdue_step(passed, limit)) {
        const Task task = std::exchange(worker, nullptr)->task();
        charge(task, *step, Status::timeout, "it ran past the timeout");
      }
    }
  }

  /// A death between fits, as from a spoilt heap, is narrowed down by halves. Where the fit may be
  /// innocent, it gets a second try.
  void recover(const Task& task, const Death& death) {
    if (!death.step && task.fits() > 1) {
      queue_.put_back(task.part(task.fits() / 2, task.fits()));
      queue_.put_back(task.part(0, task.fits() / 2));
      return;
    }
    const Step step = death.step.value_or(Step());
    const Fault fault = fault_at(task, step.fit, Status::crashed, death.cause);
    const bool may_be_innocent = death.was_killed || !death.step;
    if (may_be_innocent &&
        retried_.emplace(fault.scenario, fault.method, fault.replication).second) {
      return queue_.put_back({task});
    }
    charge(task, step, fault.status, fault.message);
  }

  /// The task's other fits are made again, as those before the step died with the worker.
  void charge(const Task& task, Step step, Status status, const std::string& cause) {
    const std::uint64_t end = step.fit + (step.is_simulating ? task.methods.size() : 1);
    queue_.put_back(task.part(end, task.fits()));
    queue_.put_back(task.part(0, step.fit));
    const std::string message = (step.is_simulating ? "while making the data, " : "") + cause;
    for (std::uint64_t fit = step.fit; fit < end; ++fit) {
      const Fault fault = fault_at(task, fit, status, message);
      fail(fault, 1, status == Status::timeout);
      note(fault);
    }
  }

  static Fault fault_at(const Task& task, std::uint64_t fit, Status status,
                        const std::string& message) {
    const std::size_t width = task.methods.size();
    return {task.scenario, task.methods[fit % width], task.range.first + fit / width, status,
            message};
  }

  void note(const Fault& fault) {
    recipient_.hear_of_fault(fault);
    FaultTally& tally = tallies_[{fault.scenario, fault.method}];
    if (tally.is_abandoned()) return;
    tally.add(fault);
    if (tally.is_abandoned()) recipient_.hear_of_abandonment(fault);
  }

  bool fail_if_abandoned(std::size_t scenario, std::size_t method, store::Range range) {
    const auto found = tallies_.find({scenario, method});
    if (found == tallies_.end() || !found->second.is_abandoned()) return false;
    const std::string message =
        fmt::format("abandoned after {} crashes or timeouts in a row", most_faults_in_a_row);
    fail({scenario, method, range.first, found->second.status(), message}, range.count,
         found->second.has_timeouts());
    return true;
  }

  /// Records the fault for `count` replications from its own on.
  void fail(const Fault& fault, std::uint64_t count, bool lacked_time) {
    const store::Cell& cell = plan_.catalogue().scenarios[fault.scenario].cells[fault.method];
    const store::Range range{fault.replication, count};
    recipient_.take({fault.scenario, fault.method, range,
                     pack_failed_fits(cell, range, fault.status, fault.message),
                     lacked_time ? time_limit_ : std::nullopt});
  }

  const plan::Plan& plan_;
  Recipient& recipient_;
  store::TimeLimit time_limit_;
  TaskQueue queue_;
  std::vector<Slot> workers_;
  std::size_t most_busy_;
  Answer answer_;
  Clock::time_point last_look_ = Clock::now();
  std::map<std::pair<std::size_t, std::size_t>, FaultTally> tallies_;  ///< by scenario and method
  /// Fits, by scenario, method and replication.
  std::set<std::tuple<std::size_t, std::size_t, std::uint64_t>> retried_, killed_alone_;
};

}  // namespace

store::TimeLimit time_limit_of(const experiment::Experiment& experiment) {
  if (!experiment.timeout) return std::nullopt;
  return std::chrono::round<milliseconds>(std::chrono::duration<double>(*experiment.timeout));
}

void run_work(const plan::Plan& plan, const std::vector<Task>& work, std::size_t jobs,
              Recipient& recipient) {
  // With fewer data sets than jobs, the spare cores go to chains and resamples.
  std::uint64_t data_sets = 0;
  for (const Task& task : work) data_sets += task.range.count;
  os::set_task_processes(std::min(jobs, plan.most_workers()) /
                         std::max<std::uint64_t>(data_sets, 1));
  Runner(plan, work, std::min(jobs, plan.most_workers()), recipient).run();
}

}  // namespace thetahat::runner
