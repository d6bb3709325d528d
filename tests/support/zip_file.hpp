// Workbooks that no program would write, made from their XML.
#pragma once

#include <zlib.h>

#include <cstdint>
#include <map>
#include <string>

namespace thetahat::testing {

inline std::string little_endian(std::uint32_t number, std::size_t bytes) {
  std::string digits;
  for (; digits.size() < bytes; number >>= 8) digits += static_cast<char>(number & 0xFF);
  return digits;
}

/// A zip archive of members that are stored as they are (PKWARE's APPNOTE, section 4.3).
inline std::string zip_file(const std::map<std::string, std::string>& members) {
  std::string body, directory;
  for (const auto& [name, bytes] : members) {
    const auto checksum = crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
    const std::string entry = little_endian(20, 2) + std::string(8, '\0') +
                              little_endian(checksum, 4) + little_endian(bytes.size(), 4) +
                              little_endian(bytes.size(), 4) + little_endian(name.size(), 4);
    directory.append("PK\1\2").append(little_endian(20, 2)).append(entry).append(10, '\0');
    directory.append(little_endian(body.size(), 4)).append(name);
    body.append("PK\3\4").append(entry).append(name).append(bytes);
  }
  const std::string count = little_endian(members.size(), 2);
  return body + directory + "PK\5\6" + std::string(4, '\0') + count + count +
         little_endian(directory.size(), 4) + little_endian(body.size(), 4) + std::string(2, '\0');
}

struct WorkbookParts {
  std::string sheet;
  std::string strings = "<sst/>";
  std::string styles = "<styleSheet/>";
  std::string workbook = R"(<workbook><sheet name="S" r:id="1"/></workbook>)";
  std::string links = R"(<Relationships>
    <Relationship Id="1" Type="/worksheet" Target="sheet.xml"/>
    <Relationship Id="2" Type="/sharedStrings" Target="/xl/strings.xml"/>
    <Relationship Id="3" Type="/styles" Target="../xl/styles.xml"/></Relationships>)";
};

inline std::string workbook_file(const WorkbookParts& parts) {
  return zip_file(
      {{"_rels/.rels", R"(<Relationship Id="1" Type="/officeDocument" Target="xl/book.xml"/>)"},
       {"xl/_rels/book.xml.rels", parts.links},
       {"xl/book.xml", parts.workbook},
       {"xl/sheet.xml", parts.sheet},
       {"xl/strings.xml", parts.strings},
       {"xl/styles.xml", parts.styles}});
}

}  // namespace thetahat::testing
