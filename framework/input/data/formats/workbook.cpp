#include "input/data/formats/workbook.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <map>
#include <utility>

#include "base/text/text.hpp"
#include "base/text/unicode.hpp"

namespace thetahat::data {
namespace {

/// Of sheets, of links between parts, and of number formats: far more than Excel allows or needs.
constexpr std::size_t most_list_entries = 100'000;

void check_list_size(const ZipArchive& archive, std::size_t entries) {
  if (entries > most_list_entries)
    throw archive.file().damaged("it lists too many parts or formats");
}

bool is_xml_true(std::string_view value) { return value == "1" || value == "true"; }

struct PartLink {
  std::string type;  ///< the last word of its address, such as "worksheet"
  std::string part;
};
using PartLinks = std::map<std::string, PartLink, std::less<>>;

/// By their ids. `source` is empty for those of the whole file.
PartLinks links_from(ZipArchive& archive, const std::filesystem::path& source) {
  PartLinks links;
  const auto open = [&](const XmlElement& element) {
    if (element.name != "Relationship") return;
    const std::string_view type = element["Type"];
    const std::filesystem::path target = "/" / source.parent_path() / element["Target"];
    links[std::string(element["Id"])] = {std::string(type.substr(type.rfind('/') + 1)),
                                         target.lexically_normal().relative_path().string()};
    check_list_size(archive, links.size());
  };
  const std::string list = source.parent_path() / "_rels" / (source.filename().string() + ".rels");
  if (archive.has(list)) read_xml_part(archive, list, {open});
  return links;
}

std::string part_of_type(const PartLinks& links, std::string_view type) {
  for (const auto& [id, link] : links) {
    if (link.type == type) return link.part;
  }
  return "";
}

/// The formats that every workbook has (§18.8.30). Those from 27 are East Asian and Thai.
CellStyle built_in_style(std::size_t format) {
  const auto is_in = [format](std::size_t first, std::size_t last) {
    return format >= first && format <= last;
  };
  if (is_in(18, 21) || is_in(32, 33) || format == 45 || format == 47) return CellStyle::time_of_day;
  const bool is_date = is_in(14, 22) || is_in(27, 36) || is_in(50, 58) || is_in(71, 74) ||
                       format == 77 || format == 81;
  return is_date ? CellStyle::date : CellStyle::number;
}

/// By the letters of a code such as `d mmm yyyy "at" h:mm` (§18.8.31), apart from its literal text,
/// colours and locales. A duration, such as `[h]:mm`, is a number of days.
CellStyle style_of_code(std::string_view code) {
  std::string letters;
  for (std::size_t at = 0; at < code.size(); ++at) {
    if (code[at] == '\\' || code[at] == '_' || code[at] == '*') {
      ++at;
    } else if (code[at] == '"' || code[at] == '[') {
      const std::size_t end = std::min(code.find(code[at] == '"' ? '"' : ']', at + 1), code.size());
      const std::string_view inside = code.substr(at + 1, end - at - 1);
      if (code[at] == '[' && inside.find_first_not_of("hmsHMS") == std::string_view::npos)
        return CellStyle::number;
      at = end;
    } else {
      letters += code[at];
    }
  }
  const auto has_any = [&](const char* some) {
    return letters.find_first_of(some) != letters.npos;
  };
  if (has_any("yYdD")) return CellStyle::date;
  if (has_any("hHsS")) return CellStyle::time_of_day;
  return has_any("mM") && !has_any("0#") ? CellStyle::date : CellStyle::number;
}

std::vector<CellStyle> read_styles(ZipArchive& archive, const std::string& part) {
  std::vector<CellStyle> styles;
  std::map<std::size_t, CellStyle> own_formats;
  // Other lists have elements of the same names, for named and for conditional styles.
  bool is_in_formats = false, is_in_cell_styles = false;
  const auto open = [&](const XmlElement& element) {
    is_in_formats |= element.name == "numFmts";
    is_in_cell_styles |= element.name == "cellXfs";
    const std::size_t format = xml_number<std::size_t>(element["numFmtId"]).value_or(0);
    if (is_in_formats && element.name == "numFmt") {
      own_formats[format] = style_of_code(element["formatCode"]);
      check_list_size(archive, own_formats.size());
    } else if (is_in_cell_styles && element.name == "xf") {
      styles.push_back(own_formats.contains(format) ? own_formats[format] : built_in_style(format));
    }
  };
  const auto close = [&](std::string_view name) {
    is_in_formats &= name != "numFmts";
    is_in_cell_styles &= name != "cellXfs";
  };
  read_xml_part(archive, part, {open, close});
  return styles;
}

void read_shared_strings(ZipArchive& archive, const std::string& part, Workbook& workbook) {
  RichText text;
  const auto close = [&](std::string_view name) {
    text.close(name);
    if (name != "si") return;
    workbook.strings += text.take();
    workbook.string_starts.push_back(workbook.strings.size());
  };
  read_xml_part(archive, part,
                {[&](const XmlElement& element) { text.open(element.name); }, close,
                 [&](std::string_view piece) { text.add(piece); }});
}

}  // namespace

Workbook::Workbook(ZipArchive& archive) {
  const std::string main = part_of_type(links_from(archive, ""), "officeDocument");
  const PartLinks links = main.ends_with(".xml") ? links_from(archive, main) : PartLinks();
  if (part_of_type(links, "worksheet").empty()) {
    throw archive.file().error("is a zip archive, but not an .xlsx workbook, or a damaged one",
                               "unpack it, or save it as .xlsx or as CSV");
  }
  const auto open = [&](const XmlElement& element) {
    if (element.name == "workbookPr") counts_from_1904 |= is_xml_true(element["date1904"]);
    if (element.name == "calcPr") awaits_recalculation = is_xml_true(element["fullCalcOnLoad"]);
    if (element.name != "sheet" || element["id"].empty()) return;
    const auto link = links.find(element["id"]);
    if (link == links.end()) throw archive.file().damaged("it lacks one of its sheets");
    if (link->second.type == "worksheet")
      sheets.push_back(
          {text::nfc(unescape_cell_text(std::string(element["name"]))), link->second.part});
    check_list_size(archive, sheets.size());
  };
  read_xml_part(archive, main, {open});
  if (const std::string part = part_of_type(links, "styles"); !part.empty())
    styles = read_styles(archive, part);
  // Some programs link to the shared strings even if they write none.
  if (const std::string part = part_of_type(links, "sharedStrings");
      !part.empty() && archive.has(part))
    read_shared_strings(archive, part, *this);
}

void RichText::open(std::string_view element) {
  is_in_guide_ |= element == "rPh";
  is_in_text_ = element == "t" && !is_in_guide_;
}

void RichText::close(std::string_view element) {
  is_in_guide_ &= element != "rPh";
  is_in_text_ = false;
}

void RichText::add(std::string_view piece) {
  if (is_in_text_) text_ += piece;
}

std::string RichText::take() { return unescape_cell_text(std::exchange(text_, {})); }

/// Only control characters and the underscore are ever written so.
std::string unescape_cell_text(std::string text) {
  constexpr std::string_view start = "_x00";
  constexpr std::size_t length = std::string_view("_x000D_").size();
  std::string plain;
  std::size_t done = 0;
  for (std::size_t at = text.find(start); at != std::string::npos && at + length <= text.size();
       at = text.find(start, std::max(done, at + 1))) {
    char code = 0;
    const char* const end = &text[at + length - 1];
    const auto [stop, error] = std::from_chars(&text[at + start.size()], end, code, 16);
    if (error != std::errc() || stop != end || *end != '_' || code <= 0 || (code & 0x80) != 0)
      continue;
    plain.append(text, done, at - done) += code;
    done = at + length;
  }
  return done == 0 ? text : plain.append(text, done);
}

}  // namespace thetahat::data
