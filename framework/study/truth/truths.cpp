#include "study/truth/truths.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/errors/input_error.hpp"
#include "base/text/text.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::truth {
namespace {

/// Whether `value` can be the truth of the `named` estimands. A single number serves every element,
/// an array is matched by position, and a column is matched by row to an estimand that is a column.
bool has_shape_for(const compiler::Value& value, const std::vector<model::Estimand>& estimands,
                   const std::vector<std::size_t>& named) {
  if (value.extent() != per_row) return value.is_single() || value.nodes.size() == named.size();
  const Node first = estimands[named[0]].value;
  return value.is_single() && first && first->is_vector();
}

[[noreturn]] void refuse_shape(const experiment::Definition& entry, const compiler::Value& value,
                               std::size_t elements) {
  const bool is_column = value.extent() == per_row;
  throw InputError(entry.value.where,
                   fmt::format("this is {}, but '{}' has {} element{}",
                               is_column ? "a column" : describe(value.shape), entry.name.text,
                               elements, elements == 1 ? "" : "s"),
                   is_column ? "aggregate it, as with mean(...)" : "give one number for each");
}

class TruthFinder {
 public:
  explicit TruthFinder(const std::vector<model::Estimand>& estimands)
      : truths(estimands.size()), estimands_(estimands) {}

  void take_entry(const experiment::Definition& entry, compiler::Compiler& compiler) {
    const std::vector<std::size_t> named = estimands_named(estimands_, entry.name.text);
    if (named.empty()) {
      std::vector<std::string> names;
      for (const model::Estimand& estimand : estimands_) names.push_back(estimand.name);
      throw InputError(entry.name.where,
                       fmt::format("this method has no estimand '{}'", entry.name.text),
                       text::suggest(entry.name.text, names));
    }
    const compiler::Value value = compiler.numbers(entry.value);
    if (!has_shape_for(value, estimands_, named)) refuse_shape(entry, value, named.size());
    // An element's own entry overrides its array's entry, whichever is written first.
    assign(value, named, false, estimands_[named[0]].name == entry.name.text);
  }

  void take_by_name(scenario::MethodScope& scope) {
    for (std::size_t first = 0; first < estimands_.size();) {
      const std::string& group = estimands_[first].group;
      std::vector<std::size_t> named;
      for (; first < estimands_.size() && estimands_[first].group == group; ++first) {
        named.push_back(first);
      }
      if (std::ranges::all_of(named, [&](std::size_t i) { return bool(truths[i].value); }))
        continue;
      const std::optional<compiler::Value> value = scope.scenario_value({group});
      if (value && !value->text && has_shape_for(*value, estimands_, named))
        assign(*value, named, true, false);
    }
  }

  void derive_the_rest() {
    std::map<std::uint32_t, Node> of_parameters;
    for (std::size_t i = 0; i < estimands_.size(); ++i) {
      if (estimands_[i].is_parameter && truths[i].value) {
        of_parameters[estimands_[i].value->index] = truths[i].value;
      }
    }
    const auto at_truth = [&](Node node) {
      const auto found = of_parameters.find(node->index);
      return node->kind == graph::Kind::parameter && found != of_parameters.end() ? found->second
                                                                                  : Node();
    };
    for (std::size_t i = 0; i < estimands_.size(); ++i) {
      const Node value = estimands_[i].value;
      if (truths[i].value || !value || !value->has_parameters() || value->reads_rows) continue;
      const Node truth = graph::substitute({&value, 1}, at_truth)[0];
      if (!truth->has_parameters()) truths[i].value = truth;
    }
  }

  std::vector<Truth> truths;

 private:
  void assign(const compiler::Value& value, const std::vector<std::size_t>& named, bool is_by_name,
              bool overrides) {
    for (std::size_t k = 0; k < named.size(); ++k) {
      if (truths[named[k]].value && !overrides) continue;
      const std::size_t row = value.extent() == per_row ? estimands_[named[k]].row : 0;
      truths[named[k]] = {value.node(k), row, is_by_name};
    }
  }

  const std::vector<model::Estimand>& estimands_;
};

}  // namespace

std::vector<std::size_t> estimands_named(const std::vector<model::Estimand>& estimands,
                                         const std::string& name) {
  std::vector<std::size_t> named;
  for (std::size_t i = 0; i < estimands.size(); ++i) {
    if (estimands[i].name == name || estimands[i].group == name) named.push_back(i);
  }
  return named;
}

std::vector<Truth> find_truths(const experiment::MethodEntry& method,
                               const std::vector<model::Estimand>& estimands,
                               compiler::Compiler& compiler, scenario::MethodScope& scope) {
  TruthFinder finder(estimands);
  if (!method.has_truths) return finder.truths;
  for (const experiment::Definition& entry : method.truth) finder.take_entry(entry, compiler);
  finder.take_by_name(scope);
  finder.derive_the_rest();
  return finder.truths;
}

std::vector<double> null_values(const std::vector<experiment::Definition>& entries,
                                const std::vector<model::Estimand>& estimands,
                                compiler::Compiler& compiler) {
  std::vector<double> values(estimands.size());
  for (const experiment::Definition& entry : entries) {
    const std::vector<std::size_t> named = estimands_named(estimands, entry.name.text);
    if (named.empty()) continue;
    const compiler::Value value = compiler.numbers(entry.value);
    if (!has_shape_for(value, estimands, named)) refuse_shape(entry, value, named.size());
    for (std::size_t k = 0; k < named.size(); ++k) values[named[k]] = value.node(k)->number;
  }
  return values;
}

}  // namespace thetahat::truth
