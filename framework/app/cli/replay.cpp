#include "app/services/replay.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "app/cli/shared_options.hpp"
#include "base/text/text.hpp"
#include "base/text/whole_number.hpp"

namespace thetahat::cli {
namespace {

class ReplayPrinter : public services::ReplayListener {
 public:
  void before_data(const std::string& scenario, std::uint64_t replication) override {
    print_line(fmt::format("making the data of {}, replication {}", scenario, replication));
  }

  void before_fit(const std::string& method, const std::string& estimator) override {
    std::cout << '\n';
    print_line(fmt::format("fitting '{}' with {}", method, estimator));
  }

  void on_point(const services::TracedPoint& point) override {
    constexpr std::size_t most_parameters_shown = 8;
    std::string line =
        fmt::format("  point {}: objective {:.10g} at", point.number, point.objective);
    const std::size_t shown = std::min(point.parameters.size(), most_parameters_shown);
    for (std::size_t i = 0; i < shown; ++i) {
      const auto& [name, value] = point.parameters[i];
      line += fmt::format("{} {} = {:.7g}", i == 0 ? "" : ",", name, value);
    }
    print_line(shown < point.parameters.size() ? line + ", ..." : line);
  }

  void on_trace_limit() override { print_line("  (later points are not shown)"); }

  void on_fit(const services::RecordedFit& fit,
              const std::optional<services::RecordedFit>& stored) override {
    std::size_t width = 0;
    for (const auto& [name, value] : fit.fields) width = std::max(width, name.size());
    for (const auto& [name, value] : fit.fields) {
      if (!value.empty()) print_line(fmt::format("  {:<{}}  {}", name, width, value));
    }
    print_line(stored ? difference(fit, *stored).value_or("the store has the same bits")
                      : "the store does not have this fit");
  }

 private:
  /// Each line is flushed, as a crash may come next.
  static void print_line(const std::string& line) {
    std::cout << text::printable(line) << std::endl;
  }
};

/// The service checks the number's range, which only the store can tell.
std::optional<std::uint64_t> read_table_number(const CommandLine& line, const std::string& option) {
  const std::optional<std::string> given = line.value(option);
  if (!given) return std::nullopt;
  if (const std::optional<std::uint64_t> number = text::read_whole_number(*given)) return number;
  throw InputError(fmt::format("--{} is '{}'", option, *given),
                   "give a whole number from 1, as in the tables");
}

}  // namespace

Exit replay_command(const Words& words) {
  using Takes = Option::Takes;
  const CommandLine line(words, "replay RESULTS --scenario S --replication R [options]",
                         {{"scenario", Takes::one_value, "S", "its number in the tables"},
                          {"replication", Takes::one_value, "R", "likewise"},
                          {"method", Takes::one_value, "M", "its name (default: each in turn)"},
                          plugins_option,
                          commands_option});
  const services::ReplayOptions options{.folder = line.operands(1, 1)[0],
                                        .scenario = read_table_number(line, "scenario"),
                                        .replication = read_table_number(line, "replication"),
                                        .method = line.value("method"),
                                        .plugins = read_plugin_options(line)};
  ReplayPrinter printer;
  return services::replay_replication(options, printer) ? Exit::done : Exit::no_usable_fit;
}

}  // namespace thetahat::cli
