// Text in SVG and HTML.
#pragma once

#include <string>
#include <string_view>

namespace thetahat::plots {

/// Printable, and valid in XML: a byte that is no part of a character becomes U+FFFD.
std::string legible(std::string_view text);

/// Legible, with entities for all that is markup in an element or a quoted attribute.
std::string escaped(std::string_view text);

/// In pixels, for Helvetica or Arial. The estimate errs on the wide side.
double text_width(std::string_view text, double font_size);

/// Legible, and no wider than `width`: an ellipsis stands for its middle if need be.
std::string fitted(std::string_view text, double font_size, double width);

}  // namespace thetahat::plots
