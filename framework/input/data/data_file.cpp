#include "input/data/data_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/text/text.hpp"
#include "input/data/formats/frame_file.hpp"
#include "input/data/table.hpp"

namespace thetahat::data {
namespace {

using namespace std::string_view_literals;

std::string_view name_of_kind(FileKind kind) {
  switch (kind) {
    case FileKind::text: return "a text file";
    case FileKind::workbook: return "a workbook";
    case FileKind::frame: return "a data frame";
    case FileKind::stata: return "a Stata file";
    case FileKind::spss:
    case FileKind::spss_portable: return "an SPSS file";
    case FileKind::sas:
    case FileKind::sas_transport: break;
  }
  return "a SAS file";
}

/// Before Stata 13 a file starts with its format's number, its byte order, and a 1.
bool is_early_stata(std::string_view bytes) {
  constexpr char first_format = 104, last_format = 115;
  return bytes.size() > 2 && bytes[0] >= first_format && bytes[0] <= last_format &&
         (bytes[1] == 1 || bytes[1] == 2) && bytes[2] == 1;
}

/// A portable file has its signature after 456 characters, in lines of 80.
bool is_spss_portable(std::string_view bytes) {
  constexpr std::size_t signature_at = 456, bytes_needed = 500;
  std::string start(bytes.substr(0, bytes_needed));
  std::erase_if(start, [](char byte) { return byte == '\r' || byte == '\n'; });
  return start.find("SPSSPORT", signature_at) == signature_at;
}

FileKind kind_by_signature(std::string_view bytes) {
  if (bytes.starts_with(frame_signature)) return FileKind::frame;
  if (bytes.starts_with("PK\x03\x04")) return FileKind::workbook;
  if (bytes.starts_with("<stata_dta>") || is_early_stata(bytes)) return FileKind::stata;
  if (bytes.starts_with("$FL2") || bytes.starts_with("$FL3")) return FileKind::spss;
  if (is_spss_portable(bytes)) return FileKind::spss_portable;
  if (bytes.starts_with("\0\0\0\0\0\0\0\0\0\0\0\0\xC2\xEA\x81\x60"sv)) return FileKind::sas;
  if (bytes.starts_with("HEADER RECORD*******LIB")) return FileKind::sas_transport;
  return FileKind::text;
}

FileKind kind_by_name(const std::string& name) {
  std::filesystem::path path = text::lower_case(name);
  if (path.extension() == ".gz") path.replace_extension();
  const std::filesystem::path extension = path.extension();
  if (extension == ".xlsx" || extension == ".xlsm") return FileKind::workbook;
  if (extension == ".dta") return FileKind::stata;
  if (extension == ".sav" || extension == ".zsav" || extension == ".por") return FileKind::spss;
  if (extension == ".sas7bdat" || extension == ".xpt") return FileKind::sas;
  return FileKind::text;
}

void refuse_other_kinds(const DataFile& file, std::string_view bytes) {
  if (bytes.starts_with("\xD0\xCF\x11\xE0")) {
    throw file.error("is an .xls workbook, or one with a password",
                     "save it as .xlsx without a password, or as CSV");
  }
  for (const std::string_view signature : {"BZh91AY"sv, "\xFD\x37zXZ"sv, "\x28\xB5\x2F\xFD"sv}) {
    if (!bytes.starts_with(signature)) continue;
    throw file.error("is packed by bzip2, xz or zstd, and only gzip is read",
                     "unpack it, into a file or a pipe");
  }
}

bool has_use_for(FileKind kind, std::string_view key) {
  if (kind == FileKind::frame) return false;
  if (key == "sheet") return kind == FileKind::workbook;
  if (key == "separator") return kind == FileKind::text;
  if (key == "encoding") return kind != FileKind::workbook;
  if (key == "skip" || key == "decimal")
    return kind == FileKind::text || kind == FileKind::workbook;
  return true;
}

}  // namespace

InputError DataFile::error(const std::string& what, const std::string& advice) const {
  return {named_at, fmt::format("the data file '{}' {}", name, what), advice};
}

InputError DataFile::damaged(const std::string& how) const {
  return error("is damaged or cut short: " + how, "get the file again, or save it again");
}

InputError DataFile::too_large(const std::string& advice) const {
  constexpr std::size_t gigabyte = 1'000'000'000;
  return error(fmt::format("is too large: it holds more than the limit of {} GB, unpacked",
                           most_unpacked_bytes / gigabyte),
               advice);
}

FileKind kind_of(const DataFile& file, std::string_view bytes) {
  refuse_other_kinds(file, bytes);
  const FileKind kind = kind_by_signature(bytes), promised = kind_by_name(file.name);
  if (kind != FileKind::text || promised == FileKind::text) return kind;
  throw file.error(fmt::format("is damaged, or is not {}", name_of_kind(promised)),
                   "save it again; if it is delimited text, give it a name that ends in .csv");
}

void refuse_idle_keys(const DataFile& file, FileKind kind, const std::vector<Name>& keys) {
  for (const Name& key : keys) {
    if (has_use_for(kind, key.text)) continue;
    throw InputError(key.where,
                     fmt::format("'{}' does not apply to '{}', which is {}", key.text, file.name,
                                 name_of_kind(kind)),
                     "remove it");
  }
}

}  // namespace thetahat::data
