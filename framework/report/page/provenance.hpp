#pragma once

#include "report/page/page.hpp"
#include "study/store/store.hpp"

namespace thetahat::report {

/// A page with its title, its scope, the experiment and where it came from. It names no folder, as
/// a report is for sending on.
Page page_about(const store::Store& store, const store::Catalogue& catalogue);

}  // namespace thetahat::report
