#pragma once

#include <string>
#include <vector>

#include "report/page/page.hpp"

namespace thetahat::report {

/// One of a page's illustrations.
struct Drawing {
  std::string file;  ///< under plots/
  std::string svg;
};

/// page.html, filled in. A drawing that would take the page over 3 MB is only named.
std::string html_page(const Page& page, const std::vector<Drawing>& drawings);

}  // namespace thetahat::report
