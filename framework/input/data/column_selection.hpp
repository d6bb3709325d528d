// Finding the experiment's names in a header.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "input/data/header.hpp"
#include "input/data/read_table.hpp"

namespace thetahat::data {

struct Selection {
  std::vector<std::string> names;   ///< as the experiment spells them
  std::vector<std::size_t> places;  ///< in the header
  bool has_all_required = true;
};

/// Throws an InputError for a name that could mean two columns.
Selection select_columns(const Header& header, const WantedColumns& wanted);

/// For each column of the header, whether `data.text` lists it. Throws an InputError at `named_at`
/// if it lists any other name.
std::vector<bool> listed_as_text(const Header& header, const FileFormat& format,
                                 const Location& named_at);

}  // namespace thetahat::data
