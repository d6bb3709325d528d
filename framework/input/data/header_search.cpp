#include "input/data/header_search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_set>

#include "base/errors/input_error.hpp"

namespace thetahat::data {
namespace {

/// Lines this near the top are tried in full; later ones only if a quick test passes.
constexpr std::size_t top_lines = 1000;
constexpr std::size_t top_bytes = 1 << 20;
/// Between a header and its first row.
constexpr std::size_t most_comment_lines = 100;

bool is_punctuation(char separator) {
  return std::ispunct(static_cast<unsigned char>(separator)) != 0;
}

/// Whether a line is set out as a table's would be. One that is a single cell, or words between
/// spaces, could as well be a title.
bool is_tabular(const Header& header) {
  const auto has_text = [](const Name& name) { return !name.text.empty(); };
  return header.separator != ' ' &&
         std::any_of(header.names.begin() + 1, header.names.end(), has_text);
}

/// What the row under a line says about whether that line is a header.
struct Support {
  bool fits = false;        ///< it has as many cells
  bool has_number = false;  ///< it fits, with a number in a required column
};

class HeaderSearch {
 public:
  HeaderSearch(std::shared_ptr<const errors::SourceFile> file, const FileFormat& format,
               const WantedColumns& wanted)
      : file_(std::move(file)),
        text_(file_->text),
        separators_(format.separator ? std::string{*format.separator} : ",;|\t \n"),
        optional_(wanted.optional.begin(), wanted.optional.end()) {
    for (const std::string& name : wanted.required) required_.insert(fold(name));
    for (std::size_t left = format.skip.value_or(0); left > 0 && !at_end(first_); --left) {
      first_ = after(first_);
    }
  }

  std::optional<Header> run() const {
    if (required_.empty()) return likeliest();
    const std::optional<Header> named = first_to_name_all();
    if (!named) {
      refuse_names_in_open_quote();
      return likeliest();
    }
    Header header = past_titles(past_comments(*named));
    const bool is_last_line = trial_reader(text_, header.body, header.separator).next() == nullptr;
    if (header.separator != ' ' || is_last_line ||
        support_for(header, first_row_under(header)).fits)
      return header;
    // Only a word of a title, or of a longer name, has matched, unless the table is ragged.
    std::optional<Header> other = likeliest();
    return other && other->separator != ' ' ? other : header;
  }

 private:
  bool at_end(LineStart line) const { return line.offset >= text_.size(); }
  bool is_near_top(LineStart line) const {
    return line.number - first_.number < top_lines && line.offset - first_.offset < top_bytes;
  }
  LineStart after(LineStart line) const {
    return {text_.find('\n', line.offset) + 1, line.number + 1};
  }
  std::string_view text_of(LineStart line) const {
    return text_.substr(line.offset, after(line).offset - line.offset);
  }

  bool is_behind_hash(LineStart line) const { return trim(text_of(line)).starts_with('#'); }

  /// Each way to read the line as a header, in the order of `separators_`.
  std::vector<Header> readings_of(LineStart line) const {
    std::vector<Header> readings;
    if (trim(text_of(line)).empty()) return readings;
    for (const char separator : separators_) {
      std::optional<Header> header = header_at(file_, line, separator);
      if (header && is_behind_hash(line)) header = with_or_without_hash(std::move(*header));
      if (header && (header->width > 1 || separator == separators_.back()))
        readings.push_back(std::move(*header));
    }
    return readings;
  }

  /// NumPy's savetxt writes "# " before the header. The '#' stays if it is a column's name or part
  /// of one that is in use.
  Header with_or_without_hash(Header with) const {
    const std::size_t hash = text_.find('#', with.start.offset);
    std::optional<Header> without = header_at(file_, {hash + 1, with.start.number}, with.separator);
    if (!without || without->names[0].text.empty() ||
        count_required(*without) < count_required(with) ||
        (without->width != with.width && support_for(with, first_row_under(with)).fits)) {
      return with;
    }
    without->start = with.start;
    return std::move(*without);
  }

  /// The first line that is neither blank nor behind a '#'; if there is none within a few, the
  /// next.
  LineStart first_row_under(const Header& header) const {
    for (LineStart line = header.body;
         !at_end(line) && line.number - header.body.number < most_comment_lines;
         line = after(line)) {
      if (!is_behind_hash(line) && !trim(text_of(line)).empty()) return line;
    }
    return header.body;
  }

  /// A comment may mention the columns. It gives way to a header that follows the comments, or to
  /// the last of them that is a header for the first row.
  Header past_comments(Header header) const {
    if (!is_behind_hash(header.start)) return header;
    const LineStart first_row = first_row_under(header);
    for (LineStart line = header.body; line.offset <= first_row.offset && !at_end(line);
         line = after(line)) {
      std::optional<Header> later = naming_all(line);
      if (later && (!is_behind_hash(line) || support_for(*later, first_row).fits))
        header = std::move(*later);
    }
    return header;
  }

  std::size_t count_required(const Header& header) const {
    std::unordered_set<std::string> found;
    for (const Name& name : header.names) {
      std::string folded = fold(name.text);
      if (required_.contains(folded)) found.insert(std::move(folded));
    }
    return found.size();
  }

  /// Tabs and spaces also pad cells, so they separate only where no punctuation does.
  std::optional<Header> naming_all(LineStart line) const {
    std::vector<Header> readings = readings_of(line);
    std::erase_if(readings,
                  [&](const Header& way) { return count_required(way) < required_.size(); });
    if (readings.empty()) return std::nullopt;
    if (readings.size() == 1 || !is_punctuation(readings[1].separator)) return readings[0];
    throw InputError({file_, line.offset, text_of(line).size() - 1},
                     fmt::format("this header could be split at '{}' or at '{}'",
                                 readings[0].separator, readings[1].separator),
                     "set data.separator to the one that is meant");
  }

  bool mentions_all(LineStart line) const {
    const std::string folded = fold(text_of(line));
    return std::ranges::all_of(required_,
                               [&](const std::string& name) { return has_word(folded, name); });
  }

  std::optional<Header> first_to_name_all() const {
    for (LineStart line = first_; !at_end(line); line = after(line)) {
      if (!is_near_top(line) && !mentions_all(line)) continue;
      if (std::optional<Header> header = naming_all(line)) return header;
    }
    return std::nullopt;
  }

  /// A line with all the names and an odd number of quotes was surely meant as the header.
  void refuse_names_in_open_quote() const {
    for (LineStart line = first_; !at_end(line) && is_near_top(line); line = after(line)) {
      if (std::ranges::count(text_of(line), '"') % 2 == 1 && mentions_all(line)) {
        throw unclosed_quote_error({file_, line.offset + text_of(line).rfind('"'), 1});
      }
    }
  }

  Support support_for(const Header& header, LineStart line) const {
    RowReader reader = trial_reader(text_, line, header.separator);
    const Row* row = reader.next();
    if (row == nullptr || row->unclosed_quote || row->width != header.width) return {};
    Support support{.fits = true};
    for (std::size_t i = 0; i < row->cells.size(); ++i) {
      support.has_number |=
          is_numeral(row->cells[i].text) && required_.contains(fold(header.names[i].text));
    }
    if (header.separator == no_separator && !is_numeral(row->cells[0].text)) {
      const bool has_spaces = header.names[0].text.find(' ') != std::string::npos;
      support.fits = row->cells[0].text.find_first_of(has_spaces ? ",;|\t " : ",;|\t") ==
                     std::string_view::npos;
    }
    return support;
  }

  /// A title may mention the columns, as "Height of trees" does. It gives way to a header below
  /// it, unless data come first: they must never be passed over.
  Header past_titles(Header header) const {
    bool has_rows = false;
    for (LineStart line = header.body; !at_end(line) && is_near_top(line); line = after(line)) {
      if (is_tabular(header)) break;
      std::optional<Header> later = naming_all(line);
      if (later && (is_tabular(*later) || (!has_rows && later->width != header.width))) {
        header = std::move(*later);
        has_rows = false;
        continue;
      }
      if (trim(text_of(line)).empty() || is_behind_hash(line)) continue;
      const Support support = support_for(header, line);
      if (support.has_number) break;
      has_rows |= support.fits;
    }
    return header;
  }

  /// Greater for a likelier header: the signs are in order of their weight.
  auto likelihood_of(const Header& header) const {
    const bool fits = support_for(header, first_row_under(header)).fits;
    const bool all_words =
        std::ranges::none_of(header.names, [](const Name& name) { return is_numeral(name.text); });
    const auto optional = std::ranges::count_if(
        header.names, [&](const Name& name) { return optional_.contains(name.text); });
    const std::size_t required = fits || is_tabular(header) ? count_required(header) : 0;
    return std::tuple(required, fits && all_words, optional, fits, !is_behind_hash(header.start),
                      is_tabular(header), header.separator == ' ' && has_number_below(header));
  }

  bool has_number_below(const Header& header) const {
    RowReader reader = trial_reader(text_, header.body, header.separator);
    const Row* row = reader.next();
    return row != nullptr && std::ranges::any_of(row->cells, is_numeral, &DataCell::text);
  }

  std::optional<Header> likeliest() const {
    std::optional<Header> best;
    decltype(likelihood_of(*best)) greatest;
    for (LineStart line = first_; !at_end(line) && is_near_top(line); line = after(line)) {
      for (Header& reading : readings_of(line)) {
        const auto likelihood = likelihood_of(reading);
        if (best && likelihood <= greatest) continue;
        best = std::move(reading);
        greatest = likelihood;
      }
    }
    return best;
  }

  std::shared_ptr<const errors::SourceFile> file_;
  std::string_view text_;
  std::string separators_;                    ///< to try
  std::unordered_set<std::string> required_;  ///< folded
  std::unordered_set<std::string> optional_;
  LineStart first_;
};

}  // namespace

Header find_header(const std::shared_ptr<const errors::SourceFile>& file, const FileFormat& format,
                   const WantedColumns& wanted) {
  if (std::optional<Header> header = HeaderSearch(file, format, wanted).run()) return *header;
  throw InputError(fmt::format("the data file '{}' has no header and no rows", file->name),
                   format.skip ? "check data.skip, the number of lines above the header"
                               : "give it a line of column names, then a line for each row");
}

}  // namespace thetahat::data
