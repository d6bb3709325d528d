#include "app/services/store_filler.hpp"

#include <fmt/core.h>

#include "app/services/shell_words.hpp"
#include "base/errors/log.hpp"
#include "base/text/text.hpp"
#include "report/number_text.hpp"

namespace thetahat::services {
namespace {

constexpr std::chrono::seconds time_between_commits{3};
constexpr std::size_t most_bytes_waiting = 2 << 20;
constexpr std::size_t most_faults_told = 20;

}  // namespace

StoreFiller::StoreFiller(const store::Catalogue& catalogue, store::Store& store, cli::Words replay)
    : catalogue_(catalogue), store_(store), replay_(std::move(replay)) {}

void StoreFiller::take(const runner::FinishedBlock& block) {
  const store::Cell& cell = catalogue_.scenarios[block.scenario].cells[block.method];
  if (block.packed.size() < room_to_wait_) {
    room_to_wait_ -= block.packed.size();
    waiting_.push_back({cell.key, block.range, std::string(block.packed), block.time_limit});
  } else {
    add_waiting();
    store_.add(cell.key, block.range, block.packed, block.time_limit);
  }
  if (bar_) bar_->advance(block.range.count);
}

void StoreFiller::take_file_list(const std::string& list) { store_.add_file_list(list); }

void StoreFiller::finish() {
  bar_.reset();
  add_waiting();
}

void StoreFiller::add_waiting() {
  room_to_wait_ = 0;
  for (const WaitingBlock& block : std::exchange(waiting_, {})) {
    store_.add(block.key, block.range, block.packed, block.time_limit);
  }
}

void StoreFiller::on_aborted_fit(const runner::AbortedFit& fault) {
  if (faults_told_.size() == most_faults_told) return;
  if (!faults_told_.emplace(fault.method, fault.message).second) return;
  cli::Words command = replay_;
  append_option(command, "--scenario", std::to_string(fault.scenario + 1));
  append_option(command, "--replication", std::to_string(fault.replication + 1));
  append_option(command, "--method", method_of(fault));
  warn(fmt::format("method '{}' {} in scenario {}, replication {}: {}. To see it again:\n  {}",
                   text::printable(method_of(fault)),
                   fault.status == Status::timeout ? "was stopped" : "crashed", fault.scenario + 1,
                   fault.replication + 1, text::printable(fault.message),
                   text::printable(shell_line(command))));
}

void StoreFiller::on_abandonment(const runner::AbortedFit& last) {
  if (!abandonments_told_.insert(last.method).second) return;
  warn(fmt::format("method '{}' is abandoned in scenario {}, after {} crashes or timeouts in a row",
                   text::printable(method_of(last)), last.scenario + 1,
                   runner::most_aborts_in_a_row));
}

void StoreFiller::on_memory_shortage(std::size_t workers_left) {
  warn(fmt::format("the system has killed a worker for lack of memory, so the run goes on with {}",
                   report::counted(workers_left, "job")));
}

void StoreFiller::on_tick() {
  if (bar_) bar_->advance(0);
  if (Clock::now() - committed_ < time_between_commits) return;
  add_waiting();
  store_.commit();
  room_to_wait_ = most_bytes_waiting;
  committed_ = Clock::now();
}

const std::string& StoreFiller::method_of(const runner::AbortedFit& fault) const {
  return catalogue_.scenarios[fault.scenario].cells[fault.method].method;
}

void StoreFiller::warn(const std::string& message) {
  if (bar_) bar_->erase();
  errors::log_warning(message);
}

}  // namespace thetahat::services
