// What report.html says, in the order in which it says it. All of its text is plain, and any of it
// may be a user's.
#pragma once

#include <string>
#include <vector>

#include "report/plots/chart.hpp"
#include "report/terminal/text_table.hpp"

namespace thetahat::report {

/// A sentence, and a list under it.
struct Remark {
  std::string text;
  std::vector<std::string> items;
};

struct Alert {
  std::string heading;
  bool is_failure;
  std::vector<Remark> remarks;
};

struct PageTable {
  std::string name;  ///< of its files, less their endings
  std::string title;
  std::string caption;
  std::string source;  ///< the CSV file that has every row and digit
  TextTable::View view;
  std::string flag_note;  ///< what its flags mean, where they can be shown
};

struct Illustration {
  std::string name;  ///< its file is named after this
  std::string caption;
  plots::Chart chart;
};
using Illustrations = std::vector<Illustration>;

struct Page {
  std::string title;
  std::string scope;                ///< what was run, in a line
  std::vector<std::string> answer;  ///< sentences
  std::vector<Alert> alerts;
  std::vector<PageTable> tables;
  Illustrations illustrations;
  std::vector<std::string> omissions;  ///< sentences on what is not plotted
  std::vector<std::pair<std::string, std::string>> provenance;
  std::string experiment;  ///< its TOML

  void add_table(std::string name, std::string heading, const TextTable& table, std::string source,
                 const std::string& caption) {
    const std::string setting = table.caption();
    tables.push_back({std::move(name), std::move(heading),
                      (setting.empty() ? "" : "For " + setting + ". ") + caption, std::move(source),
                      table.view()});
  }
};

}  // namespace thetahat::report
