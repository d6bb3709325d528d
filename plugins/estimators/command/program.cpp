#include "program.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <sstream>
#include <system_error>
#include <utility>

namespace thetahat::command {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t longest_answer = 100'000'000;
constexpr std::size_t pipe_bytes = 1 << 16;
constexpr int milliseconds_between_looks = 100;

/// Asking does not reap the process, which is still to be waited for.
bool has_ended(pid_t process) {
  siginfo_t ending{};
  return waitid(P_PID, process, &ending, WEXITED | WNOHANG | WNOWAIT) == 0 && ending.si_pid != 0;
}

std::array<int, 2> make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot connect to the program");
  }
  return ends;
}

/// The helpers for R and Python lie beside the folder of this library.
void point_at_helpers() {
  Dl_info library{};
  dladdr(&longest_answer, &library);
  const fs::path helpers = fs::path(library.dli_fname).parent_path().parent_path() / "helpers";
  setenv("THETAHAT_R", (helpers / "thetahat.R").c_str(), 1);
  const char* const others = std::getenv("PYTHONPATH");
  setenv("PYTHONPATH",
         (helpers.string() + (others != nullptr ? ":" + std::string(others) : "")).c_str(), 1);
}

/// Python orders a set of strings anew in each process, and takes a module's cached code for
/// current if an edit has kept the file's length and second.
void make_python_repeat() {
  setenv("PYTHONHASHSEED", "0", 0);
  setenv("PYTHONDONTWRITEBYTECODE", "1", 0);
}

/// Turns the child into the program. It runs outside our process group, so that Ctrl-C stops the
/// run and is not taken for a crash.
[[noreturn]] void become(const fs::path& program, std::vector<std::string>& arguments,
                         const fs::path& folder, pid_t group, const std::array<int, 3>& streams) {
  setpgid(0, group);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::signal(SIGINT, SIG_DFL);
  std::signal(SIGTERM, SIG_DFL);
  std::signal(SIGTTOU, SIG_IGN);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    dup2(streams.at(stream), stream);
  point_at_helpers();
  make_python_repeat();
  std::vector<char*> pointers(arguments.size() + 1);
  for (std::size_t i = 0; i < arguments.size(); ++i) pointers[i] = arguments[i].data();
  if (chdir(folder.c_str()) == 0) execv(program.c_str(), pointers.data());
  _exit(127);
}

}  // namespace

fs::path find_program(const std::string& name, const fs::path& folder) {
  const char* const path = std::getenv("PATH");
  std::istringstream places(name.find('/') != std::string::npos ? "."
                            : path != nullptr                   ? path
                                                                : "/usr/bin:/bin");
  for (std::string place; std::getline(places, place, ':');) {
    fs::path file = folder / place / name;
    if (access(file.c_str(), X_OK) == 0 && !fs::is_directory(file)) return file;
  }
  throw std::runtime_error(
      "there is no program '" + name + "'" +
      (name.find(' ') == std::string::npos
           ? "; install it, or give its path"
           : R"(; no shell reads 'run', so list the words apart: ["Rscript", "fit.R"])"));
}

Program::Program(std::vector<std::string> arguments, const fs::path& folder) {
  const fs::path program = find_program(arguments.at(0), folder);
  const std::array<int, 2> input = make_pipe();
  const std::array<int, 2> output = make_pipe();
  const std::array<int, 2> errors = make_pipe();
  process_ = fork();
  if (process_ == 0)
    become(program, arguments, folder, group_.id(), {input[0], output[1], errors[1]});
  if (process_ < 0)
    throw std::system_error(errno, std::generic_category(), "cannot start the program");
  close(output[1]);
  close(errors[1]);
  errors_ = errors[0];
  unread_ = input[0];
  to_program_ = input[1];
  from_program_ = output[0];
  for (const int end : {to_program_, from_program_, errors_}) fcntl(end, F_SETFL, O_NONBLOCK);
}

Program::~Program() {
  for (const int end : {to_program_, from_program_, errors_, unread_}) close(end);
  if (process_ == 0) return;
  kill(process_, SIGKILL);
  waitpid(process_, nullptr, 0);
}

/// Reading goes on during the writing, or a program that answers early would block both sides.
std::string Program::exchange(const std::string& request) {
  for (std::size_t sent = 0;;) {
    std::array<pollfd, 3> ends{{{from_program_, POLLIN, 0},
                                {sent < request.size() ? to_program_ : -1, POLLOUT, 0},
                                {errors_, POLLIN, 0}}};
    // A child of the program may keep its output open after it has gone.
    const bool is_gone =
        poll(ends.data(), ends.size(), milliseconds_between_looks) == 0 && has_ended(process_);
    if (ends[1].revents != 0) {
      sent +=
          std::max<ssize_t>(write(to_program_, request.data() + sent, request.size() - sent), 0);
    }
    // In this order, so that the output has all that the program wrote before it read.
    const bool has_read = sent == request.size() && has_read_all();
    const bool is_open = read_output() && !is_gone;
    pass_on_errors();
    if (sent == request.size()) {
      if (auto answer = output_.take_answer(has_read || !is_open)) return std::move(*answer);
    }
    if (!is_open) report_end();
    if (output_.size() > longest_answer)
      throw ProgramEnded("the program wrote 100 MB without an answer");
  }
}

bool Program::has_read_all() const {
  int waiting = 0;
  return ioctl(unread_, FIONREAD, &waiting) == 0 && waiting == 0;
}

bool Program::read_output() {
  std::array<char, pipe_bytes> buffer;
  const ssize_t count = read(from_program_, buffer.data(), buffer.size());
  if (count > 0) output_.add({buffer.data(), static_cast<std::size_t>(count)});
  return count != 0;
}

void Program::pass_on_errors() {
  std::array<char, pipe_bytes> buffer;
  const ssize_t count = read(errors_, buffer.data(), buffer.size());
  if (count > 0) std::fwrite(buffer.data(), 1, count, stderr);
  if (count == 0) close(std::exchange(errors_, -1));
}

void Program::report_end() {
  output_.pass_on_rest();
  // The program may only have closed its output, so it gets a second to end by itself.
  int status = 0;
  for (int look = 0; look < 1000; ++look) {
    const bool is_running = waitpid(process_, &status, WNOHANG) == 0;
    pass_on_errors();
    if (is_running) {
      usleep(1000);
      continue;
    }
    process_ = 0;
    const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    const std::string message =
        "the program ended without an answer (" +
        (signal != 0 ? strsignal(signal) : "exit status " + std::to_string(WEXITSTATUS(status))) +
        "); see what it wrote on standard error";
    if (signal == SIGTERM || signal == SIGKILL) throw ProgramKilled(message);
    throw ProgramEnded(message);
  }
  throw ProgramEnded("the program closed its output without an answer");
}

}  // namespace thetahat::command
