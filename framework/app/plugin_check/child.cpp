#include "app/plugin_check/child.hpp"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <memory>
#include <system_error>

#include "app/plugin_check/check.hpp"
#include "base/text/text.hpp"

namespace thetahat::plugin_check {
namespace {

Finding finding_of(const std::function<Finding()>& body) {
  try {
    return body();
  } catch (const Inapplicable& reason) {
    return {Finding::inapplicable, reason.what()};
  } catch (const std::exception& fault) {
    return {Finding::fails, fault.what()};
  }
}

/// The message is the verdict's byte and then the text.
[[noreturn]] void be_child(const std::function<Finding()>& body, unsigned seconds, int pipe_end) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core_file{};
  setrlimit(RLIMIT_CORE, &no_core_file);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  alarm(seconds);
  const Finding finding = finding_of(body);
  std::FILE* const stream = fdopen(pipe_end, "w");
  std::fputc(static_cast<int>(finding.verdict), stream);
  std::fputs(finding.text.c_str(), stream);
  _exit(std::fflush(nullptr) == 0 ? 0 : 1);
}

std::string read_all(int pipe_end) {
  std::string bytes;
  std::array<char, 4096> chunk{};
  for (ssize_t count = 0; (count = read(pipe_end, chunk.data(), chunk.size())) != 0;) {
    if (count > 0) bytes.append(chunk.data(), count);
    if (count < 0 && errno != EINTR) break;
  }
  return bytes;
}

std::string describe_death(int status, unsigned seconds) {
  if (!WIFSIGNALED(status)) return fmt::format("it exited with status {}", WEXITSTATUS(status));
  if (WTERMSIG(status) == SIGALRM) return fmt::format("it did not finish in {} s", seconds);
  return fmt::format("it crashed ({})", text::lower_case(strsignal(WTERMSIG(status))));
}

}  // namespace

Finding run_in_child(const std::function<Finding()>& body, unsigned seconds) {
  std::array<int, 2> ends{};
  std::fflush(nullptr);
  const pid_t child = pipe(ends.data()) == 0 ? fork() : -1;
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (child == 0) be_child(body, seconds, ends[1]);
  close(ends[1]);
  const std::string message = read_all(ends[0]);
  close(ends[0]);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (status != 0 || message.empty()) return {Finding::fails, describe_death(status, seconds)};
  return {static_cast<Finding::Verdict>(message[0]), message.substr(1)};
}

}  // namespace thetahat::plugin_check
