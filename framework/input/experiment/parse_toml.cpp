// The one file that sees toml++, whose tables lose their order and whose copies lose their places.
#include "input/experiment/parse_toml.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <string_view>
#include <vector>

#include "base/errors/input_error.hpp"
#include "base/text/text.hpp"
#include "base/text/unicode.hpp"
#include "input/data/file_text.hpp"
#include "input/experiment/toml_text.hpp"

namespace thetahat::experiment {
namespace {

using Kind = Setting::Kind;

constexpr std::size_t longest_item_key = 200;

/// Turns toml++'s lines and columns, which count characters from 1, into offsets of bytes.
class Places {
 public:
  explicit Places(std::shared_ptr<const errors::SourceFile> file) : file_(std::move(file)) {
    const std::string_view text = file_->text;
    for (std::size_t at = 0; at < text.size(); ++at) {
      if (!text::continues_character(text[at])) character_offsets_.push_back(at);
      if (text[at] == '\n') characters_before_line_.push_back(character_offsets_.size());
    }
    character_offsets_.push_back(text.size());
  }

  Location of(const toml::source_region& region) const {
    const std::size_t begin = offset_of(region.begin);
    return {file_, begin, std::max(begin, offset_of(region.end)) - begin};
  }

 private:
  std::size_t offset_of(const toml::source_position& position) const {
    if (!position) return 0;
    const std::size_t line = std::min<std::size_t>(position.line, characters_before_line_.size());
    const std::size_t character = characters_before_line_[line - 1] + position.column - 1;
    return character_offsets_[std::min(character, character_offsets_.size() - 1)];
  }

  std::shared_ptr<const errors::SourceFile> file_;
  std::vector<std::size_t> character_offsets_;
  std::vector<std::size_t> characters_before_line_{0};
};

Setting convert(const toml::node& node, const Name& key, const Places& places) {
  Setting setting{.kind = Kind::date, .key = key, .where = places.of(node.source())};
  if (const auto* table = node.as_table()) {
    setting.kind = Kind::table;
    for (const auto& [name, value] : *table) {
      const Name entry_key{text::nfc(name.str()), places.of(name.source())};
      setting.children.push_back(convert(value, entry_key, places));
    }
    std::ranges::sort(setting.children, {},
                      [](const Setting& entry) { return entry.key.where.offset; });
    // To toml++, two forms of an accent make two keys.
    std::vector<Name> keys;
    for (const Setting& entry : setting.children) keys.push_back(entry.key);
    refuse_repeats(keys, "key");
  } else if (const auto* list = node.as_array()) {
    setting.kind = Kind::list;
    // Every item gets a copy of the key, for messages, so a very long one is cut short.
    const Name item_key{key.text.substr(0, longest_item_key), key.where};
    for (const toml::node& item : *list) {
      setting.children.push_back(convert(item, item_key, places));
      setting.children.back().is_item = true;
    }
  } else if (const auto* text = node.as_string()) {
    setting.kind = Kind::text;
    setting.text = text->get();
  } else if (const auto* integer = node.as_integer()) {
    setting.kind = Kind::integer;
    setting.integer = integer->get();
    setting.number = static_cast<double>(integer->get());
  } else if (const auto* real = node.as_floating_point()) {
    setting.kind = Kind::real;
    setting.number = real->get();
  } else if (const auto* boolean = node.as_boolean()) {
    setting.kind = Kind::boolean;
    setting.number = boolean->get() ? 1 : 0;
  }
  return setting;
}

/// For what an editor, a word processor or another language leaves at the start of `rest`.
std::string advise_on_character(std::string_view rest) {
  const auto starts_with_any = [&](std::initializer_list<std::string_view> signs) {
    return std::ranges::any_of(signs, [&](auto sign) { return rest.starts_with(sign); });
  };
  if (starts_with_any({"“", "”", "„", "‘", "’"})) return R"(write straight quotes, as in "text")";
  if (starts_with_any({"\u00a0", "\u202f", "\u3000"})) return "replace this space with a plain one";
  if (starts_with_any({"−", "–"})) return "write a plain hyphen, -";
  if (starts_with_any({"True", "TRUE", "False", "FALSE"}))
    return "write true or false in lower case";
  return "";
}

std::string advise_on_syntax(std::string_view description) {
  const auto mentions = [&](std::string_view words) {
    return description.find(words) != std::string_view::npos;
  };
  if (mentions("redefine")) return "give each key once, and start each method with [[method]]";
  if (mentions("after '\\r'")) return "save the file with LF or CRLF line ends";
  if (mentions("escape sequence") || mentions("hex digit"))
    return "write \\\\ for a backslash, or / in a path";
  if (mentions("parsing string") || mentions("literal string")) {
    return R"(close the quotes on the same line, or use """ around several lines)";
  }
  if (mentions("inline table")) return "write { a = 1, b = 2 } on one line, with no last comma";
  if (mentions("table header")) return "start a table with a line like [data] or [[method]]";
  return R"(write key = value, with text and code in "quotes", lists in [ ], and 0.5 for .5)";
}

InputError syntax_error(const toml::parse_error& error, const Places& places) {
  std::string_view description = error.description();
  const Location where = places.of(error.source());
  std::string advice = advise_on_character(std::string_view(where.file->text).substr(where.offset));
  if (advice.empty()) advice = advise_on_syntax(description);
  constexpr std::string_view preamble = "Error while ";
  if (description.starts_with(preamble)) description.remove_prefix(description.find(": ") + 2);
  return {where, "this is not valid TOML: " + std::string(description), advice};
}

}  // namespace

std::shared_ptr<const errors::SourceFile> toml_source(std::string name, std::string bytes) {
  data::DecodedText decoded = data::decode_utf8(std::move(bytes));
  auto file = std::make_shared<const errors::SourceFile>(
      errors::SourceFile{std::move(name), std::move(decoded.text)});
  // No text has a zero byte, but UTF-16 has many.
  const std::size_t bad_byte =
      decoded.complete ? file->text.find('\0') : file->text.rfind("\uFFFD");
  if (bad_byte == std::string::npos) return file;
  throw InputError({file, bad_byte, 1}, "this is not UTF-8 text",
                   "save the experiment in the UTF-8 encoding");
}

Setting parse_toml(const std::shared_ptr<const errors::SourceFile>& file) {
  check_toml_nesting(file);
  const Places places(file);
  try {
    return convert(toml::parse(file->text), {}, places);
  } catch (const toml::parse_error& error) {
    throw syntax_error(error, places);
  }
}

}  // namespace thetahat::experiment
