#include "input/data/column_selection.hpp"

#include <fmt/core.h>

#include <optional>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "base/errors/input_error.hpp"
#include "base/errors/log.hpp"
#include "base/text/text.hpp"
#include "base/text/unicode.hpp"

namespace thetahat::data {
namespace {

/// Finds a name's place in the header.
class ColumnIndex {
 public:
  explicit ColumnIndex(const Header& header) : names_(header.names) {
    for (std::size_t i = 0; i < names_.size(); ++i) alike_[fold(names_[i].text)].push_back(i);
  }

  std::optional<std::size_t> exactly(const std::string& name) const {
    std::vector<std::size_t> places = places_like(name);
    const std::string composed = text::nfc(name);
    std::erase_if(places, [&](std::size_t place) { return names_[place].text != composed; });
    if (places.empty()) return std::nullopt;
    if (places.size() == 1) return places[0];
    throw InputError(names_[places[1]].where,
                     fmt::format("the header has {} twice, as columns {} and {}", quote(name),
                                 places[0] + 1, places[1] + 1),
                     "rename one of them");
  }

  std::optional<std::size_t> in_any_case(const std::string& name) const {
    if (const std::optional<std::size_t> place = exactly(name)) return place;
    const std::vector<std::size_t> places = places_like(name);
    if (places.empty()) return std::nullopt;
    const Name& first = names_[places.front()];
    const Name& last = names_[places.back()];
    if (places.size() == 1 || first.text == last.text) return exactly(first.text);
    throw InputError(last.where,
                     fmt::format("{} could mean the column {} or the column {}", quote(name),
                                 quote(first.text), quote(last.text)),
                     "spell it in the experiment exactly as the header does");
  }

  /// For a name with another meaning, which only an exact match takes away.
  std::optional<std::size_t> exactly_or_warn(const std::string& name) const {
    const std::optional<std::size_t> place = exactly(name);
    if (const std::vector<std::size_t> near = places_like(name); !place && !near.empty()) {
      const Name& column = names_[near.front()];
      errors::log_warning(text::printable(fmt::format(
          "{}: {} does not mean the column {}, as it has a meaning of its own; for the column, "
          "spell it as the header does",
          column.where.file->name, quote(name), quote(column.text))));
    }
    return place;
  }

 private:
  std::vector<std::size_t> places_like(const std::string& name) const {
    const auto found = alike_.find(fold(name));
    return found == alike_.end() ? std::vector<std::size_t>{} : found->second;
  }

  const std::vector<Name>& names_;
  std::unordered_map<std::string, std::vector<std::size_t>> alike_;
};

}  // namespace

Selection select_columns(const Header& header, const WantedColumns& wanted) {
  const ColumnIndex index(header);
  Selection selection;
  std::unordered_set<std::string_view> taken;
  const auto select = [&](const std::string& name, std::optional<std::size_t> place) {
    if (place && taken.insert(name).second) {
      selection.names.push_back(name);
      selection.places.push_back(*place);
    }
    return place.has_value();
  };
  for (const std::string& name : wanted.required) {
    if (!select(name, index.in_any_case(name))) selection.has_all_required = false;
  }
  for (const std::string& name : wanted.optional) select(name, index.exactly_or_warn(name));
  for (const Name& name : header.names) {
    if (wanted.all && !name.text.empty()) select(name.text, index.exactly(name.text));
  }
  return selection;
}

std::vector<bool> listed_as_text(const Header& header, const FileFormat& format,
                                 const Location& named_at) {
  const ColumnIndex index(header);
  std::vector<bool> listed(header.names.size());
  for (const std::string& name : format.text) {
    const std::optional<std::size_t> place = index.in_any_case(name);
    if (!place) {
      throw InputError(
          named_at,
          fmt::format("data.text lists {}, which is not a column of this file", quote(name)),
          text::suggest(name, header.texts()));
    }
    listed[*place] = true;
  }
  return listed;
}

}  // namespace thetahat::data
