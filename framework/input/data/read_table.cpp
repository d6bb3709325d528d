#include "input/data/read_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <span>
#include <string_view>

#include "base/errors/input_error.hpp"
#include "base/os/tasks.hpp"
#include "input/data/column_builder.hpp"
#include "input/data/column_selection.hpp"
#include "input/data/comment_lines.hpp"
#include "input/data/data_text.hpp"
#include "input/data/file_text.hpp"
#include "input/data/formats/frame_file.hpp"
#include "input/data/formats/gzip.hpp"
#include "input/data/formats/pipes.hpp"
#include "input/data/formats/sheet_choice.hpp"
#include "input/data/formats/statistical_file.hpp"
#include "input/data/header_search.hpp"
#include "input/data/summary_rows/summary_rows.hpp"
#include "input/data/summary_rows/summary_screen.hpp"
#include "input/data/table_body.hpp"

namespace thetahat::data {
namespace {

std::string load_bytes(const DataFile& file) {
  std::error_code absent;
  std::string bytes = std::filesystem::is_fifo(file.name, absent)
                          ? read_pipe(file)
                          : read_bytes(file.name, "data file", file.named_at);
  if (is_gzip(bytes)) return gunzip(file, bytes);
  return bytes;
}

TableText table_text(const DataFile& file, FileKind kind, std::string bytes,
                     const FileFormat& format, const WantedColumns& wanted) {
  if (kind == FileKind::workbook) return choose_sheet(file, bytes, format, wanted);
  if (kind != FileKind::text) return read_statistical_file(file, kind, bytes, format);
  const auto source = delimited_text(file, std::move(bytes), format);
  return {kind, source, find_header(source, format, wanted)};
}

void check_width(const Header& header) {
  if (header.width <= most_columns) return;
  throw InputError(
      header.names.back().where,
      fmt::format("the file has {} columns, and the limit is {}", header.width, most_columns),
      "save a copy with only the columns that are needed");
}

/// Searches the table at most once, and only if a column asks.
class DecimalCommaSearch {
 public:
  explicit DecimalCommaSearch(const TableText& table) : rows_(table.rows(table.body())) {}

  std::optional<std::string> operator()() {
    while (!found_) {
      const Row* row = rows_.next();
      if (row == nullptr) break;
      const auto cell = std::ranges::find_if(row->cells, has_decimal_comma, &DataCell::text);
      if (cell != row->cells.end()) found_ = cell->text;
    }
    return found_;
  }

 private:
  static bool has_decimal_comma(std::string_view text) {
    return text.find(',') != std::string_view::npos &&
           read_numeral(text).form == Numeral::Form::comma && !mark_could_group(text);
  }

  RowReader rows_;
  std::optional<std::string> found_;
};

/// The selected cells of some rows.
struct Gathered {
  std::vector<ColumnBuilder> builders;
  decltype(Table::lines) lines;
  std::vector<LineStart> landmarks;  ///< the start of one row in `rows_between_landmarks`
};

struct Gatherer {
  Gathered operator()(Stretch stretch) const {
    Gathered rows;
    rows.builders.reserve(selection.names.size());
    for (std::size_t i = 0; i < selection.names.size(); ++i)
      rows.builders.emplace_back(selection.names[i], selection.places[i], context);
    rows.lines.reserve(context.expected_rows);
    for_each_row(context.table, context.format, stretch, [&](const Row& row) {
      if (rows.lines.size() % rows_between_landmarks == 0) rows.landmarks.push_back(row.start);
      rows.lines.push_back(row.start.number);
      const DataCell* const cells = row.cells.data();
      const std::size_t* place = selection.places.data();
      for (ColumnBuilder& builder : rows.builders) builder.add(cells[*place++]);
    });
    return rows;
  }

  /// A thread for each stretch. They have all ended before any worker is forked.
  Gathered side_by_side(const std::vector<Stretch>& stretches) const {
    std::vector<std::future<Gathered>> others;
    for (const Stretch stretch : std::span(stretches).subspan(1))
      others.push_back(std::async(std::launch::async, *this, stretch));
    Gathered all = (*this)(stretches[0]);
    for (std::future<Gathered>& other : others) {
      Gathered later = other.get();
      all.lines.insert(all.lines.end(), later.lines.begin(), later.lines.end());
      all.landmarks.insert(all.landmarks.end(), later.landmarks.begin(), later.landmarks.end());
      for (std::size_t i = 0; i < all.builders.size(); ++i)
        all.builders[i].append(std::move(later.builders[i]));
    }
    return all;
  }

  /// A stretch cannot tell just what is wrong with a file, so a faulty one is read again as a
  /// whole.
  Gathered all() const {
    const std::vector<Stretch> stretches = cut_body(context.table, os::task_processes());
    try {
      if (stretches.size() > 1) return side_by_side(stretches);
    } catch (const InputError&) {
    }
    return (*this)(context.table.body());
  }

  const Selection& selection;
  const ColumnBuilder::Context& context;
};

void read_rows(Table& table, const TableText& text, const Selection& selection,
               const FileFormat& format) {
  const std::size_t rows_at_most = estimate_rows(text);
  // A file that may be over the limit is counted first, so that refusing it takes no more memory.
  if (rows_at_most > most_rows) for_each_row(text, format, text.body(), [](const Row&) {});
  const ColumnBuilder::Context context{text,
                                       format,
                                       MissingValues(format),
                                       std::min(rows_at_most, most_rows),
                                       {text.header.separator, DecimalCommaSearch(text)}};
  auto [builders, lines, landmarks] = Gatherer{selection, context}.all();
  table.lines = std::move(lines);
  table.rows = table.lines.size();

  // A summary row's label may be what spoils a column of numbers, so a small table is searched
  // first. A large one is searched only if its columns give cause.
  const bool is_large = text.file->text.size() > most_bytes_searched_outright;
  if (!format.keeps_summary_rows && !is_large) refuse_summary_rows(text, format, selection.places);
  for (ColumnBuilder& builder : builders) table.columns.push_back(std::move(builder).finish());
  if (!format.keeps_summary_rows && is_large &&
      may_have_summary_rows(text, format, selection.places, table, landmarks)) {
    refuse_summary_rows(text, format, selection.places);
  }
}

}  // namespace

Table read_table(const std::filesystem::path& file, const Location& named_at,
                 const FileFormat& format, const WantedColumns& wanted) {
  const DataFile data_file{file.string(), named_at};
  std::string bytes = load_bytes(data_file);
  const FileKind kind = kind_of(data_file, bytes);
  refuse_idle_keys(data_file, kind, format.keys);
  if (kind == FileKind::frame) return read_frame(data_file, bytes, wanted);
  TableText text = table_text(data_file, kind, std::move(bytes), format, wanted);
  check_width(text.header);
  const Selection selection = select_columns(text.header, wanted);
  Table table{.is_sheet = text.kind == FileKind::workbook, .header = text.header.texts()};
  if (!selection.has_all_required) {
    for (const std::string& name : selection.names) table.columns.push_back({.name = name});
    return table;
  }
  const bool has_lines = text.kind == FileKind::text || table.is_sheet;
  text.listed_as_text = listed_as_text(text.header, format, named_at);
  if (has_lines) text.comments = find_comment_lines(text, format);
  if (text.header.has_row_names) check_row_names(text);
  read_rows(table, text, selection, format);
  if (!has_lines) table.lines.clear();
  return table;
}

}  // namespace thetahat::data
