#pragma once

#include <gmock/gmock.h>

#include <cmath>
#include <string>
#include <vector>

#include "base/errors/input_error.hpp"
#include "base/text/text.hpp"
#include "input/data/read_table.hpp"
#include "support/scratch_folder.hpp"

namespace thetahat::testing {

inline data::Table read(const std::string& bytes, const data::WantedColumns& wanted = {{"x"}},
                        const data::FileFormat& format = {}) {
  static const ScratchFolder folder;
  std::filesystem::remove(folder.path() / "a.csv");  // quicker than writing over it
  return read_table(folder.write("a.csv", bytes), {}, format, wanted);
}

inline data::Column column_x(const std::string& bytes, const data::FileFormat& format = {}) {
  return read(bytes, {{"x"}}, format).columns.at(0);
}

inline std::vector<double> values_of_x(const std::string& bytes,
                                       const data::FileFormat& format = {}) {
  const numerics::Buffer values = column_x(bytes, format).values;
  return {values.begin(), values.end()};
}

/// The bytes of a file that another program wrote: see files/make_files.py and files/make_files.R.
inline std::string saved(const std::string& name) {
  return contents(SOURCE_DIR "/tests/input/data/files/" + name);
}

/// Each cell's level or shortest number, or "NA".
inline std::vector<std::string> cells_of(const std::string& bytes, const std::string& name,
                                         const data::FileFormat& format = {}) {
  const data::Column column = read(bytes, {{name}}, format).columns.at(0);
  std::vector<std::string> cells;
  for (const double value : column.values) {
    cells.push_back(std::isnan(value) ? "NA"
                    : column.is_text  ? column.levels.at(static_cast<std::size_t>(value))
                                      : text::shortest(value));
  }
  return cells;
}

/// The error's message, or nothing if the column can be read.
inline std::string refusal(const std::string& bytes, const data::FileFormat& format = {},
                           const std::string& column = "x") {
  try {
    read(bytes, {{column}}, format);
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

/// What reading the column x writes on standard error. A warning is given only once in a program.
inline std::string warnings(const std::string& bytes, const data::FileFormat& format = {}) {
  ::testing::internal::CaptureStderr();
  const std::string error = refusal(bytes, format);
  return ::testing::internal::GetCapturedStderr() + error;
}

/// `place` is "line:column".
inline auto says(const std::string& place, const std::string& words) {
  return ::testing::AllOf(::testing::HasSubstr("a.csv:" + place + ":"),
                          ::testing::HasSubstr(words));
}

}  // namespace thetahat::testing
