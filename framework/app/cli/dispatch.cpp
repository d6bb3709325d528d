#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <iostream>

#include "app/cli/command_line.hpp"
#include "app/services/cluster/shell_words.hpp"
#include "base/errors/input_error.hpp"
#include "base/errors/log.hpp"
#include "base/loader/installation.hpp"
#include "base/numerics/vector_kernels.hpp"
#include "base/os/files.hpp"
#include "base/os/interruption.hpp"
#include "base/os/standard_streams.hpp"
#include "base/text/text.hpp"

namespace thetahat::cli {
namespace {

struct Command {
  std::string_view name;
  std::string_view summary;
  Exit (*run)(const Words&);
};

constexpr std::array commands{
    Command{"new", "write a fit, a study or a power analysis to start from", &new_command},
    Command{"run", "run experiments, or finish them", &run_command},
    Command{"check", "check experiments, and show what they would run", &check_command},
    Command{"export", "write every replication of a study as CSV", &export_command},
    Command{"report", "write the tables and the report again, from the store", &report_command},
    Command{"verify", "compute some replications again, and compare the bits", &verify_command},
    Command{"replay", "make one replication's fits in this process, with a trace", &replay_command},
    Command{"merge", "put the shards of a run together", &merge_command},
    Command{"submit", "run an experiment in shards on a Slurm cluster", &submit_command},
    Command{"plugin", "list, show, start or check plugins", &plugin_command},
    Command{"eval", "print the value of expressions", &eval_command},
    Command{"relay", "for the R and Python packages: pass data sets to a function", &relay_command},
};

std::string overview() {
  std::string text = "usage: thetahat COMMAND [--help]\n\n";
  for (const Command& command : commands)
    text += fmt::format("  {:8}{}\n", command.name, command.summary);
  return text + "\nTo begin: thetahat run " +
         text::printable(
             services::shell_word(loader::shared_folder() / "configs/quickstart.toml")) +
         "\n";
}

void apply_vector_cap() {
  const char* cap = std::getenv("THETAHAT_SIMD");
  if (cap != nullptr && *cap != '\0' && !numerics::limit_vector_width(cap)) {
    throw InputError(fmt::format("THETAHAT_SIMD is '{}'", cap), "expected avx512, avx2 or none");
  }
}

Exit find_and_run(const Words& words) {
  if (words.empty()) {
    std::cerr << overview();
    return Exit::bad_input;
  }
  const std::string& name = words[0];
  if (name == "help" && words.size() == 2) return find_and_run({words[1], "--help"});
  if (name == "--help" || name == "-h" || name == "help" || name == "--version") {
    std::cout << (name == "--version" ? "thetahat " THETAHAT_VERSION "\n" : overview());
    return Exit::done;
  }
  apply_vector_cap();
  const auto* command = std::ranges::find(commands, name, &Command::name);
  if (command != commands.end()) return command->run({words.begin() + 1, words.end()});
  Words names;
  for (const Command& known : commands) names.emplace_back(known.name);
  throw InputError("unknown command '" + name + "'", name.ends_with(".toml")
                                                         ? "write thetahat run " + name
                                                         : text::suggest(name, names));
}

}  // namespace

int dispatch(const Words& words) {
  os::secure_standard_streams();
  os::fail_writes_beyond_size_limit();
  os::exit_when_interrupted();
  Exit status = Exit::done;
  try {
    status = find_and_run(words);
    if (!std::cout.flush() && !os::has_broken_pipe()) {
      throw std::runtime_error("cannot write to standard output");
    }
  } catch (const HelpShown&) {
    status = Exit::done;
  } catch (const os::Interrupted&) {
    errors::log_warning(
        "interrupted: the same command, without --fresh or --redo, goes on from here");
    status = Exit::interrupted;
  } catch (const InputError& error) {
    errors::log_error(error.what());
    status = Exit::bad_input;
  } catch (const std::exception& error) {
    errors::log_error(text::printable(error.what()));
    status = Exit::broke;
  }
  return static_cast<int>(status);
}

}  // namespace thetahat::cli
