#include "app/services/compute/store_writer.hpp"

#include <fmt/core.h>

#include <utility>

#include "app/services/cluster/shell_words.hpp"
#include "base/errors/log.hpp"
#include "base/text/text.hpp"
#include "report/number_text.hpp"

namespace thetahat::services {
namespace {

constexpr std::chrono::seconds time_between_commits{3};
constexpr std::size_t most_bytes_waiting = 2 << 20;
constexpr std::size_t most_aborts_told = 20;

}  // namespace

StoreWriter::StoreWriter(const store::Catalogue& catalogue, store::Store& store,
                         std::vector<std::string> replay_command, ProgressListener& progress)
    : catalogue_(catalogue),
      store_(store),
      replay_command_(std::move(replay_command)),
      progress_(progress) {}

void StoreWriter::start_round(std::uint64_t fits) {
  is_in_round_ = true;
  progress_.start_round(fits);
}

void StoreWriter::end_round() {
  end_progress();
  add_waiting();
}

void StoreWriter::end_progress() {
  if (std::exchange(is_in_round_, false)) progress_.end_round();
}

void StoreWriter::take(const runner::FinishedBlock& block) {
  const store::Cell& cell = catalogue_.scenarios[block.scenario].cells[block.method];
  if (block.packed.size() < room_to_wait_) {
    room_to_wait_ -= block.packed.size();
    waiting_.push_back({cell.key, block.range, std::string(block.packed), block.time_limit});
  } else {
    add_waiting();
    store_.add(cell.key, block.range, block.packed, block.time_limit);
  }
  progress_.advance(block.range.count);
}

void StoreWriter::take_file_list(const std::string& list) { store_.add_file_list(list); }

void StoreWriter::add_waiting() {
  room_to_wait_ = 0;
  for (const WaitingBlock& block : std::exchange(waiting_, {})) {
    store_.add(block.key, block.range, block.packed, block.time_limit);
  }
}

void StoreWriter::on_aborted_fit(const runner::AbortedFit& aborted) {
  if (aborts_told_.size() == most_aborts_told) return;
  if (!aborts_told_.emplace(aborted.method, aborted.message).second) return;
  std::vector<std::string> command = replay_command_;
  append_option(command, "--scenario", std::to_string(aborted.scenario + 1));
  append_option(command, "--replication", std::to_string(aborted.replication + 1));
  append_option(command, "--method", method_of(aborted));
  warn(fmt::format("method '{}' {} in scenario {}, replication {}: {}. To see it again:\n  {}",
                   text::printable(method_of(aborted)),
                   aborted.status == Status::timeout ? "was stopped" : "crashed",
                   aborted.scenario + 1, aborted.replication + 1, text::printable(aborted.message),
                   text::printable(shell_line(command))));
}

void StoreWriter::on_abandonment(const runner::AbortedFit& last) {
  if (!abandonments_told_.insert(last.method).second) return;
  warn(fmt::format("method '{}' is abandoned in scenario {}, after {} crashes or timeouts in a row",
                   text::printable(method_of(last)), last.scenario + 1,
                   runner::most_aborts_in_a_row));
}

void StoreWriter::on_memory_shortage(std::size_t workers_left) {
  warn(fmt::format("the system has killed a worker for lack of memory, so the run goes on with {}",
                   report::counted(workers_left, "job")));
}

void StoreWriter::on_tick() {
  progress_.advance(0);
  if (Clock::now() - committed_ < time_between_commits) return;
  add_waiting();
  store_.commit();
  room_to_wait_ = most_bytes_waiting;
  committed_ = Clock::now();
}

const std::string& StoreWriter::method_of(const runner::AbortedFit& aborted) const {
  return catalogue_.scenarios[aborted.scenario].cells[aborted.method].method;
}

void StoreWriter::warn(const std::string& message) {
  progress_.before_warning();
  errors::log_warning(message);
}

}  // namespace thetahat::services
