// The keys of a [[method]]. Each is listed once, in the table in method_keys.cpp. Reading a method,
// the check for unknown keys, the result key and the choice of columns to load all go by the table.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "input/experiment/experiment.hpp"

namespace thetahat::experiment {

/// A key's value as a list of texts, which is the same however the value is spaced or spelt, and
/// whether or not a default is written out.
using CanonicalText = std::vector<std::string>;

/// A key whose meaning depends on the plugins or the scenario. The plan has the key's resolved
/// form, and plan::result_key hashes that form.
enum class Resolved {
  estimator,    ///< the plugin, the values of all its options, and any script that it runs
  optimizer,    ///< the plugin, which may be the estimator's default, and all its options
  tuning,       ///< the folds, the loss, and each candidate's values and options
  values_read,  ///< the scenario's values that the method in fact reads
  stages,       ///< the keys of the methods that it reads, or imputes from
};

/// Marks a key that labels results and changes none.
struct OnlyLabels {};

/// How a key enters the result key. There is no default, so every entry of the table must say.
struct ResultKeyPart {
  using Writer = CanonicalText (*)(const MethodEntry&);

  constexpr ResultKeyPart(CanonicalText (&write)(const MethodEntry&)) : form(&write) {}
  constexpr ResultKeyPart(Resolved resolved) : form(resolved) {}
  constexpr ResultKeyPart(OnlyLabels only_labels) : form(only_labels) {}

  std::variant<Writer, Resolved, OnlyLabels> form;
};

/// The code of a method that may read a column, grouped by the names that are in scope there. The
/// pointers are into a MethodEntry.
struct MethodCode {
  std::vector<Name> parameters;  ///< in scope everywhere but in `truths`
  std::vector<Name> tuned;       ///< likewise, the names that `tune` defines

  std::vector<const language::Expression*> row_choices;   ///< see none of the method's own names
  std::vector<const language::Expression*> shapes;        ///< of parameters; before any statement
  std::vector<const language::Statements*> statements;    ///< each sees the earlier definitions
  std::vector<const language::Expression*> expressions;   ///< see all the statements' definitions
  std::vector<const ComponentChoice*> estimators;         ///< whose options may name columns
  std::vector<const DeriveEntry*> derived;                ///< also see one another
  std::vector<const language::Expression*> restrictions;  ///< see those too
  std::vector<const language::Expression*> truths;        ///< see none of the method's own names
};

/// The functions are references, so that an entry that omits one does not compile.
struct MethodKey {
  std::string_view name;
  /// Stores the key's value in the method. Throws an InputError.
  void (&read)(const Setting& value, MethodEntry& method);
  ResultKeyPart in_result_key;
  /// Adds the code that the key holds.
  void (&list_code)(const MethodEntry& method, MethodCode& code);
};

/// In the order in which the keys are read, and in which messages list them.
std::span<const MethodKey> method_keys();
std::vector<std::string> method_key_names();

MethodCode code_of(const MethodEntry& method);

}  // namespace thetahat::experiment
