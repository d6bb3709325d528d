#include "input/experiment/overrides.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "base/errors/input_error.hpp"
#include "base/text/text.hpp"
#include "base/text/unicode.hpp"
#include "input/experiment/parse_toml.hpp"
#include "input/experiment/toml_text.hpp"

namespace thetahat::experiment {
namespace {

using Kind = Setting::Kind;
using Source = std::shared_ptr<const errors::SourceFile>;

[[noreturn]] void refuse_form(const Source& argument) {
  throw InputError(
      {argument, 0, argument->text.size()}, "--set takes one KEY=VALUE",
      "for example --set replications=100, or --set 'method.\"my fit\".interval=wald'");
}

/// The parts of the dotted key, which toml++ reads when it is given with a stand-in value.
std::vector<Name> read_key(const Source& argument, std::size_t equals) {
  const std::string key = argument->text.substr(0, equals);
  if (key.find('\n') != std::string::npos) refuse_form(argument);
  Setting document;
  try {
    document = parse_toml(toml_source(argument->name, key + "=0"));
  } catch (const InputError&) {
    refuse_form(argument);
  }
  std::vector<Name> parts;
  for (const Setting* table = &document; !table->children.empty(); table = &table->children[0]) {
    parts.push_back(table->children[0].key);
    parts.back().where.file = argument;
  }
  return parts;
}

Setting read_toml_value(const Source& argument, std::size_t key_parts) {
  const Setting document = parse_toml(argument);
  const Setting* value = &document;
  for (std::size_t part = 0; part < key_parts; ++part) {
    if (value->children.size() != 1) refuse_form(argument);
    value = &value->children.front();
  }
  return *value;
}

/// The shell strips quotes, so what is not TOML, and does not start like it, is taken as text.
Setting read_value(const Source& argument, std::size_t equals, std::size_t key_parts) {
  const std::string& text = argument->text;
  const std::size_t start = text.find_first_not_of(' ', equals + 1);
  if (start == std::string::npos) refuse_form(argument);
  try {
    Setting value = read_toml_value(argument, key_parts);
    if (value.kind != Kind::date) return value;
  } catch (const InputError&) {
    if (text.find_first_of("\"'[{", start) == start) throw;
  }
  return {.kind = Kind::text,
          .where = {argument, start, text.size() - start},
          .text = text.substr(start)};
}

bool is_list_of_tables(const Setting& setting) {
  return setting.kind == Kind::list && !setting.children.empty() &&
         setting.children.front().kind == Kind::table;
}

Setting& pick_item(Setting& list, const Name& wanted) {
  std::vector<std::string> names;
  for (Setting& item : list.children) {
    const Setting* name = item.find("name");
    if (name == nullptr || name->kind != Kind::text) continue;
    if (text::nfc(name->text) == wanted.text) return item;
    names.push_back(name->text);
  }
  for (std::size_t i = 0; i < list.children.size(); ++i) {
    if (wanted.text == std::to_string(i + 1)) return list.children[i];
  }
  throw InputError(
      wanted.where, fmt::format("no [[{}]] is called '{}'", list.key.text, wanted.text),
      fmt::format("pick one by its name or its number, 1 to {}{}{}", list.children.size(),
                  names.empty() ? "" : "; ", text::suggest(wanted.text, names)));
}

/// The child that `part` names; a table gets an empty one if it has none.
Setting& step_into(Setting& parent, const Name& part) {
  if (is_list_of_tables(parent)) return pick_item(parent, part);
  if (parent.kind != Kind::table) {
    throw InputError(
        part.where,
        fmt::format("'{}' is not a table, so it has no '{}'", parent.key.text, part.text),
        fmt::format("set '{}' as a whole", parent.key.text));
  }
  for (Setting& entry : parent.children) {
    if (entry.key.text == part.text) return entry;
  }
  return parent.children.emplace_back(Setting{.key = part, .where = part.where});
}

}  // namespace

void apply_override(Setting& document, const std::string& argument) {
  const Source source = toml_source("--set", argument);
  const std::size_t equals = find_equals_sign(source->text);
  if (equals == std::string::npos) refuse_form(source);
  check_toml_nesting(source);
  const std::vector<Name> parts = read_key(source, equals);
  Setting value = read_value(source, equals, parts.size());

  Setting* place = &document;
  for (const Name& part : parts) place = &step_into(*place, part);
  value.is_item = place->is_item;
  value.key = place->is_item ? place->key : parts.back();
  *place = std::move(value);
}

}  // namespace thetahat::experiment
