#include "input/data/formats/statistical_file.hpp"

#include <fmt/core.h>
#include <readstat.h>

#include <cmath>
#include <cstring>
#include <exception>
#include <map>
#include <new>

#include "base/text/unicode.hpp"
#include "input/data/file_text.hpp"
#include "input/data/formats/readstat_source.hpp"
#include "input/data/formats/stored_cells.hpp"
#include "input/data/formats/stored_dates.hpp"

namespace thetahat::data {
namespace {

/// How many bytes of text a byte of a file that is not packed may become, as -100 and its tab do.
constexpr std::size_t most_growth_as_text = 5;
/// From this format, of Stata 14, text is UTF-8. Before, the file does not say.
constexpr int first_unicode_stata = 118;

std::string or_empty(const char* text) { return text == nullptr ? "" : text; }

/// Of the name of a table of value labels, which in a damaged file has no zero after it.
std::size_t longest_stata_label_name(std::int64_t format) {
  constexpr int first_with_long_names = 110;
  return format >= first_unicode_stata ? 129 : format >= first_with_long_names ? 33 : 9;
}

bool is_string(readstat_value_t value) {
  return readstat_value_type_class(value) == READSTAT_TYPE_CLASS_STRING;
}

/// Takes ReadStat's events. It decodes their text itself, as ReadStat would drop a character that
/// is cut short.
class VariableWriter {
 public:
  VariableWriter(const DataFile& file, FileKind kind, std::size_t bytes, const FileFormat& format)
      : file_(file), kind_(kind), file_bytes_(bytes), format_(format), decoder_("UTF-8", {}) {}

  void take_metadata(readstat_metadata_t* metadata) {
    const bool is_unicode =
        kind_ != FileKind::stata || metadata->file_format_version >= first_unicode_stata;
    const char* declared = metadata->file_encoding;
    decoder_ = TextDecoder(format_.encoding.value_or(declared != nullptr ? declared
                                                     : is_unicode        ? "UTF-8"
                                                                         : "windows-1252"),
                           file_.named_at);
    if (kind_ == FileKind::stata)
      longest_label_name_ = longest_stata_label_name(metadata->file_format_version);
    declared_rows_ = metadata->row_count;
    if (metadata->var_count > static_cast<std::int64_t>(most_columns)) {
      throw file_.error(
          fmt::format("has {} columns, and the limit is {}", metadata->var_count, most_columns),
          "save a copy with only the columns that are needed");
    }
    is_packed_ = metadata->compression != READSTAT_COMPRESS_NONE;
  }

  void take_variable(int /*index*/, readstat_variable_t* variable, const char* label_set) {
    if (rows_ > 0) throw file_.damaged("a variable follows the rows");
    text_ += variables_.empty() ? "" : std::string{stored_separator};
    write_stored_text(text_, decoder_(or_empty(readstat_variable_get_name(variable))).text);
    variables_.push_back(
        {readstat_variable_get_type_class(variable) == READSTAT_TYPE_CLASS_STRING});
    label_set_names_.push_back(label_name(label_set));
    date_scales_.push_back(date_scale(kind_, or_empty(readstat_variable_get_format(variable))));
    row_bytes_ += readstat_variable_get_storage_width(variable);
    if (is_packed_ && static_cast<double>(declared_rows_) * row_bytes_ > most_unpacked_bytes)
      throw too_large();
  }

  void take_label(const char* label_set, readstat_value_t code, const char* label) {
    StoredVariable& set = label_sets_[label_name(label_set)];
    if (is_string(code)) {
      set.string_labels[or_empty(readstat_string_value(code))] = or_empty(label);
    } else if (const double number = readstat_double_value(code); !std::isnan(number)) {
      set.number_labels[number] = or_empty(label);
    }
  }

  void take_value(int /*row*/, readstat_variable_t* variable, readstat_value_t value) {
    const std::size_t column = readstat_variable_get_index(variable);
    if (column != next_column_ || column >= variables_.size())
      throw file_.damaged("a row lacks values");
    next_column_ = (column + 1) % variables_.size();
    rows_ += column == 0 ? 1 : 0;
    text_ += column == 0 ? '\n' : stored_separator;
    if (readstat_value_is_missing(value, variable) != 0) {
      text_ += stored_missing;
    } else if (is_string(value)) {
      write_string(or_empty(readstat_string_value(value)));
    } else {
      write_number(readstat_double_value(value), date_scales_[column]);
    }
    if (text_.size() > most_unpacked_bytes + (is_packed_ ? 0 : most_growth_as_text * file_bytes_) ||
        (is_packed_ && rows_ * row_bytes_ > most_unpacked_bytes)) {
      throw too_large();
    }
  }

  /// `fault` is what ReadStat found wrong, if anything.
  TableText finish(const std::string& fault) && {
    if (failure) std::rethrow_exception(failure);
    if (!fault.empty()) throw file_.damaged(fault);
    if (next_column_ != 0 ||
        (declared_rows_ > 0 && declared_rows_ != static_cast<std::int64_t>(rows_)))
      throw file_.damaged("it has not all its rows");
    for (std::size_t k = 0; k < variables_.size(); ++k) attach_labels(k);
    const auto name_place = [](std::string_view text, std::size_t offset) {
      const StoredPlace place = stored_place(text, offset);
      return place.line == 1 ? fmt::format("variable {}", place.column + 1)
                             : fmt::format("row {}", place.line - 1);
    };
    text_ += '\n';
    const auto source = std::make_shared<const errors::SourceFile>(
        errors::SourceFile{file_.name, std::move(text_), name_place});
    const std::optional<Header> header = header_at(source, {}, stored_separator);
    if (!header || rows_ == 0)
      throw file_.error("has no rows", "check that the whole table was saved");
    return {kind_, source, *header, std::move(variables_)};
  }

  std::exception_ptr failure;  ///< of a handler

 private:
  InputError too_large() const {
    return file_.too_large("save it without compression, or with only the columns that are needed");
  }

  std::string label_name(const char* name) const {
    return name == nullptr ? "" : std::string(name, strnlen(name, longest_label_name_));
  }

  void write_string(std::string bytes) {
    const DecodedText decoded = decoder_(std::move(bytes));
    if (!decoded.complete || trim(decoded.text).empty()) {
      text_ += decoded.complete ? stored_missing : stored_broken_text;
    } else {
      write_stored_text(text_, decoded.text);
    }
  }

  void write_number(double number, const std::optional<DateScale>& scale) {
    if (std::isnan(number)) {
      text_ += stored_missing;
    } else if (scale) {
      write_stored_date(text_, scale->days(number), number);
    } else {
      write_stored_number(text_, number);
    }
  }

  void attach_labels(std::size_t column) {
    const auto set = label_sets_.find(label_set_names_[column]);
    if (set == label_sets_.end() || date_scales_[column]) return;
    StoredVariable& variable = variables_[column];
    const auto decoded = [&](const std::string& bytes) {
      const DecodedText text = decoder_(bytes);
      variable.has_broken_label |= !text.complete;
      return text::nfc(trim(text.text));
    };
    for (const auto& [code, label] : set->second.number_labels)
      variable.number_labels[code] = decoded(label);
    for (const auto& [code, label] : set->second.string_labels)
      variable.string_labels[decoded(code)] = decoded(label);
  }

  const DataFile& file_;
  FileKind kind_;
  std::size_t file_bytes_;
  const FileFormat& format_;
  TextDecoder decoder_;
  std::int64_t declared_rows_ = -1;  ///< if the file does not say
  std::size_t longest_label_name_ = sizeof readstat_label_set_t::name;
  bool is_packed_ = false;
  std::size_t row_bytes_ = 0;  ///< unpacked

  std::string text_;
  std::size_t rows_ = 0, next_column_ = 0;
  std::vector<StoredVariable> variables_;
  std::vector<std::string> label_set_names_;
  std::vector<std::optional<DateScale>> date_scales_;
  /// Not yet decoded, as labels may come before the file names its encoding.
  std::map<std::string, StoredVariable> label_sets_;
};

/// Calls a step of the writer for ReadStat, which is C, so that no exception passes through it.
template <auto Step, class... Arguments>
int handler(Arguments... arguments, void* context) {
  VariableWriter& writer = *static_cast<VariableWriter*>(context);
  try {
    if (!writer.failure) (writer.*Step)(arguments...);
  } catch (...) {
    writer.failure = std::current_exception();
  }
  return writer.failure ? READSTAT_HANDLER_ABORT : READSTAT_HANDLER_OK;
}

}  // namespace

TableText read_statistical_file(const DataFile& file, FileKind kind, std::string_view bytes,
                                const FileFormat& format) {
  const std::unique_ptr<readstat_parser_t, void (*)(readstat_parser_t*)> parser(
      readstat_parser_init(), readstat_parser_free);
  if (!parser) throw std::bad_alloc();
  using Taker = VariableWriter;
  parser->handlers = {
      .metadata = handler<&Taker::take_metadata, readstat_metadata_t*>,
      .variable = handler<&Taker::take_variable, int, readstat_variable_t*, const char*>,
      .value = handler<&Taker::take_value, int, readstat_variable_t*, readstat_value_t>,
      .value_label = handler<&Taker::take_label, const char*, readstat_value_t, const char*>};
  readstat_set_handler_character_encoding(parser.get(), nullptr);
  VariableWriter writer(file, kind, bytes.size(), format);
  const std::string fault = run_readstat(parser.get(), kind, bytes, &writer);
  return std::move(writer).finish(fault);
}

}  // namespace thetahat::data
