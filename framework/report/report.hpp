#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "report/output/output_folder.hpp"
#include "study/store/store.hpp"

namespace thetahat::report {

/// Stages the catalogue's tables and page in `output`, and prints a summary. Warns, and returns
/// false, if some method has no usable fit in some scenario. Throws an InputError if the store
/// lacks some of the results.
bool write_report(const store::Store& store, const store::Catalogue& catalogue,
                  OutputFolder& output, std::ostream& terminal);

/// The files that the catalogue's report is sure to have, whatever the results.
std::vector<std::string> report_files(const store::Catalogue& catalogue);

/// Whether some report would have a table of this name.
bool is_report_table(const std::string& name);

}  // namespace thetahat::report
