// `[report]` and `hidden`: what of the results the terminal, the page and the paper tables show.
#pragma once

#include <optional>
#include <string_view>

#include "study/store/catalogue.hpp"

namespace thetahat::report {

/// The catalogue without the methods that are not shown, and with such estimands marked. Nothing if
/// all are shown.
std::optional<store::Catalogue> shown_part(const store::Catalogue& whole);

/// An array's name stands for all its elements.
bool shows_estimand(const store::Catalogue& catalogue, std::string_view name);

bool shows_measure(const store::Catalogue& catalogue, std::string_view name);

}  // namespace thetahat::report
