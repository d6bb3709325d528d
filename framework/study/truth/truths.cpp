#include "study/truth/truths.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <set>

#include "base/errors/input_error.hpp"
#include "base/text/text.hpp"
#include "modelling/compiler/labels.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::truth {
namespace {

/// For each of some estimands, the element of a value that it takes, if any.
using Places = std::vector<std::optional<std::size_t>>;

/// The shape of a matrix of coefficients whose rows have no labels, with those of the `named`
/// estimands' rows if there are as many. So its rows go by place, and its columns by label.
compiler::Shape with_row_labels(compiler::Shape shape,
                                const std::vector<model::Estimand>& estimands,
                                const std::vector<std::size_t>& named) {
  if (shape.size() != 2 || shape[0].levels) return shape;
  for (const std::string& column : shape[1].levels->labels) {
    const std::string end = "," + column + "]";
    std::vector<std::string> rows;
    for (const std::size_t i : named) {
      const std::string& name = estimands[i].name;
      const std::size_t start = estimands[i].group.size() + 1;
      if (name.ends_with(end)) rows.push_back(name.substr(start, name.size() - end.size() - start));
    }
    if (rows.size() != shape[0].size) continue;
    shape[0].levels = compiler::text_levels(std::move(rows));
    break;
  }
  return shape;
}

/// Empty unless `value` is coefficients that share a label with the `named` estimands.
Places places_by_label(const compiler::Value& value, const std::vector<model::Estimand>& estimands,
                       const std::vector<std::size_t>& named) {
  if (value.is_single() || !value.shape.back().has_coefficients()) return {};
  const model::Estimand& first = estimands[named[0]];
  const std::vector<std::string> labels =
      element_names(first.group, with_row_labels(value.shape, estimands, named));
  Places places;
  for (const std::size_t i : named)
    places.push_back(compiler::find_label(labels, estimands[i].name));
  return std::ranges::count(places, std::optional<std::size_t>()) == std::ssize(places) ? Places()
                                                                                        : places;
}

/// Which elements of `value` the `named` estimands take; empty if it cannot be their truth. A
/// single number serves every element, and a column is matched by row to an estimand that is a
/// column. An array goes by label where it can. With `fills_gaps`, an estimand whose label it lacks
/// takes the element in the same place, if the lengths agree and that one is left over.
Places places_for(const compiler::Value& value, const std::vector<model::Estimand>& estimands,
                  const std::vector<std::size_t>& named, bool fills_gaps) {
  const Node first = estimands[named[0]].value;
  if (value.extent() == per_row && !(value.is_single() && first && first->is_vector())) return {};
  if (value.is_single()) return Places(named.size(), 0);
  Places places = places_by_label(value, estimands, named);
  if (value.nodes.size() != named.size() || (!places.empty() && !fills_gaps)) return places;
  const std::set<std::optional<std::size_t>> taken(places.begin(), places.end());
  places.resize(named.size());
  for (std::size_t k = 0; k < places.size(); ++k) {
    if (!places[k] && !taken.contains(k)) places[k] = k;
  }
  return places;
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
      : truths(estimands.size()), estimands_(estimands) {
    for (std::size_t i = 0; i < truths.size(); ++i)
      truths[i].is_false = estimands[i].is_check || estimands[i].is_test;
  }

  void take_entry(const experiment::Definition& entry, compiler::Compiler& compiler) {
    const std::vector<std::size_t> named = require_named(entry.name);
    if (estimands_[named[0]].is_test)
      throw InputError(entry.name.where,
                       fmt::format("'{}' is a test, which has no truth", entry.name.text),
                       "remove it");
    const compiler::Value value = compiler.numbers(entry.value);
    const Places places = places_for(value, estimands_, named, true);
    if (places.empty()) refuse_shape(entry, value, named.size());
    assign(value, named, places, false, is_element(named, entry.name));
  }

  void take_false(const Name& name) {
    const std::vector<std::size_t> named = require_named(name);
    for (const std::size_t i : named) {
      if (!is_settled(i) || is_element(named, name)) truths[i] = {.is_false = true};
    }
  }

  void take_by_name(scenario::MethodScope& scope) {
    for (std::size_t first = 0; first < estimands_.size();) {
      const std::string& group = estimands_[first].group;
      std::vector<std::size_t> named;
      for (; first < estimands_.size() && estimands_[first].group == group; ++first) {
        named.push_back(first);
      }
      if (std::ranges::all_of(named, [&](std::size_t i) { return is_settled(i); })) continue;
      const std::optional<compiler::Value> value = scope.scenario_value({group});
      if (!value || value->text) continue;
      // An estimator's own labels, such as R's (Intercept), need not be those of `linear`.
      const bool is_declared = !estimands_[named[0]].value;
      assign(*value, named, places_for(*value, estimands_, named, is_declared), true, false);
    }
  }

  /// The data have so many `slots`.
  void derive_the_rest(std::size_t slots) {
    const auto reads_result = [&](Node value) {
      const scenario::Slots read = scenario::slots_in({&value, 1});
      return !read.empty() && *read.rbegin() >= slots;
    };
    std::map<std::uint32_t, Node> of_parameters;
    for (std::size_t i = 0; i < estimands_.size(); ++i) {
      if (estimands_[i].is_parameter && estimands_[i].value->has_parameters() && truths[i].value) {
        of_parameters[estimands_[i].value->index] = truths[i].value;
      }
      if (estimands_[i].stand_in && truths[i].value)
        of_parameters[estimands_[i].stand_in->index] = truths[i].value;
    }
    const auto at_truth = [&](Node node) {
      const auto found = of_parameters.find(node->index);
      return node->kind == graph::Kind::parameter && found != of_parameters.end() ? found->second
                                                                                  : Node();
    };
    for (std::size_t i = 0; i < estimands_.size(); ++i) {
      const Node value = estimands_[i].value;
      if (is_settled(i) || !value || !value->has_parameters() || value->reads_rows ||
          reads_result(value))
        continue;
      const Node truth = graph::substitute({&value, 1}, at_truth)[0];
      if (!truth->has_parameters()) truths[i].value = truth;
    }
  }

  std::vector<Truth> truths;

 private:
  bool is_settled(std::size_t i) const { return truths[i].value || truths[i].is_false; }

  /// An element's own entry overrides its array's entry, whichever is written first.
  bool is_element(const std::vector<std::size_t>& named, const Name& name) const {
    return estimands_[named[0]].name == name.text;
  }

  std::vector<std::size_t> require_named(const Name& name) const {
    std::vector<std::size_t> named = estimands_named(estimands_, name.text);
    if (!named.empty()) return named;
    std::vector<std::string> names;
    for (const model::Estimand& estimand : estimands_) names.push_back(estimand.name);
    throw InputError(name.where, fmt::format("this method has no estimand '{}'", name.text),
                     text::suggest(name.text, names));
  }

  void assign(const compiler::Value& value, const std::vector<std::size_t>& named,
              const Places& places, bool is_by_name, bool overrides) {
    for (std::size_t k = 0; k < places.size(); ++k) {
      const std::optional<std::size_t> place = places[k];
      if (!place || (is_settled(named[k]) && !overrides)) continue;
      const std::size_t row = value.extent() == per_row ? estimands_[named[k]].row : 0;
      truths[named[k]] = {value.node(*place), row, is_by_name, *place};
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

compiler::Shape shape_of(std::span<const model::Estimand> group) {
  if (group[0].name == group[0].group) return {};
  std::vector<std::string> labels;
  for (const model::Estimand& element : group) {
    const std::size_t start = element.group.size() + 1;
    labels.push_back(element.name.substr(start, element.name.size() - start - 1));
  }
  return {compiler::Axis::of(compiler::text_levels(std::move(labels)))};
}

std::vector<Truth> find_truths(const experiment::MethodEntry& method,
                               const std::vector<model::Estimand>& estimands,
                               compiler::Compiler& compiler, scenario::MethodScope& scope) {
  TruthFinder finder(estimands);
  if (!method.has_truths) return finder.truths;
  for (const experiment::Definition& entry : method.truth) finder.take_entry(entry, compiler);
  for (const Name& name : method.without_truth) finder.take_false(name);
  finder.take_by_name(scope);
  finder.derive_the_rest(scope.data().slots().size());
  return finder.truths;
}

std::vector<double> null_values(const std::vector<experiment::Definition>& entries,
                                const std::vector<model::Estimand>& estimands,
                                compiler::Compiler& compiler) {
  for (std::size_t first = 0, end = 0; first < estimands.size() && !entries.empty(); first = end) {
    while (end < estimands.size() && estimands[end].group == estimands[first].group) ++end;
    if (!estimands[first].is_parameter) continue;
    compiler.label_truth(estimands[first].group,
                         shape_of(std::span(estimands).subspan(first, end - first)));
  }
  std::vector<double> values(estimands.size());
  for (const experiment::Definition& entry : entries) {
    const std::vector<std::size_t> named = estimands_named(estimands, entry.name.text);
    if (named.empty()) continue;
    if (estimands[named[0]].is_check) {
      throw InputError(entry.name.where,
                       fmt::format("'{}' is a check, which has no null value", entry.name.text),
                       "remove it: a check's p-value compares the data with their replicates");
    }
    if (estimands[named[0]].is_test) {
      throw InputError(
          entry.name.where, fmt::format("'{}' is a test, which has no null value", entry.name.text),
          R"(give the value to the estimand that it tests, or write it in the test, as "b - 1")");
    }
    const compiler::Value value = compiler.numbers(entry.value);
    const Places places = places_for(value, estimands, named, true);
    if (places.empty()) refuse_shape(entry, value, named.size());
    for (std::size_t k = 0; k < named.size(); ++k) {
      if (const std::optional<std::size_t> place = places[k])
        values[named[k]] = value.node(*place)->number;
    }
  }
  return values;
}

}  // namespace thetahat::truth
