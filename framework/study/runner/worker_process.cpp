#include "study/runner/worker_process.hpp"

#include <chrono>

#include "base/errors/log.hpp"
#include "base/errors/status.hpp"
#include "base/numerics/special.hpp"
#include "base/os/clock.hpp"
#include "base/os/interruption.hpp"
#include "base/os/process.hpp"
#include "base/os/resources.hpp"
#include "study/runner/file_hashes.hpp"
#include "study/runner/scenario_run.hpp"

namespace thetahat::runner {
namespace {

/// A worker answers this often, so that little is lost when a run is stopped or a fit crashes.
constexpr std::chrono::milliseconds time_a_task{250};
/// To answer within a replication may make another worker simulate its data again.
constexpr std::chrono::seconds time_a_replication{2};

bool receive_task(const os::Channel& parent, Task& task) {
  return parent.receive(task.scenario) && parent.receive(task.range) &&
         parent.receive(task.is_one_by_one) && parent.receive_list(task.methods);
}

class TaskServer {
 public:
  TaskServer(const plan::Plan& plan, const os::Channel& parent, PositionMarker& marker)
      : plan_(plan), parent_(parent), marker_(marker), hashes_(plan.experiment().folder) {}

  void serve() {
    while (receive_task(parent_, task_)) {
      prepare();
      const std::uint64_t fits = compute();
      for (std::size_t k = 0; k < std::min<std::uint64_t>(blocks_.size(), fits); ++k)
        settle(k, fits_of_method(task_, k, fits) - 1);
      marker_.clear();
      answer(fits);
    }
  }

 private:
  void prepare() {
    if (task_.scenario != scenario_) run_.emplace(plan_, scenario_ = task_.scenario);
    blocks_.resize(task_.methods.size());
    for (std::size_t k = 0; k < blocks_.size(); ++k) {
      const store::Cell& cell = plan_.catalogue().scenarios[scenario_].cells[task_.methods[k]];
      blocks_[k].reset(task_.range, cell.estimands.size(), cell.scores.size());
    }
    crash_message_.clear();
  }

  /// Makes as many of the task's fits as there is time for, at least one, and returns how many.
  std::uint64_t compute() {
    ScenarioRun& run = run_.value();
    const std::chrono::nanoseconds start = os::coarse_time();
    std::uint32_t fits = 0;
    for (std::uint64_t place = 0; place < task_.range.count; ++place) {
      if (place > 0 && os::coarse_time() > start + time_a_task) break;
      marker_.set({fits, Activity::simulating});
      run.generate(task_.range.first + place);
      for (std::size_t k = 0; k < blocks_.size(); ++k) {
        if (k > 0 && os::coarse_time() > start + time_a_replication) return fits;
        marker_.set({fits++, Activity::fitting});
        if (run.fit(task_.methods[k], blocks_[k], place) && note_crash(blocks_[k], place))
          return fits;
      }
      for (std::size_t k = 0; k < blocks_.size(); ++k) {
        if (task_.is_one_by_one || run.is_full(task_.methods[k])) settle(k, place);
      }
    }
    return fits;
  }

  /// Completes the fits of the task's method number `k`, of which the last is at `last`.
  void settle(std::size_t k, std::size_t last) {
    run_.value().settle(task_.methods[k], blocks_[k], [&](Activity activity, std::size_t place) {
      const std::size_t first = (activity == Activity::settling ? last : place) * blocks_.size();
      marker_.set({static_cast<std::uint32_t>(first + (activity == Activity::simulating ? 0 : k)),
                   activity});
    });
  }

  bool note_crash(const store::Block& block, std::size_t place) {
    if (block.column(store::FitField::status)[place] != static_cast<double>(Status::crashed))
      return false;
    crash_message_ =
        block.messages()[static_cast<std::size_t>(block.column(store::FitField::message)[place])];
    if (crash_message_.empty()) crash_message_ = "its program ended";
    return true;
  }

  void answer(std::uint64_t fits) {
    answer_.clear();
    answer_.add(fits).add_list(crash_message_);
    for (std::size_t k = 0; k < std::min<std::uint64_t>(blocks_.size(), fits); ++k) {
      blocks_[k].truncate(fits_of_method(task_, k, fits));

      answer_.add_list(attach_file_list(run_.value().files_loaded(task_.methods[k]), blocks_[k]));
      blocks_[k].pack(bytes_, -numerics::normal_quantile((1 - plan_.catalogue().level) / 2));
      answer_.add_list(bytes_);
    }
    parent_.send(answer_);
  }

  /// Marks the block with the list of these files. Returns the list, unless the parent has it.
  std::string attach_file_list(const std::set<std::string>& paths, store::Block& block) {
    if (paths.empty()) return {};
    std::string list = store::encode_file_list(hashes_.record(paths));
    const std::uint64_t id = store::file_list_id(list);
    if (!list.empty()) block.set_file_list(id);
    return lists_sent_.insert(id).second ? list : std::string();
  }

  const plan::Plan& plan_;
  const os::Channel& parent_;
  PositionMarker& marker_;
  FileHashes hashes_;
  std::set<std::uint64_t> lists_sent_;
  Task task_;
  std::optional<ScenarioRun> run_;
  std::size_t scenario_ = SIZE_MAX;
  std::vector<store::Block> blocks_;
  std::string bytes_, crash_message_;
  os::Message answer_;
};

void give_up(const os::Channel& parent, const std::string& why) {
  parent.send(os::Message().add(std::uint64_t{0}).add_list(why));
}

}  // namespace

bool send_task(const os::Channel& worker, const Task& task) {
  return worker.send(os::Message()
                         .add(task.scenario)
                         .add(task.range)
                         .add(task.is_one_by_one)
                         .add_list(task.methods));
}

bool receive_answer(const os::Channel& worker, const Task& task, Answer& answer) {
  if (!worker.receive(answer.fits) || !worker.receive_list(answer.trouble)) return false;
  answer.blocks.resize(std::min<std::uint64_t>(task.methods.size(), answer.fits));
  answer.file_lists.resize(answer.blocks.size());
  for (std::size_t k = 0; k < answer.blocks.size(); ++k) {
    if (!worker.receive_list(answer.file_lists[k]) || !worker.receive_list(answer.blocks[k]))
      return false;
  }
  return true;
}

void run_worker(const plan::Plan& plan, const os::Channel& parent, PositionMarker& marker) {
  // The parent decides when to stop, and has already given every warning.
  os::ignore_interruptions();
  set_verbosity(errors::Verbosity::errors);
  // A study may crash thousands of times, and `replay` shows more than a core file does.
  os::contain_output_and_crashes();
  os::yield_to_memory_shortage();
  try {
    TaskServer(plan, parent, marker).serve();
  } catch (const std::bad_alloc&) {
    give_up(parent, "there is not enough memory; try fewer --jobs");
  } catch (const std::exception& error) {
    give_up(parent, error.what());
  }
}

}  // namespace thetahat::runner
