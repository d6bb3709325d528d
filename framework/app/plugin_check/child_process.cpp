#include "app/plugin_check/child_process.hpp"

#include <fmt/core.h>

#include <chrono>

#include "app/plugin_check/check.hpp"
#include "base/os/channel.hpp"
#include "base/os/process.hpp"
#include "base/text/text.hpp"

namespace thetahat::plugin_check {
namespace {

Finding finding_of(const std::function<Finding()>& body) {
  try {
    return body();
  } catch (const Inapplicable& reason) {
    return {Finding::inapplicable, reason.what()};
  } catch (const std::exception& failure) {
    return {Finding::fails, failure.what()};
  }
}

/// This process's copy of `to_parent` is closed on return, so that the child's death ends a read.
os::Process start_child(const std::function<Finding()>& body, os::Channel to_parent) {
  return os::Process([&] {
    os::contain_output_and_crashes();
    const Finding finding = finding_of(body);
    to_parent.send(os::Message().add(finding.verdict).add_list(finding.text));
  });
}

std::string describe_exit(const os::ExitStatus& status) {
  if (status.signal == 0) return fmt::format("it exited with status {}", status.code);
  return fmt::format("it crashed ({})", text::lower_case(status.signal_name()));
}

}  // namespace

Finding run_in_child(const std::function<Finding()>& body, unsigned seconds) {
  auto [to_child, to_parent] = os::Channel::pair();
  os::Process child = start_child(body, std::move(to_parent));
  if (seconds > 0 && !to_child.wait_for_input(std::chrono::seconds(seconds))) {
    return {Finding::fails, fmt::format("it did not finish in {} s", seconds)};
  }
  Finding finding;
  const bool has_answered =
      to_child.receive(finding.verdict) && to_child.receive_list(finding.text);
  const os::ExitStatus status = child.wait();
  if (has_answered && status.succeeded()) return finding;
  return {Finding::fails, describe_exit(status)};
}

}  // namespace thetahat::plugin_check
