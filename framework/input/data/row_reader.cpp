// A cell is a view of the text, which costs no copy and keeps its place for messages. One with
// quotes or line ends inside its quotes goes through libcsv in its strict mode: read leniently, a
// quote left open would swallow the rows down to the next quote without a word.
#include "input/data/row_reader.hpp"

#include <csv.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <new>

#include "input/data/table.hpp"

namespace thetahat::data {
namespace {

std::shared_ptr<csv_parser> strict_parser() {
  std::shared_ptr<csv_parser> parser(new csv_parser, [](csv_parser* done) {
    csv_free(done);
    delete done;
  });
  csv_init(parser.get(), CSV_STRICT);
  csv_set_blk_size(parser.get(), 1 << 16);  // the step by which its buffer grows
  return parser;
}

/// Reads [-]digits[.digits] at `next`, and moves it on. Up to 15 digits are a whole number that a
/// double holds, as is the power of ten, so their quotient is correctly rounded (Clinger 1990).
/// A longer whole number is not read, as it may be a label.
inline Numeral take_decimal(const char*& next) {
  static constexpr std::array powers{1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                     1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  static constexpr std::array signs{1.0, -1.0};  // A branch on the sign could not be predicted.
  const std::size_t sign = *next == '-' ? 1 : 0;
  next += sign;
  const char* const start = next;
  if (*next < '0' || *next > '9') return {};
  std::uint64_t whole = 0;
  const auto take_digits = [&] {
    const char* const from = next;
    for (unsigned digit = 0; (digit = static_cast<unsigned char>(*next) - '0') < 10; ++next)
      whole = 10 * whole + digit;
    return static_cast<std::size_t>(next - from);
  };
  const std::size_t before = take_digits();
  const bool has_point = *next == '.';
  const std::size_t after = has_point ? (++next, take_digits()) : 0;
  if (before + after >= powers.size()) {
    Numeral numeral{.form = Numeral::Form::point};
    const bool is_read = has_point && std::from_chars(start, next, numeral.value).ec == std::errc();
    numeral.value *= signs[sign];
    return is_read ? numeral : Numeral();
  }
  const double digits = signs[sign] * static_cast<double>(static_cast<std::int64_t>(whole));
  if (!has_point) return {.form = Numeral::Form::whole, .value = digits};
  return {.form = Numeral::Form::point, .value = digits / powers[after]};
}

/// libcsv's callback. The view lasts until the parser is given more.
void keep_cell(void* bytes, std::size_t size, void* cell) {
  static_cast<std::optional<std::string_view>*>(cell)->emplace(static_cast<char*>(bytes), size);
}

}  // namespace

InputError unclosed_quote_error(const Location& quote) {
  return {quote, "this quote is not closed at the end of its cell",
          "end the cell with a quote, and write any quote inside it twice, as \"\""};
}

RowReader::RowReader(std::string_view text, char separator, LineStart start,
                     std::span<const std::size_t> left_out)
    : text_(text),
      separator_(separator),
      position_(start),
      left_out_(std::ranges::lower_bound(left_out, start.offset), left_out.end()) {}

/// Cells are written over those of the row before, which is quicker than making them anew. Those
/// past the limit all take one place, which is dropped when the row ends.
inline DataCell& RowReader::add_cell(std::string_view text, std::size_t offset,
                                     std::size_t length) {
  const std::size_t place = std::min(row_.width++, most_columns);
  if (place == row_.cells.size()) [[unlikely]]
    row_.cells.resize(place + 1);
  DataCell& cell = row_.cells[place];
  cell.text = text;
  cell.offset = offset;
  cell.length = length;
  cell.plain.form = Numeral::Form::none;
  return cell;
}

const Row* RowReader::next() {
  while (position_.offset < text_.size()) {
    if (!left_out_.empty() && left_out_.front() == position_.offset) {
      left_out_ = left_out_.subspan(1);
      pass_line();
    } else if (const Row* row = read_row()) {
      return row;
    }
  }
  return nullptr;
}

void RowReader::pass_line() {
  position_ = {text_.find('\n', position_.offset) + 1, position_.number + 1};
}

const Row* RowReader::read_row() {
  row_.start = position_;
  row_.width = 0;
  if (!unquoted_.empty()) unquoted_.clear();
  const char* const text = text_.data();
  const char separator = separator_;
  // What is passed as part of a number is in its cell, unless a sign or a point separates cells.
  const bool passes_no_separator = separator != '.' && separator != '-';
  bool has_number = false;
  std::size_t end = position_.offset;
  for (std::size_t at = end;; at = end + 1) {
    if (text[at] == ' ' || text[at] == '\t') at = skip_spaces(at);
    const char* stop = text + at;
    const Numeral plain = take_decimal(stop);
    if (plain.form != Numeral::Form::none && (*stop == separator || *stop == '\n')) {
      end = stop - text;
      DataCell& cell = add_cell({text + at, end - at}, at, end - at);
      cell.plain.form = plain.form;
      cell.plain.value = plain.value;
      has_number = true;
    } else if (text[at] == '"') {
      const std::optional<std::size_t> closed = read_quoted_cell(at);
      if (!closed) row_.unclosed_quote = at;
      end = closed.value_or(text_.size() - 1);
    } else {
      end = read_plain_cell(at, passes_no_separator ? stop - text : at);
    }
    if (text[end] == '\n') break;
  }
  if (row_.cells.size() != row_.width) row_.cells.resize(std::min(row_.width, most_columns));
  position_ = {end + 1, position_.number + 1};
  return has_number || row_.unclosed_quote || !row_is_blank() ? &row_ : nullptr;
}

bool RowReader::row_is_blank() const {
  const std::string_view nothing_but = separator_ == no_separator ? ",;|\t " : "";
  return std::ranges::all_of(row_.cells, [&](const DataCell& cell) {
    return cell.text.find_first_not_of(nothing_but) == std::string_view::npos;
  });
}

std::size_t RowReader::skip_spaces(std::size_t at) const {
  while (text_[at] == ' ' || (text_[at] == '\t' && separator_ != '\t')) ++at;
  return at;
}

/// The offset of the next separator or line end.
std::size_t RowReader::end_of_cell(std::size_t at) const {
  const char also = separator_ == ' ' ? '\t' : separator_;
  while (text_[at] != separator_ && text_[at] != '\n' && text_[at] != also) ++at;
  return at;
}

/// It does not end before `passed`.
inline std::size_t RowReader::read_plain_cell(std::size_t start, std::size_t passed) {
  const std::size_t end = end_of_cell(passed);
  // Spaces at the end of a line do not separate anything.
  if (separator_ == ' ' && end == start) return end;
  std::string_view text(&text_[start], end - start);
  if (text.empty() || !is_visible_ascii(text.front()) || !is_visible_ascii(text.back()))
    text = trim(text);
  add_cell(text, text.data() - text_.data(), text.size());
  return end;
}

/// The cell can end only at the first separator or line end after a quote, so libcsv is given the
/// text up to each such place in turn, until it reports the cell.
std::optional<std::size_t> RowReader::read_quoted_cell(std::size_t start) {
  std::size_t close = start + 1;
  while (text_[close] != '"' && text_[close] != '\n' && text_[close] != '\r') ++close;
  if (text_[close] == '"' && (text_[close + 1] == separator_ || text_[close + 1] == '\n')) {
    add_cell(trim(text_.substr(start + 1, close - start - 1)), start, close + 1 - start);
    return close + 1;
  }
  if (!parser_) parser_ = strict_parser();
  std::optional<std::string_view> cell;
  std::size_t end = start;
  for (std::size_t from = start; !cell; from = end + 1) {
    const std::size_t quote = text_.find('"', std::max(from, start + 1));
    if (quote == std::string_view::npos) return std::nullopt;
    end = end_of_cell(quote);
    csv_set_delim(parser_.get(), text_[end]);
    const std::size_t size = end + 1 - from;
    if (csv_parse(parser_.get(), &text_[from], size, keep_cell, nullptr, &cell) == size) continue;
    if (csv_error(parser_.get()) != CSV_EPARSE) throw std::bad_alloc();
    return std::nullopt;
  }
  position_.number += std::ranges::count(*cell, '\n');
  std::string& text = unquoted_.emplace_back(row_.width < most_columns ? *cell : "");
  std::ranges::replace(text, '\r', '\n');
  add_cell(trim(text), start, end - start);
  return end;
}

}  // namespace thetahat::data
