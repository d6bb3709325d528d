#include "input/data/formats/frame_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <map>

#include "base/text/unicode.hpp"
#include "input/data/column_selection.hpp"
#include "input/data/file_text.hpp"

namespace thetahat::data {
namespace {

enum class FrameKind : std::uint32_t { numbers, text, factor };

struct FrameColumn {
  std::string name;
  FrameKind kind;
  std::vector<std::string> levels;
  std::string_view values;
};

class FrameReader {
 public:
  FrameReader(const DataFile& file, std::string_view bytes) : file_(file), rest_(bytes) {}

  std::string_view bytes(std::size_t length) {
    if (length > rest_.size()) throw file_.damaged("it ends within a column");
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(length);
    return taken;
  }

  std::uint32_t count(std::size_t most, const char* of_what) {
    std::uint32_t value = 0;
    std::memcpy(&value, bytes(sizeof value).data(), sizeof value);
    if (value <= most) return value;
    throw file_.error(fmt::format("has {} {}, and the limit is {}", value, of_what, most),
                      "pass only the part that is needed");
  }

  std::string text() {
    DecodedText decoded = decode_utf8(std::string(bytes(rest_.find('\0'))));
    if (!decoded.complete)
      throw file_.error("has text that is not UTF-8", "convert its names and levels to UTF-8");
    bytes(1);
    return text::nfc(decoded.text);
  }

  FrameColumn column(std::size_t rows) {
    FrameColumn column{text(), static_cast<FrameKind>(count(2, "as the kind of a column"))};
    for (std::size_t left = count(most_rows, "levels"); left > 0; --left)
      column.levels.push_back(text());
    column.values = bytes(rows * sizeof(double));
    return column;
  }

 private:
  const DataFile& file_;
  std::string_view rest_;
};

void number_used_levels(const DataFile& file, const FrameColumn& stored, Column& column) {
  std::vector<bool> is_used(stored.levels.size());
  for (const double place : column.values) {
    if (std::isnan(place)) continue;
    if (!(place >= 0 && place < static_cast<double>(is_used.size())))
      throw file.damaged("a row has no level");
    is_used[static_cast<std::size_t>(place)] = true;
  }
  // Two spellings of one letter are one level.
  std::map<std::string, double> places;
  for (std::size_t k = 0; k < is_used.size(); ++k) {
    if (is_used[k] && places.emplace(stored.levels[k], 0).second)
      column.levels.push_back(stored.levels[k]);
  }
  if (stored.kind == FrameKind::text) std::ranges::sort(column.levels);
  for (std::size_t k = 0; k < column.levels.size(); ++k)
    places[column.levels[k]] = static_cast<double>(k);
  std::vector<double> renumbered;
  renumbered.reserve(stored.levels.size());
  for (const std::string& level : stored.levels) renumbered.push_back(places[level]);
  for (double& place : column.values) {
    if (!std::isnan(place)) place = renumbered[static_cast<std::size_t>(place)];
  }
}

Column column_of(const DataFile& file, const FrameColumn& stored, const std::string& name) {
  Column column{.name = name,
                .values = numerics::Buffer(stored.values.size() / sizeof(double)),
                .is_text = stored.kind != FrameKind::numbers,
                .has_value_labels = stored.kind == FrameKind::factor};
  std::memcpy(column.values.data(), stored.values.data(), stored.values.size());
  // R's NA is a NaN of its own.
  std::ranges::replace_if(
      column.values, [](double x) { return std::isnan(x); },
      std::numeric_limits<double>::quiet_NaN());
  if (column.is_text) number_used_levels(file, stored, column);
  return column;
}

/// The names as the lines of a text, at which a message can point.
Header header_of(const std::vector<FrameColumn>& columns) {
  const auto source = std::make_shared<errors::SourceFile>();
  source->name = "the data frame's names";
  Header header{.width = columns.size()};
  for (const FrameColumn& column : columns) {
    header.names.push_back({column.name, {source, source->text.size(), column.name.size()}});
    source->text += column.name;
    source->text += '\n';
  }
  return header;
}

}  // namespace

Table read_frame(const DataFile& file, std::string_view bytes, const WantedColumns& wanted) {
  FrameReader reader(file, bytes.substr(frame_signature.size()));
  const std::size_t rows = reader.count(most_rows, "rows");
  if (rows == 0) throw file.error("has no rows", "pass a data frame with at least one");
  std::vector<FrameColumn> stored(reader.count(most_columns, "columns"));
  for (FrameColumn& column : stored) column = reader.column(rows);

  const Header header = header_of(stored);
  const Selection selection = select_columns(header, wanted);
  Table table{.rows = selection.has_all_required ? rows : 0, .header = header.texts()};
  for (std::size_t i = 0; i < selection.names.size(); ++i) {
    const std::string& name = selection.names[i];
    table.columns.push_back(table.rows == 0 ? Column{.name = name}
                                            : column_of(file, stored[selection.places[i]], name));
  }
  return table;
}

}  // namespace thetahat::data
