#include "report/tables/csv_file.hpp"

#include <fmt/compile.h>

#include <array>
#include <cerrno>
#include <cmath>
#include <system_error>
#include <utility>

#include "base/text/text.hpp"
#include "report/number_text.hpp"

namespace thetahat::report {
namespace {

bool could_be_formula(std::string_view text) {
  constexpr std::string_view openings = "=+-@\t\r";
  return !text.empty() && openings.find(text.front()) != std::string_view::npos &&
         !read_number(text);
}

template <typename Number>
void append_number(std::string& bytes, Number number) {
  std::array<char, 32> digits;
  bytes.append(digits.data(),
               fmt::format_to(digits.data(), FMT_COMPILE("{}"), number) - digits.data());
}

}  // namespace

CsvCells& CsvCells::text(std::string_view text) {
  const bool quoted = text.find_first_of(",\"\r\n") != std::string_view::npos;
  if (quoted) bytes_ += '"';
  if (could_be_formula(text)) bytes_ += '\'';
  for (const char byte : text) {
    if (byte == '"') bytes_ += '"';
    bytes_ += byte;
  }
  bytes_ += quoted ? "\"," : ",";
  return *this;
}

CsvCells& CsvCells::number(double number) {
  if (!std::isnan(number)) append_number(bytes_, number);
  bytes_ += ',';
  return *this;
}

CsvCells& CsvCells::count(std::uint64_t count) {
  append_number(bytes_, count);
  bytes_ += ',';
  return *this;
}

CsvCells& CsvCells::cells(const CsvCells& others) {
  bytes_ += others.bytes_;
  return *this;
}

CsvFile::CsvFile(std::filesystem::path file)
    : file_(std::move(file)), stream_(file_, std::ios::binary) {
  check();
}

void CsvFile::write(const CsvCells& row) {
  stream_.write(row.bytes_.data(), std::ssize(row.bytes_) - 1).put('\n');
  check();
}

void CsvFile::finish() {
  stream_.close();
  check();
}

void CsvFile::check() const {
  if (stream_) return;
  const std::error_code cause(errno, std::generic_category());
  throw std::system_error(cause, "cannot write " + text::printable(file_.string()));
}

}  // namespace thetahat::report
