// What [solve] has found: solutions.csv, its table and the curves that led to it.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "report/figures/factorial_design.hpp"
#include "report/output/output_folder.hpp"
#include "report/page/page.hpp"
#include "study/measures/level_search.hpp"

namespace thetahat::report {

inline constexpr const char* solutions_file = "solutions.csv";

/// It does nothing without [solve].
class SolutionReport {
 public:
  /// The design must outlive this object.
  explicit SolutionReport(const FactorialDesign& design)
      : design_(design), goal_(design.catalogue().goal) {}

  void add(std::size_t scenario, std::size_t method, const measures::Performance& performance) {
    searches_.add(design_.catalogue(), scenario, method, performance);
  }

  void write(OutputFolder& output) const;
  /// It puts its sentences before any others of the page's answer.
  void finish(std::ostream& terminal, Page& page) const;
  /// Of the targets that are out of reach.
  std::vector<std::string> warnings() const;

 private:
  const std::string& factor() const { return design_.catalogue().factors[goal_.factor]; }
  std::string level_text(std::optional<std::size_t> level) const;
  std::string figure_name() const;
  /// "effect = 0.5", of the other factors that vary.
  std::string setting_of(const measures::LevelSearch& search) const;
  std::string origin_of(const measures::LevelSearch& search, std::size_t method) const;
  bool is_null_true(const measures::LevelSearch& search, std::size_t method) const;
  /// At that level, in the nearest setting whose null is true; or null.
  const measures::Figure* size_beside(const measures::LevelSearch& search, std::size_t method,
                                      std::size_t level) const;
  void plot(Page& page) const;

  const FactorialDesign& design_;
  const store::Goal& goal_;
  measures::LevelSearches searches_;
};

}  // namespace thetahat::report
