// What the targets for data files share: any file is refused with an InputError, or gives a sound
// table.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors/input_error.hpp"
#include "input/data/read_table.hpp"
#include "target.hpp"

namespace thetahat::testing {

/// The path of a file in memory that now holds `bytes`.
inline std::string file_holding(std::string_view bytes) {
  static const int file = memfd_create("table", 0);
  require(
      ftruncate(file, 0) == 0 && pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes),
      "the file is written");
  return "/proc/self/fd/" + std::to_string(file);
}

inline std::optional<data::Table> read(std::string_view bytes, const data::FileFormat& format,
                                       const data::WantedColumns& wanted) {
  try {
    return read_table(file_holding(bytes), {}, format, wanted);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

template <class Items>
bool is_increasing(const Items& items) {
  return std::ranges::adjacent_find(items, std::greater_equal()) == items.end();
}

inline void check_levels(const data::Column& column) {
  require(std::set(column.levels.begin(), column.levels.end()).size() == column.levels.size(),
          "levels are distinct");
  std::vector<bool> is_used(column.levels.size());
  for (const double value : column.values) {
    if (std::isnan(value)) continue;
    require(value >= 0 && value < std::ssize(is_used) && value == std::floor(value),
            "text is a place among the levels");
    is_used[static_cast<std::size_t>(value)] = true;
  }
  require(std::ranges::count(is_used, false) == 0, "every level is in the data");
}

inline void check(const data::Table& table, const data::WantedColumns& wanted) {
  const bool has_required = std::ranges::all_of(wanted.required, [&](const std::string& name) {
    return std::ranges::count(table.columns, name, &data::Column::name) == 1;
  });
  require(has_required == (table.rows > 0), "there are rows just if the columns are found");
  require(!table.header.empty(), "there is a header");
  require(table.lines.empty() || table.lines.size() == table.rows,
          "every row has a line, or none has");
  require(is_increasing(table.lines) && (table.lines.empty() || table.lines.front() > 1),
          "lines increase from under the header");
  for (const data::Column& column : table.columns) {
    require(column.values.size() == table.rows, "every column has every row");
    require(column.is_text || column.levels.empty(), "only text has levels");
    if (column.is_text) check_levels(column);
  }
}

}  // namespace thetahat::testing
