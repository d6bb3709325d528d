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
    if (!scenario::are_all_whole({generator.data().columns[slot], generator.data().rows}))
      return false;
    if (!data.is_random(slot) || (replication + 1) * data.rows() >= values_wanted) break;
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
  for (std::size_t i = 0; i < data.table_rows().size(); ++i) {
    const double weight = column.values[data.table_rows()[i]];
    if (!(weight < 0 || weight == infinity)) continue;
    throw InputError(
        name->where,
        fmt::format("the weight on {} of the data is {}",
                    data.table().describe_row(data.table_rows()[i]), text::shortest(weight)),
        "a weight must be finite, and 0 or more");
  }
}

void take_frequencies(fit::Method& method, Node frequencies) {
  const fit::Method::DataWeights given = method.of_data();
  method.weights =
      given.weights == given.frequencies ? frequencies : weigh(frequencies, given.weights);
  method.frequencies = frequencies;
  method.data_weights.reset();
}

void add_own_weights(fit::Method& method, const experiment::MethodEntry& entry,
                     compiler::Compiler compiler) {
  if (!entry.weights) return;
  compiler.set_rows({compiler.graph(), method.weights, method.frequencies});
  const compiler::Value value = compiler.numbers(*entry.weights);
  if (!value.is_single())
    throw InputError(entry.weights->where,
                     "the weights must be one number for each row, not an array");
  const Node own = broadcast(value.nodes[0], per_row);
  method.data_weights = {method.weights, method.frequencies};
  method.weights = method.weights ? weigh(method.weights, own) : own;
  method.frequencies = method.frequencies ? weigh(less(0, own), method.frequencies) : less(0, own);
  method.are_weights_counts = false;
}

std::vector<model::DataCheck> weight_checks(const fit::Method& method,
                                            const scenario::ScenarioData& data) {
  std::vector<model::DataCheck> checks;
  const auto require_nonnegative = [&](Node weights, const std::string& subject,
                                       const char* complaint) {
    checks.push_back({distributions::is_valid({"", distributions::Domain::nonnegative, {weights}}),
                      weights, subject, complaint});
  };
  if (const std::optional<Name>& name = data.source().weights;
      name && data.made().contains(name->text)) {
    const Node weights = method.of_data().weights;
    require_nonnegative(weights, "the weight " + name->text, "must be 0 or more");
    if (data.are_weights_counts()) {
      checks.push_back({equal(floor(weights), weights), weights, checks[0].subject,
                        "is not whole, though the first replications had counts"});
    }
  }
  if (method.data_weights)
    require_nonnegative(method.weights, "the method's weight", "must be finite, and 0 or more");
  return checks;
}

}  // namespace thetahat::plan
