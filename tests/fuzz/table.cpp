// Delimited text. An input's first character picks the wanted columns, its second picks the format,
// and the rest is the file.
#include "base/text/unicode.hpp"
#include "input/data/data_file.hpp"
#include "input/data/formats/gzip.hpp"
#include "sound_table.hpp"

namespace thetahat::testing {
namespace {

// The digits from '0' pick these in order, as each list has 8 entries and '0' is a multiple of 8.

const data::WantedColumns& wanted_columns(char choice) {
  static const std::vector<data::WantedColumns> choices{
      {{"x"}},
      {{"x", "g"}},
      {{"x"}, {"level", "g"}},
      {{"body mass", "été"}},
      {},
      {{}, {"level", "x"}},
      {{"x", "X"}},
      {{"1", "a,b"}},
  };
  return choices[choice & 7];
}

const data::FileFormat& file_format(char choice) {
  static const std::vector<data::FileFormat> choices{
      {},
      {.decimal = ','},
      {.separator = ' ', .decimal = '.'},
      {.separator = ';', .skip = 2},
      {.missing = {{"-9", "none", "1,5"}}},
      {.text = {"x"}},
      {.encoding = "windows-1252"},
      {.encoding = "UTF-16"},
  };
  return choices[choice & 7];
}

bool same_column(const data::Column& a, const data::Column& b) {
  const auto same = [](double u, double v) { return u == v || (std::isnan(u) && std::isnan(v)); };
  return a.levels == b.levels && std::ranges::equal(a.values, b.values, same);
}

std::string with_windows_line_ends(std::string_view bytes) {
  std::string saved;
  for (const char byte : bytes) {
    if (byte == '\n' && !saved.ends_with('\r')) saved += '\r';
    saved += byte;
  }
  return saved;
}

void check_file(std::string_view bytes, const data::FileFormat& format,
                const data::WantedColumns& wanted) {
  const std::optional<data::Table> table = read(bytes, format, wanted);
  if (!table) return;
  check(*table, wanted);
  const bool is_narrow_text = format.encoding != "UTF-16" && !text::byte_order_mark(bytes) &&
                              !data::is_gzip(bytes) &&
                              data::kind_of({}, bytes) == data::FileKind::text;
  if (!is_narrow_text) return;
  require(table->lines.size() == table->rows, "every row has a line");
  for (const data::Column& column : table->columns)
    require(is_increasing(column.levels), "levels are sorted");
  const std::optional<data::Table> again = read(with_windows_line_ends(bytes), format, wanted);
  require(again && again->lines == table->lines &&
              std::ranges::equal(again->columns, table->columns, same_column),
          "line ends make no difference");
}

}  // namespace
}  // namespace thetahat::testing

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  using namespace thetahat::testing;
  if (size < 2) return 0;
  const std::string_view input(reinterpret_cast<const char*>(bytes), size);
  check_file(input.substr(2), file_format(input[1]), wanted_columns(input[0]));
  return 0;
}
