#include "input/experiment/setting.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <unordered_set>

#include "base/errors/input_error.hpp"
#include "base/text/text.hpp"
#include "base/text/unicode.hpp"
#include "input/experiment/toml_text.hpp"
#include "input/language/parser.hpp"

namespace thetahat::experiment {
namespace {

using Kind = Setting::Kind;

std::string subject(const Setting& setting) {
  return fmt::format("{}'{}'", setting.is_item ? "an item of " : "", setting.key.text);
}

std::string describe(const Setting& setting) {
  switch (setting.kind) {
    case Kind::boolean: return setting.number != 0 ? "true" : "false";
    case Kind::integer: return std::to_string(setting.integer);
    case Kind::real: return text::shortest(setting.number);
    case Kind::text: return "text";
    case Kind::date: return "a date or time";
    case Kind::list: return "a list";
    default: return "a table";
  }
}

std::optional<std::int64_t> whole_number(const Setting& setting) {
  if (setting.kind == Kind::integer) return setting.integer;
  const bool whole = setting.kind == Kind::real && std::abs(setting.number) < 0x1p63 &&
                     setting.number == std::floor(setting.number);
  return whole ? std::optional(static_cast<std::int64_t>(setting.number)) : std::nullopt;
}

std::string advise_on_number(const Setting& setting) {
  return setting.kind == Kind::text ? "write it in digits, without quotes" : "";
}

/// In TOML, a key that follows a [table] line belongs to that table, which often surprises.
std::string advise_on_key(const std::string& key, const std::vector<std::string>& known) {
  const bool belongs_on_top = key == "title" || key == "seed" || key == "level" ||
                              key == "replications" || key == "timeout";
  const std::string advice = text::suggest(key, known);
  return belongs_on_top
             ? fmt::format("move the experiment's '{}' above the first [table]; here, {}", key,
                           advice)
             : advice;
}

}  // namespace

const Setting* Setting::find(std::string_view name) const {
  const auto found =
      std::ranges::find_if(children, [&](const Setting& child) { return child.key.text == name; });
  return kind == Kind::table && found != children.end() ? &*found : nullptr;
}

void refuse(const Setting& setting, const std::string& expected, const std::string& advice) {
  throw InputError(
      setting.where,
      fmt::format("{} must be {}, not {}", subject(setting), expected, describe(setting)), advice);
}

const std::vector<Setting>& entries_of(const Setting& table) {
  if (table.kind != Kind::table) refuse(table, "a table", "a table is like { name = value }");
  return table.children;
}

const std::vector<Setting>& items_of(const Setting& list) {
  if (list.kind != Kind::list) refuse(list, "a list", "use [ ], even around a single item");
  return list.children;
}

const std::vector<Setting>& some_items_of(const Setting& list) {
  if (items_of(list).empty()) {
    throw InputError(list.where, subject(list) + " is an empty list", "give it at least one item");
  }
  return list.children;
}

const Setting& required_entry(const Setting& table, std::string_view name) {
  if (const Setting* entry = table.find(name)) return *entry;
  throw InputError(table.where, fmt::format("{} has no '{}'", subject(table), name),
                   fmt::format("add {} = ...", name));
}

void check_keys(const Setting& table, const std::vector<std::string>& known) {
  for (const Setting& entry : entries_of(table)) {
    if (std::ranges::find(known, entry.key.text) != known.end()) continue;
    const std::string place = table.key.text.empty() ? "" : fmt::format(" in '{}'", table.key.text);
    throw InputError(entry.key.where, fmt::format("unknown key '{}'{}", entry.key.text, place),
                     advise_on_key(entry.key.text, known));
  }
}

Name as_text(const Setting& setting) {
  if (setting.kind != Kind::text) {
    refuse(setting, "text", setting.children.empty() ? "put it in quotes" : "write one \"string\"");
  }
  return {setting.text, setting.where};
}

Name as_level(const Setting& setting) { return {text::nfc(as_text(setting).text), setting.where}; }

Name as_name(const Setting& setting) {
  return {text::nfc(as_nonempty_text(setting).text), setting.where};
}

Name as_nonempty_text(const Setting& setting) {
  Name name = as_text(setting);
  if (name.text.empty()) {
    throw InputError(name.where, subject(setting) + " is empty", "put a name between the quotes");
  }
  return name;
}

double as_finite_number(const Setting& setting) {
  if (!setting.is_number()) refuse(setting, "a number", advise_on_number(setting));
  if (!std::isfinite(setting.number)) refuse(setting, "a finite number");
  return setting.number;
}

std::uint64_t as_count(const Setting& setting, std::uint64_t least, std::uint64_t most) {
  const std::optional<std::int64_t> whole = whole_number(setting);
  if (setting.is_number() && setting.number > static_cast<double>(most)) {
    refuse(setting, fmt::format("at most {}", most));
  }
  if (!whole) refuse(setting, "a whole number", advise_on_number(setting));
  if (*whole < static_cast<std::int64_t>(least)) refuse(setting, fmt::format("at least {}", least));
  return *whole;
}

language::Expression as_expression(const Setting& setting) {
  if (setting.kind == Kind::text) return language::parse_expression(snippet_of(as_text(setting)));
  if (setting.kind == Kind::list) {
    language::Expression array{.kind = language::Expression::Kind::array, .where = setting.where};
    for (const Setting& item : some_items_of(setting))
      array.operands.push_back(as_expression(item));
    return array;
  }
  if (setting.kind == Kind::table || setting.kind == Kind::date || std::isnan(setting.number)) {
    refuse(setting, "a number, a list or an expression in quotes");
  }
  return {
      .kind = language::Expression::Kind::number, .number = setting.number, .where = setting.where};
}

language::Statements as_statements(const Setting& setting) {
  if (setting.kind != Kind::text) {
    refuse(setting, "text", "write the statements in one string, with ';' or new lines between");
  }
  return language::parse_statements(snippet_of(as_text(setting)));
}

void refuse_repeats(const std::vector<Name>& names, std::string_view noun) {
  std::unordered_set<std::string_view> seen;
  for (const Name& name : names) {
    if (seen.insert(name.text).second) continue;
    throw InputError(name.where, fmt::format("the {} '{}' is given twice", noun, name.text),
                     "change or remove one of the two");
  }
}

}  // namespace thetahat::experiment
