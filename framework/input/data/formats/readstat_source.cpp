#include "input/data/formats/readstat_source.hpp"

#include <readstat.h>

#include <algorithm>
#include <cstdint>

#include "base/text/text.hpp"

namespace thetahat::data {
namespace {

struct MemoryFile {
  std::string_view bytes;
  std::size_t position = 0;
  /// Of the latest read, if it asked for more than was left.
  std::size_t wanted_at_end = 0;
  std::string_view got_at_end;
  bool has_sought_past_end = false;
};

ssize_t read_memory(void* buffer, std::size_t wanted, void* memory) {
  MemoryFile& file = *static_cast<MemoryFile*>(memory);
  const std::string_view got = file.bytes.substr(file.position, wanted);
  std::ranges::copy(got, static_cast<char*>(buffer));
  file.position += got.size();
  if (got.size() < wanted) {
    file.wanted_at_end = wanted;
    file.got_at_end = got;
  }
  return std::ssize(got);
}

readstat_off_t seek_memory(readstat_off_t offset, readstat_io_flags_t whence, void* memory) {
  MemoryFile& file = *static_cast<MemoryFile*>(memory);
  const readstat_off_t size = std::ssize(file.bytes);
  const readstat_off_t base = whence == READSTAT_SEEK_SET ? 0
                              : whence == READSTAT_SEEK_CUR
                                  ? static_cast<readstat_off_t>(file.position)
                                  : size;
  file.has_sought_past_end |= offset > size - base;
  if (offset < -base || offset > size - base) return -1;
  file.position = base + offset;
  return base + offset;
}

auto parser_of_kind(FileKind kind) {
  switch (kind) {
    case FileKind::stata: return readstat_parse_dta;
    case FileKind::spss: return readstat_parse_sav;
    case FileKind::spss_portable: return readstat_parse_por;
    case FileKind::sas: return readstat_parse_sas7bdat;
    default: return readstat_parse_xport;
  }
}

/// For the kinds that ReadStat reads until their bytes end, wherever that is.
bool is_cut_short(FileKind kind, const MemoryFile& file) {
  constexpr std::size_t transport_record = 80, length_of_label_table = 4;
  if (kind == FileKind::sas_transport) {
    return file.bytes.size() % transport_record != 0 ||
           file.got_at_end.find_first_not_of(' ') != std::string_view::npos;
  }
  if (kind == FileKind::spss_portable) {
    // Its last line is filled with the letter Z.
    const std::size_t last = file.bytes.find_last_not_of("\r\n\x1A ");
    return file.bytes[last] != 'Z';
  }
  if (kind != FileKind::stata) return false;
  if (file.bytes.starts_with('<'))
    return file.bytes.rfind("</stata_dta>") == std::string_view::npos;
  // Before Stata 13, tables of value labels follow the rows, each after its length.
  return file.has_sought_past_end || !file.got_at_end.empty() ||
         file.wanted_at_end > length_of_label_table;
}

}  // namespace

std::string run_readstat(readstat_parser_s* parser, FileKind kind, std::string_view bytes,
                         void* context) {
  MemoryFile file{bytes};
  readstat_set_io_ctx(parser, &file);
  readstat_set_open_handler(parser, [](const char*, void*) { return 0; });
  readstat_set_close_handler(parser, [](void*) { return 0; });
  readstat_set_update_handler(
      parser, [](long, readstat_progress_handler, void*, void*) { return READSTAT_OK; });
  readstat_set_read_handler(parser, read_memory);
  readstat_set_seek_handler(parser, seek_memory);
  const readstat_error_t error = parser_of_kind(kind)(parser, "", context);
  if (error != READSTAT_OK) return text::lower_case(readstat_error_message(error));
  return is_cut_short(kind, file) ? "it ends too soon" : "";
}

}  // namespace thetahat::data
