#include "input/experiment/method_links.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/errors/input_error.hpp"
#include "base/text/text.hpp"
#include "input/experiment/method_keys.hpp"

namespace thetahat::experiment {
namespace {

struct Mentions {
  std::set<std::string> names;
  bool has_errors = false;  ///< a call of se, lower, upper or p_value

  void add(const language::Expression& code) {
    if (code.kind == language::Expression::Kind::name) names.insert(code.text);
    has_errors = has_errors || (code.kind == language::Expression::Kind::call &&
                                (code.text == "se" || code.text == "lower" ||
                                 code.text == "upper" || code.text == "p_value"));
    for (const language::Expression& operand : code.operands) add(operand);
  }

  void add(const DeriveEntry& entry) {
    add(entry.estimate);
    for (const auto* part : {&entry.se, &entry.lower, &entry.upper, &entry.df, &entry.p_value}) {
      if (*part) add(**part);
    }
  }

  void add(const Setting& option) {
    names.insert(option.text);
    for (const Setting& item : option.children) add(item);
    // Only the plugin knows whether an option is code.
    if (option.kind != Setting::Kind::text) return;
    try {
      add(as_expression(option));
    } catch (const InputError&) {
      return;
    }
  }
};

Mentions mentions_in(const MethodEntry& method) {
  const MethodCode code = code_of(method);
  Mentions mentions;
  for (const language::Statements* statements : code.statements) {
    for (const language::Statement& statement : *statements) {
      mentions.add(statement.value);
      for (const language::Target& target : statement.targets)
        mentions.names.insert(target.name.text);
    }
  }
  for (const auto* list : {&code.row_choices, &code.expressions, &code.restrictions}) {
    for (const language::Expression* expression : *list) mentions.add(*expression);
  }
  for (const DeriveEntry* entry : code.derived) mentions.add(*entry);
  for (const Setting& option : method.estimator.options) mentions.add(option);
  return mentions;
}

void find_place(MethodLink& link, const std::vector<MethodEntry>& methods, std::size_t reader) {
  std::vector<std::string> names;
  names.reserve(methods.size());
  for (const MethodEntry& method : methods) names.push_back(method.name.text);
  link.place = std::ranges::find(names, link.name.text) - names.begin();
  if (link.place == names.size()) {
    throw InputError(link.name.where, fmt::format("there is no method '{}'", link.name.text),
                     text::suggest(link.name.text, names));
  }
  if (link.place >= reader)
    refuse_reading_ahead(link.name.where, methods[reader], methods[link.place]);
}

void mark_stages(Experiment& experiment, std::size_t place) {
  const MethodEntry& reader = experiment.methods[place];
  const Mentions mentions = mentions_in(reader);
  const bool refits = reader.is_refitted || is_bootstrap(reader.interval) ||
                      (experiment.predicts_by(reader) && experiment.predict.value().folds > 0);
  for (MethodEntry& stage : std::span(experiment.methods).first(place)) {
    const auto is_its_result = [&](const std::string& name) { return is_result_of(stage, name); };
    if (std::ranges::none_of(mentions.names, is_its_result)) continue;
    stage.is_read = true;
    stage.is_refitted = stage.is_refitted || refits;
    stage.has_errors_read =
        stage.has_errors_read || (refits && (mentions.has_errors || !stage.tests.empty()));
  }
  for (const TestEntry& test : reader.tests) {
    if (!test.restrictions && reader.is_refitted)
      experiment.methods[test.against.place].is_refitted = true;
  }
}

}  // namespace

void refuse_reading_ahead(const Location& use, const MethodEntry& reader, const MethodEntry& read) {
  if (&reader == &read) {
    throw InputError(
        use, fmt::format("the method '{}' cannot read its own results", read.name.text),
        "a method can read only earlier ones; its own parameters go by their plain names");
  }
  throw InputError(
      use, fmt::format("the method '{}' comes after '{}'", read.name.text, reader.name.text),
      "a method can read only earlier ones, so change their order");
}

void link_methods(Experiment& experiment) {
  std::vector<MethodEntry>& methods = experiment.methods;
  for (std::size_t place = methods.size(); place-- > 0;) {
    MethodEntry& method = methods[place];
    for (TestEntry& test : method.tests) {
      if (!test.restrictions) find_place(test.against, methods, place);
    }
    if (method.impute) {
      for (MethodLink& link : method.impute->from) find_place(link, methods, place);
    }
    if (place > 0) mark_stages(experiment, place);
    if (method.is_hidden && method.tune) {
      throw InputError(method.where, "a hidden method predicts nothing, so it cannot be tuned",
                       "remove 'hidden' or 'tune'");
    }
  }
  if (std::ranges::all_of(methods, &MethodEntry::is_hidden))
    throw InputError(methods.back().where, "every method is hidden", "remove 'hidden' from one");
}

}  // namespace thetahat::experiment
