#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <iostream>
#include <system_error>

#include "app/cli/command_line.hpp"
#include "app/services/cluster/shell_words.hpp"
#include "base/errors/input_error.hpp"
#include "base/loader/installation.hpp"
#include "base/text/text.hpp"
#include "input/data/file_text.hpp"

namespace thetahat::cli {

Exit new_command(const Words& words) {
  const CommandLine line(words, "new fit|study|power NAME", {});
  const Words& operands = line.operands(2, 2);
  const std::string &kind = operands[0], &name = operands[1];
  const Words kinds{"fit", "study", "power"};
  if (std::ranges::count(kinds, kind) == 0)
    throw InputError(fmt::format("unknown kind of experiment '{}'", kind),
                     text::suggest(kind, kinds));
  const std::string file = name.ends_with(".toml") ? name : name + ".toml";
  if (std::filesystem::path(file).filename() == ".toml")
    throw InputError(fmt::format("'{}' cannot name an experiment", name),
                     "give a name such as my_" + kind);
  const std::string toml =
      data::read_bytes(loader::shared_folder() / "templates" / (kind + ".toml"), "template", {});

  // The mode x refuses a file that exists, even one made a moment ago.
  std::FILE* const stream = std::fopen(file.c_str(), "wx");
  if (stream == nullptr && errno == EEXIST)
    throw InputError(fmt::format("'{}' is here already", file),
                     "choose another name, or move it away");
  if (stream == nullptr) {
    throw InputError(fmt::format("cannot make '{}': {}", file,
                                 text::lower_case(std::generic_category().message(errno))),
                     "choose a folder that you can write to");
  }
  const bool is_written = std::fputs(toml.c_str(), stream) >= 0;
  if (std::fclose(stream) != 0 || !is_written)
    throw std::system_error(errno, std::generic_category(), "cannot write " + file);
  std::cout << text::printable(file)
            << " is a working experiment, for you to change. To run it:\n\n  thetahat run "
            << text::printable(services::shell_word(file)) << '\n';
  return Exit::done;
}

}  // namespace thetahat::cli
