// The program of a `command` whose function lives in the R or Python that started the run.
//
// For each data set it writes the request to FOLDER/ID.request, where ID is its own process id, and
// adds the line "\x1e" "call METHOD ID" to FOLDER/log. The interpreter watches that file, and
// writes its answer to the pipe FOLDER/ID.answer.
#include <fmt/core.h>

#include <fstream>
#include <iostream>

#include "app/cli/command_line.hpp"
#include "base/errors/input_error.hpp"
#include "base/os/named_pipe.hpp"
#include "base/text/whole_number.hpp"
#include "report/output/text_file.hpp"

namespace thetahat::cli {

Exit relay_command(const Words& words) {
  const CommandLine line(words, "relay FOLDER METHOD PROCESS", {});
  const Words& operands = line.operands(3, 3);
  const std::filesystem::path folder = operands[0];
  const auto interpreter = text::read_whole_number(operands[2]);
  if (!interpreter)
    throw InputError(fmt::format("'{}' is not a process id", operands[2]), "give a whole number");
  const std::string id = std::to_string(os::own_process_id());
  const std::filesystem::path pipe = folder / (id + ".answer"),
                              requests = folder / (id + ".request");
  std::filesystem::remove(pipe);
  const os::NamedPipe answers(pipe);
  std::ofstream log(folder / "log", std::ios::app);
  std::ios::sync_with_stdio(false);
  for (std::string request; std::getline(std::cin, request);) {
    // Truncating a file makes ext4 write it to the disk.
    std::filesystem::remove(requests);
    report::write_text_file(requests, request + "\n");
    log << fmt::format(
               "\x1e"
               "call {} {}\n",
               operands[1], id)
        << std::flush;
    const std::optional<std::string> answer = answers.read_line(static_cast<int>(*interpreter));
    if (!answer) return Exit::broke;
    std::cout << *answer << std::flush;
  }
  return Exit::done;
}

}  // namespace thetahat::cli
