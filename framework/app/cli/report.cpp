#include "app/services/report.hpp"

#include <iostream>

#include "app/cli/command_line.hpp"

namespace thetahat::cli {

Exit report_command(const Words& words) {
  const CommandLine line(words, "report RESULTS", {});
  const bool all_have_fits = services::rewrite_report(line.operands(1, 1)[0], std::cout);
  return all_have_fits ? Exit::done : Exit::no_usable_fit;
}

}  // namespace thetahat::cli
