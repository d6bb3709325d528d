#include "app/services/merge.hpp"

#include <iostream>

#include "app/cli/shared_options.hpp"
#include "base/errors/input_error.hpp"

namespace thetahat::cli {

Exit merge_command(const Words& words) {
  const Option out_option{"out", Option::Takes::one_value, "RESULTS",
                          "the folder for the whole; it keeps its other results"};
  const CommandLine line(words, "merge SHARD... --out RESULTS [options]",
                         {out_option, fresh_option, prune_option, quiet_option});
  apply_quiet(line);
  const std::string out = line.value(out_option.name).value_or("");
  if (out.empty()) {
    throw InputError("merge needs --out", "name the folder for the results, such as results/NAME");
  }
  const Words& shards = line.operands(1);
  const services::MergeOptions options{.shards = {shards.begin(), shards.end()},
                                       .out = out,
                                       .is_fresh = line.has(fresh_option.name),
                                       .prunes = line.has(prune_option.name)};
  return services::merge_shards(options, std::cout) ? Exit::done : Exit::no_usable_fit;
}

}  // namespace thetahat::cli
