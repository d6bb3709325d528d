// A TOML value that remembers its order and its place, and ways to read one with clear errors.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors/location.hpp"
#include "input/language/syntax.hpp"

namespace thetahat::experiment {

struct Setting {
  enum class Kind { boolean, integer, real, text, date, list, table };

  Kind kind = Kind::table;
  Name key;  ///< an item of a list has the list's key
  bool is_item = false;
  Location where;  ///< of the value

  double number = 0;         ///< of a boolean, an integer or a real
  std::int64_t integer = 0;  ///< exact, which `number` may not be
  std::string text;
  std::vector<Setting> children;  ///< of a list or a table, in the order of the file

  bool is_number() const { return kind == Kind::integer || kind == Kind::real; }

  /// A table's entry, or null.
  const Setting* find(std::string_view name) const;
};

/// "'seed' must be `expected`, not text".
[[noreturn]] void refuse(const Setting& setting, const std::string& expected,
                         const std::string& advice = {});

// Each of the following throws an InputError if the setting is not what is asked for.

const std::vector<Setting>& entries_of(const Setting& table);
const std::vector<Setting>& items_of(const Setting& list);
/// The items of a list that must have some.
const std::vector<Setting>& some_items_of(const Setting& list);
const Setting& required_entry(const Setting& table, std::string_view name);
/// `table` must be a table with none but the `known` keys.
void check_keys(const Setting& table, const std::vector<std::string>& known);

/// As written, which a path or a program's argument must be.
Name as_text(const Setting& setting);
Name as_nonempty_text(const Setting& setting);
/// Text in Unicode's form C, as all that is compared with a data file's must be.
Name as_level(const Setting& setting);
/// Likewise, and not empty.
Name as_name(const Setting& setting);
double as_finite_number(const Setting& setting);
/// A whole number, which may be written as 1e6.
std::uint64_t as_count(const Setting& setting, std::uint64_t least, std::uint64_t most = INT64_MAX);
/// A number, a boolean, code in a string, or a list of these.
language::Expression as_expression(const Setting& setting);
language::Statements as_statements(const Setting& setting);

/// Throws at the first name that repeats an earlier one. `noun` says what they name.
void refuse_repeats(const std::vector<Name>& names, std::string_view noun);

}  // namespace thetahat::experiment
