#include "study/plan/weights.hpp"

#include <fmt/core.h>

#include "base/errors/input_error.hpp"
#include "base/text/text.hpp"
#include "modelling/graph/algebra.hpp"
#include "study/scenario/data_sets.hpp"

namespace thetahat::plan {
namespace {

/// Simulated weights are judged by at least this many values, from at most this many replications.
constexpr std::size_t weights_to_judge = 100'000;
constexpr std::uint32_t most_replications_to_judge = 1000;

bool simulates_whole_numbers(const scenario::ScenarioData& data, std::size_t slot,
                             std::size_t values_wanted) {
  // A value that `draw` makes is no column, which is refused when a method reads it.
  if (!data.slots()[slot]->is_vector() || data.rows() == 0) return true;
  scenario::DataGenerator generator(data, {slot});
  for (std::uint32_t replication = 0; replication < most_replications_to_judge; ++replication) {
    generator.generate(replication);
    if (!scenario::are_all_whole({generator.data().columns[slot], data.rows()})) return false;
    if (!data.slots()[slot]->is_random || (replication + 1) * data.rows() >= values_wanted) break;
  }
  return true;
}

bool takes_weights_as_counts(const experiment::MethodEntry& entry) {
  return entry.se == experiment::ErrorKind::observed;
}

}  // namespace

bool are_weights_counts(const experiment::Experiment& experiment, const loader::Registry& registry,
                        std::span<const scenario::Scenario> groups) {
  if (groups.empty()) return true;
  const scenario::SourceTable& table = *groups.front().table;
  const std::optional<Name>& name = table.source().weights;
  if (!name) return true;
  for (const scenario::Scenario& group : groups) {
    const scenario::ScenarioData data(experiment, registry, group);
    const auto made = data.made().find(name->text);
    if (made == data.made().end()) {
      const std::optional<std::size_t> given = table.find(name->text);
      return !given || scenario::are_all_whole(table.columns()[*given].values);
    }
    if (!simulates_whole_numbers(data, made->second.first_slot, weights_to_judge / groups.size()))
      return false;
  }
  return true;
}

void read_weights(fit::Method& method, const experiment::MethodEntry& entry,
                  const scenario::ScenarioData& data, scenario::MethodScope& scope) {
  const std::optional<Name>& name = data.source().weights;
  if (!name) return;
  const compiler::Value weights = scope.column(*name);
  if (weights.text) {
    throw InputError(name->where, fmt::format("the weights '{}' are text", name->text),
                     "name a column of counts or shares");
  }
  method.weights = weights.nodes[0];
  method.frequencies = data.are_weights_counts() ? method.weights : less(0, method.weights);
  scope.set_frequencies(method.frequencies);
  method.are_weights_counts = data.are_weights_counts() || takes_weights_as_counts(entry);
  if (data.made().contains(name->text)) return;
  const data::Column& column = data.table().columns()[weights.nodes[0]->index];
  for (std::size_t i = 0; i < data.rows(); ++i) {
    const double weight = column.values[data.table_rows()[i]];
    if (!(weight < 0 || weight == infinity)) continue;
    throw InputError(
        name->where,
        fmt::format("the weight on {} of the data is {}",
                    data.table().describe_row(data.table_rows()[i]), text::shortest(weight)),
        "a weight must be finite, and 0 or more");
  }
}

std::vector<model::DataCheck> weight_checks(const fit::Method& method,
                                            const scenario::ScenarioData& data) {
  const std::optional<Name>& name = data.source().weights;
  if (!name || !data.made().contains(name->text)) return {};
  const Node weights = method.weights;
  const std::string subject = "the weight " + name->text;
  std::vector<model::DataCheck> checks{
      {distributions::is_valid({"", distributions::Domain::nonnegative, {weights}}), weights,
       subject, "must be 0 or more"}};
  if (data.are_weights_counts()) {
    checks.push_back({equal(floor(weights), weights), weights, subject,
                      "is not whole, though the first replications had counts"});
  }
  return checks;
}

}  // namespace thetahat::plan
