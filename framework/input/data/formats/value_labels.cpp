#include "input/data/formats/value_labels.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "input/data/formats/stored_cells.hpp"
#include "input/data/missing_values.hpp"

namespace thetahat::data {
namespace {

struct LabelledCode {
  std::string code;
  const std::string* label = nullptr;
  double place = 0;  ///< among the levels
};

template <class Code>
const std::string* label_of_code(const std::map<Code, std::string>& labels, const Code& code) {
  const auto found = labels.find(code);
  return found == labels.end() || found->second.empty() ? nullptr : &found->second;
}

/// By the value that the column holds for each. It stops at a code without a label, unless
/// `takes_unlabelled`.
std::map<double, LabelledCode> codes_in(const Column& column, const StoredVariable& variable,
                                        bool takes_unlabelled) {
  std::map<double, LabelledCode> codes;
  for (const double value : column.values) {
    if (std::isnan(value) || codes.contains(value)) continue;
    LabelledCode& entry = codes[value];
    if (column.is_text) {
      entry.code = column.levels[static_cast<std::size_t>(value)];
      entry.label = label_of_code(variable.string_labels, entry.code);
    } else {
      write_stored_number(entry.code, value);
      entry.label = label_of_code(variable.number_labels, value);
    }
    if (entry.label == nullptr && !takes_unlabelled) return {};
  }
  return codes;
}

/// Gives each code its place. Codes that share a label stay apart, as "other (8)" and "other (9)".
std::vector<std::string> levels_for(std::map<double, LabelledCode>& codes) {
  std::map<std::string_view, std::size_t> uses;
  for (const auto& [value, entry] : codes)
    ++uses[entry.label != nullptr ? *entry.label : entry.code];
  std::vector<std::string> levels;
  for (auto& [value, entry] : codes) {
    entry.place = static_cast<double>(levels.size());
    levels.push_back(entry.label == nullptr   ? entry.code
                     : uses[*entry.label] > 1 ? *entry.label + " (" + entry.code + ")"
                                              : *entry.label);
  }
  return levels;
}

void drop_missing_labels(Column& column, const StoredVariable& variable,
                         const MissingValues& missing) {
  std::map<double, LabelledCode> codes = codes_in(column, variable, true);
  std::erase_if(codes, [&](const auto& entry) {
    return entry.second.label == nullptr || !missing.has_word(*entry.second.label);
  });
  std::ranges::replace_if(
      column.values, [&](double value) { return !std::isnan(value) && codes.contains(value); },
      std::numeric_limits<double>::quiet_NaN());
}

}  // namespace

void apply_value_labels(Column& column, const StoredVariable& variable, bool listed_as_text,
                        const FileFormat& format) {
  if (variable.number_labels.empty() && variable.string_labels.empty()) return;
  if (format.missing) drop_missing_labels(column, variable, MissingValues(format));
  std::map<double, LabelledCode> codes = codes_in(column, variable, listed_as_text);
  if (codes.empty()) return;
  column.is_text = column.has_value_labels = true;
  column.levels = levels_for(codes);
  column.spellings.clear();
  column.number_with_sign.reset();
  for (double& value : column.values) {
    if (!std::isnan(value)) value = codes.at(value).place;
  }
}

}  // namespace thetahat::data
