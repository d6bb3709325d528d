#pragma once

#include "report/page/page.hpp"
#include "study/store/store.hpp"

namespace thetahat::report {

/// A page with just the title, the scope, the experiment and the provenance. The page names no
/// folder, since reports are sent to other people.
Page page_about(const store::Store& store, const store::Catalogue& catalogue);

}  // namespace thetahat::report
