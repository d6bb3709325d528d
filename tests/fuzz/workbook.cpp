// A workbook's XML. An input is its parts, with form feeds between them, as a zip archive's
// checksums would turn nearly every mutation away.
#include "sound_table.hpp"
#include "support/zip_file.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  using namespace thetahat::testing;
  std::string_view rest(reinterpret_cast<const char*>(bytes), size);
  WorkbookParts parts;
  for (std::string* part :
       {&parts.sheet, &parts.strings, &parts.styles, &parts.workbook, &parts.links}) {
    if (rest.empty()) break;
    *part = rest.substr(0, rest.find('\f'));
    rest.remove_prefix(std::min(part->size() + 1, rest.size()));
  }
  const thetahat::data::WantedColumns wanted{.required = {"x"}, .all = true};
  if (const auto table = read(workbook_file(parts), {}, wanted)) check(*table, wanted);
  return 0;
}
