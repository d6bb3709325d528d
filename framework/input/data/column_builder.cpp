#include "input/data/column_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "base/text/unicode.hpp"
#include "input/data/formats/stored_cells.hpp"
#include "input/data/formats/value_labels.hpp"

namespace thetahat::data {
namespace {

constexpr double missing_value = std::numeric_limits<double>::quiet_NaN();
/// The first few levels are enough to tell a column of percentages or of money.
constexpr std::size_t levels_tried_for_signs = 100;

/// Above 2^53, a double no longer tells neighbouring whole numbers apart.
bool loses_digits(const DataCell& cell, Numeral numeral) {
  return std::abs(numeral.value) >= 0x1p53 &&
         cell.text.find_first_not_of("+-0123456789") == std::string_view::npos;
}

}  // namespace

ColumnBuilder::ColumnBuilder(std::string name, std::size_t place, const Context& context)
    : column_{.name = std::move(name)},
      context_(context),
      variable_(context.table.variables.empty() ? nullptr : &context.table.variables[place]),
      listed_as_text_(context.table.listed_as_text[place]),
      reads_numerals_(!listed_as_text_),
      marks_(context.table.file, context.format.decimal) {
  // Codes with labels are read as numbers even if they are to be text, for the sake of their order.
  if (variable_ != nullptr)
    reads_numerals_ =
        !variable_->is_string && (!listed_as_text_ || !variable_->number_labels.empty());
  column_.values.reserve(context.expected_rows);
  column_.spellings.reserve(context.expected_rows);
}

void ColumnBuilder::add_with_care(const DataCell& cell) {
  column_.spellings.push_back(0);
  const bool is_stored = context_.table.has_stored_cells() && !cell.is_quoted();
  if (context_.table.has_stored_cells() && cell.text.empty())
    return column_.values.push_back(missing_value);
  if (is_stored && !cell.plain.has_value() && !is_numeral(cell.text)) {
    if (cell.text == stored_missing || context_.missing.has_word(cell.text))
      return column_.values.push_back(missing_value);
    throw stored_failure({std::string(cell.text), context_.table.locate(cell)}, column_.name);
  }
  const Numeral numeral = !reads_numerals_         ? Numeral{}
                          : cell.plain.has_value() ? cell.plain
                                                   : read_numeral(cell.text);
  if (numeral.form == Numeral::Form::none) return add_word(cell);
  const bool is_missing = numeral.has_value() ? context_.missing.has_number(numeral.value)
                                              : context_.missing.has_word(cell.text);
  if (is_missing) return column_.values.push_back(missing_value);
  add_number(cell, numeral, is_stored);
}

void ColumnBuilder::add_number(const DataCell& cell, Numeral numeral, bool is_stored) {
  const auto& file = context_.table.file;
  numbers_.add(cell, file);
  if (numeral.form == Numeral::Form::too_large) too_large_.add(cell, file);
  if (!is_stored) {
    if (loses_digits(cell, numeral)) too_long_.add(cell, file);
    marks_.add(cell, numeral, column_.values.size());
  }
  column_.spellings.back() = spelling_of(cell.text);
  column_.values.push_back(numeral.value);
  takes_wholes_as_read_ = !context_.missing.has_numbers();
  takes_points_as_read_ = takes_wholes_as_read_ && marks_.has_decimal_point();
}

void ColumnBuilder::add_word(const DataCell& cell) {
  const std::size_t known_words = distinct_words_.size();
  if (std::isnan(column_.values.emplace_back(number_of_word(cell.text)))) return;
  words_.add(cell, context_.table.file);
  if (distinct_words_.size() > known_words && known_words < levels_tried_for_signs &&
      is_percentage_or_money(cell.text)) {
    with_sign_.add(cell, context_.table.file);
  }
}

double ColumnBuilder::number_of_word(std::string_view word) {
  if (const auto known = word_numbers_.find(word); known != word_numbers_.end())
    return known->second;
  const auto [entry, is_new] = word_numbers_.emplace(text::nfc(word), missing_value);
  const double& number = entry->second;
  if (is_new && !context_.missing.has_word(word)) {
    entry->second = static_cast<double>(distinct_words_.size());
    distinct_words_.emplace_back(entry->first);
  }
  if (entry->first != word) word_numbers_.emplace(word, number);
  return number;
}

/// With both words and numbers the column will be refused, so then its values do not matter.
void ColumnBuilder::append(ColumnBuilder&& later) {
  marks_.append(later.marks_, column_.values.size());
  if (distinct_words_.empty()) with_sign_ = later.with_sign_;
  std::vector<double> renumbered;
  for (const std::string_view word : later.distinct_words_)
    renumbered.push_back(number_of_word(word));
  if (later.words_.count > 0 && later.numbers_.count == 0) later.recode(renumbered);
  const numerics::Buffer values = std::move(later.column_.values);
  column_.values.insert(column_.values.end(), values.begin(), values.end());
  const std::vector<std::uint8_t>& spellings = later.column_.spellings;
  column_.spellings.insert(column_.spellings.end(), spellings.begin(), spellings.end());
  using Self = ColumnBuilder;
  for (const auto tally : {&Self::words_, &Self::numbers_, &Self::too_large_, &Self::too_long_})
    (this->*tally).append(later.*tally);
}

Column ColumnBuilder::finish() && {
  check_words_and_numbers();
  if (reads_numerals_ && words_.count == 0) {
    finish_numbers();
  } else if (listed_as_text_ ||
             !(recode_as_flags("true", "false") || recode_as_flags("yes", "no"))) {
    recode_as_levels();
  }
  if (!reads_numerals_ || words_.count > 0) column_.spellings = std::vector<std::uint8_t>();
  if (variable_ == nullptr) return std::move(column_);
  apply_value_labels(column_, *variable_, listed_as_text_, context_.format);
  const auto is_broken = [](const std::string& level) { return level.ends_with("\uFFFD"); };
  const auto broken = std::ranges::find_if(column_.levels, is_broken);
  if (variable_->has_broken_label && broken != column_.levels.end()) {
    throw InputError(fmt::format("{}: the label {} in the column {} is not in the file's encoding, "
                                 "or ends in the middle of a character",
                                 context_.table.file->name, quote(*broken), quote(column_.name)),
                     "set data.encoding to the encoding that it was saved in, or mend the label");
  }
  return std::move(column_);
}

/// Where there are both, the rarer kind is the likelier mistake.
void ColumnBuilder::check_words_and_numbers() const {
  const std::string as_text = "list the column in data.text to read it all as text";
  if (words_.count > 0 && numbers_.count > 0 && fold(words_.first.text) == fold(column_.name)) {
    throw cell_error(words_.first, column_.name, "is not a number, but the column's name again",
                     "remove the repeated header, or if the table starts here, set data.skip to "
                     "the number of lines above it");
  }
  if (words_.count > numbers_.count && numbers_.count > 0) {
    throw cell_error(
        numbers_.first, column_.name,
        fmt::format("is a number, but {} is not", quote(words_.first.text)),
        "correct the cells, list those that mean no value in data.missing, or " + as_text);
  }
  if (words_.count > 0 && numbers_.count > 0) {
    throw cell_error(words_.first, column_.name, "is not a number, though other cells are",
                     "correct it, list it in data.missing if it means no value, or " + as_text);
  }
  if (too_large_.count > 0) {
    throw cell_error(too_large_.first, column_.name, "is too large a number",
                     "correct it, or " + as_text);
  }
}

void ColumnBuilder::finish_numbers() {
  marks_.check(column_.name, column_.values, context_.surroundings);
  if (marks_.apply_thousands(column_.values)) {
    std::ranges::replace_if(
        column_.values, [&](double value) { return context_.missing.has_number(value); },
        missing_value);
  }
  if (too_long_.count == 0) return;
  warn_of_column(*context_.table.file, column_.name,
                 fmt::format("has numbers such as {} that are too long to hold exactly; if they "
                             "are labels, list it in data.text",
                             quote(too_long_.first.text)));
}

/// Returns false, and changes nothing, if there is any other word.
bool ColumnBuilder::recode_as_flags(std::string_view yes, std::string_view no) {
  std::vector<double> flags;
  for (const std::string_view word : distinct_words_) {
    const std::string lower = text::lower_case(word);
    if (lower != yes && lower != no) return false;
    flags.push_back(lower == yes ? 1 : 0);
  }
  recode(flags);
  return true;
}

void ColumnBuilder::recode_as_levels() {
  column_.is_text = true;
  std::vector<std::pair<std::string_view, std::size_t>> sorted;
  for (const std::string_view word : distinct_words_) sorted.emplace_back(word, sorted.size());
  std::ranges::sort(sorted);
  std::vector<double> places(sorted.size());
  column_.levels.reserve(sorted.size());
  for (const auto& [word, number] : sorted) {
    places[number] = static_cast<double>(column_.levels.size());
    column_.levels.emplace_back(word);
  }
  recode(places);
  if (!listed_as_text_ && 2 * with_sign_.count > std::min(sorted.size(), levels_tried_for_signs))
    column_.number_with_sign = with_sign_.first;
  warn_of_lookalikes();
}

void ColumnBuilder::recode(const std::vector<double>& value_of_word) {
  for (double& value : column_.values) {
    if (!std::isnan(value)) value = value_of_word[static_cast<std::size_t>(value)];
  }
}

void ColumnBuilder::warn_of_lookalikes() const {
  using Spelling = std::pair<std::string, std::string_view>;  // folded, and as written
  std::vector<Spelling> spellings;
  spellings.reserve(column_.levels.size());
  for (const std::string_view level : column_.levels)
    spellings.emplace_back(
        text::fold_appearance(level.substr(0, level.size() - (level.ends_with('.') ? 1 : 0))),
        level);
  if (!std::ranges::is_sorted(spellings)) std::ranges::sort(spellings);
  std::vector<std::string> pairs;
  for (std::size_t i = 1; i < spellings.size(); ++i) {
    if (spellings[i].first != spellings[i - 1].first) continue;
    pairs.push_back(quote(spellings[i - 1].second) + " / " + quote(spellings[i].second));
  }
  if (!pairs.empty()) {
    warn_of_column(*context_.table.file, column_.name,
                   "has levels that differ only in case, in width or by a final point, which are "
                   "kept apart: " +
                       text::list_of(pairs));
  }
  if (std::ranges::count(spellings, text::fold_appearance(column_.name), &Spelling::first) > 0) {
    warn_of_column(
        *context_.table.file, column_.name,
        "has its own name as a level; if that is a second header, remove it or set data.skip");
  }
}

}  // namespace thetahat::data
