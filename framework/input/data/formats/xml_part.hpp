// The XML inside a workbook, as a stream of events from Expat.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "input/data/formats/zip_archive.hpp"

namespace thetahat::data {

/// Names are without their namespace's prefix.
struct XmlElement {
  std::string_view name;
  const char** attributes;  ///< names and values by turns, then null

  /// An attribute's value, or an empty one.
  std::string_view operator[](std::string_view attribute) const;
};

struct XmlHandlers {
  std::function<void(const XmlElement&)> open;
  std::function<void(std::string_view name)> close;  ///< may be empty
  std::function<void(std::string_view piece)> text;  ///< may be empty
};

/// Throws an InputError if the part is absent or damaged, and passes on what a handler throws.
void read_xml_part(ZipArchive& archive, const std::string& part, const XmlHandlers& handlers);

}  // namespace thetahat::data
