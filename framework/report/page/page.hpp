// The content of report.html, in order. Every string is plain text that may come from a user, and
// so must be escaped when written.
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
  std::string name;  ///< of the files, without extensions
  std::string title;
  std::string caption;
  std::string source;  ///< the CSV file that has every row and digit
  TextTable::View view;
  std::string flag_note;  ///< what a flagged cell means, for media that show flags
};

struct Illustration {
  std::string name;  ///< the stem of the file's name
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
  std::string experiment;  ///< the experiment's TOML

  void add_table(std::string name, std::string heading, const TextTable& table, std::string source,
                 const std::string& caption) {
    const std::string setting = table.caption();
    tables.push_back({std::move(name), std::move(heading),
                      (setting.empty() ? "" : "For " + setting + ". ") + caption, std::move(source),
                      table.view()});
  }
};

}  // namespace thetahat::report
