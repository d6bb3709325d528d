#include "study/scenario/factor_checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_map>

#include "input/data/cell_tally.hpp"

namespace thetahat::scenario {

void refuse_two_spellings(const data::Column& column, const Name& file,
                          const std::function<data::Table()>& read_as_text) {
  std::unordered_map<std::uint64_t, std::size_t> first_rows;  // by the bits of the value
  for (std::size_t row = 0; row < column.spellings.size(); ++row) {
    if (std::isnan(column.values[row])) continue;
    const auto bits = std::bit_cast<std::uint64_t>(column.values[row] + 0.0);  // -0 is 0
    const std::size_t first = first_rows.try_emplace(bits, row).first->second;
    if (column.spellings[first] == column.spellings[row]) continue;

    const data::Table table = read_as_text();
    const data::Column& text = *std::ranges::find(table.columns, column.name, &data::Column::name);
    const auto cell = [&](std::size_t at) {
      return fmt::format("{} on {}",
                         data::quote(text.levels.at(static_cast<std::size_t>(text.values.at(at)))),
                         table.describe_row(at));
    };
    throw InputError(file.where,
                     fmt::format("the column {} is used as a factor, but has two spellings of one "
                                 "number: {} and {} of '{}'",
                                 data::quote(column.name), cell(first), cell(row), file.text),
                     "list it in data.text if they are different levels; else spell them alike");
  }
}

void refuse_numbers_with_signs(const data::Column& column) {
  if (!column.number_with_sign) return;
  throw data::cell_error(
      *column.number_with_sign, column.name,
      "is a number with a percent or currency sign, so it would be taken for a level",
      "save the column as plain numbers, or list it in data.text if it is a factor");
}

}  // namespace thetahat::scenario
