#include "app/services/verify.hpp"

#include <fmt/core.h>

#include <iostream>

#include "app/cli/shared_options.hpp"
#include "base/errors/log.hpp"
#include "base/text/text.hpp"
#include "report/number_text.hpp"

namespace thetahat::cli {
namespace {

constexpr std::uint64_t largest_sample = 100'000;
constexpr std::uint64_t most_differences_shown = 10;

Exit print_verdict(const services::Verification& counts) {
  if (counts.aborted > 0) {
    errors::log_warning(fmt::format("{} crashed or timed out, and cannot be compared",
                                    report::counted(counts.aborted, "fit")));
  }
  if (counts.compared == 0) {
    errors::log_error("nothing has been verified, as there is no fit to compare");
    return Exit::broke;
  }
  if (counts.different == 0) {
    std::cout << fmt::format("{0} of {0} recomputed fits have the same bits as in the store\n",
                             report::grouped(counts.compared));
    return Exit::done;
  }
  std::cout << fmt::format("{} of {} recomputed fits differ from the store\n",
                           report::grouped(counts.different), report::grouped(counts.compared))
            << std::flush;
  errors::log_error(
      "the results do not repeat. Look for a plugin or program that keeps state, reads the clock "
      "or seeds a generator of its own; or for another C library than that in manifest.json");
  return Exit::broke;
}

}  // namespace

Exit verify_command(const Words& words) {
  const Option sample_option{"sample", Option::Takes::one_value, "N",
                             "how many replications to compute again (default: 100)"};
  const CommandLine line(words, "verify RESULTS [options]",
                         {sample_option, jobs_option, plugins_option, commands_option});
  services::VerifyOptions options{.folder = line.operands(1, 1)[0]};
  options.sample = line.count(sample_option.name, largest_sample).value_or(options.sample);
  options.jobs = read_jobs(line);
  options.plugins = read_plugin_options(line);
  std::uint64_t differences = 0;
  return print_verdict(services::verify_results(options, [&](const std::string& difference) {
    if (++differences <= most_differences_shown) std::cout << text::printable(difference) << '\n';
  }));
}

}  // namespace thetahat::cli
