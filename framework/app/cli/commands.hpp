// The commands of `thetahat`. Each takes the words after its name, and gives the exit status.
#pragma once

#include <string>
#include <vector>

namespace thetahat::cli {

using Words = std::vector<std::string>;

enum class Exit {
  done = 0,
  broke = 1,
  bad_input = 2,
  no_usable_fit = 3,
  interrupted = 130,
};

Exit new_command(const Words& words);
Exit run_command(const Words& words);
Exit check_command(const Words& words);
Exit eval_command(const Words& words);
Exit export_command(const Words& words);
Exit report_command(const Words& words);
Exit verify_command(const Words& words);
Exit replay_command(const Words& words);
Exit merge_command(const Words& words);
Exit submit_command(const Words& words);
Exit plugin_command(const Words& words);
Exit relay_command(const Words& words);

/// All of `main`: it finds the command, and turns what is thrown into a message and a status.
int dispatch(const Words& words);

}  // namespace thetahat::cli
