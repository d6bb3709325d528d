#include "report/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ostream>

#include <sstream>
#include "base/errors/log.hpp"
#include "base/text/text.hpp"
#include "report/figures/fit_figures.hpp"
#include "report/figures/study_figures.hpp"
#include "report/number_text.hpp"
#include "report/page/answer.hpp"
#include "report/page/page_files.hpp"
#include "report/page/provenance.hpp"
#include "report/shown.hpp"
#include "report/tables/covariance_table.hpp"
#include "report/tables/effects.hpp"
#include "report/tables/posterior_tables.hpp"
#include "report/tables/power.hpp"
#include "report/tables/prediction_tables.hpp"
#include "report/tables/solutions.hpp"
#include "report/tables/tables.hpp"
#include "report/terminal/fit_summary.hpp"
#include "report/terminal/study_summary.hpp"
#include "report/terminal/terminal.hpp"

namespace thetahat::report {
namespace {

/// One reading of the store feeds the tables, the terminal and the page.
class Reporter {
 public:
  Reporter(const store::Store& store, const store::Catalogue& catalogue, OutputFolder& output,
           std::ostream& terminal)
      : store_(store),
        catalogue_(catalogue),
        output_(output),
        terminal_(terminal),
        design_(catalogue_),
        predictions_(catalogue_, output),
        page_(page_about(store, catalogue_)) {}

  /// The CSV files and the terminal's tables. Gives whether every cell has a usable fit.
  bool write_tables() {
    catalogue_.replications > 1 ? report_study() : report_fits();
    report_posteriors(store_, catalogue_, output_, terminal_, page_);
    predictions_.print(terminal_);
    predictions_.add_predictions_to(page_);
    terminal_.flush();
    return cells_without_fit_ == 0;
  }

  /// After those. `whole` has reported all the methods, whether or not this one shows them.
  void write_page(const Reporter& whole) {
    cells_without_fit_ = whole.cells_without_fit_;
    first_without_fit_ = whole.first_without_fit_;
    for (const std::string& warning : warnings_) errors::log_warning(warning);
    if (cells_without_fit_ > 0) errors::log_warning(on_missing_fits());
    finish_page();
    write_page_files(page_, output_);
  }

 private:
  void report_fits() {
    write_replications(store_, catalogue_, output_);
    if (has_covariances(catalogue_, most_reported_parameters))
      write_covariances(store_, catalogue_, most_reported_parameters, output_);

    FitSummary summary(catalogue_);
    FitFindings findings(design_);
    EffectsReport effects(catalogue_, output_);
    for (std::size_t scenario = 0; scenario < design_.scenarios(); ++scenario) {
      const std::vector<store::Cell>& cells = catalogue_.scenarios[scenario].cells;
      for (std::size_t method = 0; method < cells.size(); ++method) {
        FitReader reader(store_, cells[method], 1);
        const StoredFit fit = reader.next();
        summary.add(scenario, cells[method], fit);
        findings.add(scenario, method, fit);
        effects.add(scenario, method, fit);
        predictions_.add(scenario, method, fit);
        if (!usable(fit.status())) note_missing_fit(scenario, cells[method]);
      }
    }
    predictions_.finish();

    print_title();
    summary.print(terminal_);
    page_.answer = fit_answer(findings, predictions_.risks());
    predictions_.add_risks_to(page_, design_);
    summary.add_to(page_);
    report_predictive(design_, findings.predictive, terminal_, page_);
    illustrate_fits(findings, page_);
    effects.finish(terminal_, page_);
  }

  void report_study() {
    StudyTables tables(catalogue_, output_);
    StudySummary summary(catalogue_);
    StudyAnswer answer(design_);
    StudyFindings findings(design_);
    SingularFits singular(catalogue_);
    PowerReport power(design_);
    SolutionReport solutions(design_);
    for (std::size_t scenario = 0; scenario < design_.scenarios(); ++scenario) {
      const std::vector<store::Cell>& cells = catalogue_.scenarios[scenario].cells;
      const std::vector<measures::CellMeasures> measures = measures::measure_scenario(
          store_, catalogue_.scenarios[scenario], catalogue_.replications_of(scenario),
          [&](std::size_t method, const store::Block& chunk) {
            findings.add_chunk(scenario, method, chunk);
            singular.add(scenario, method, chunk);
          });
      for (std::size_t method = 0; method < cells.size(); ++method) {
        const auto& [performance, comparisons] = measures[method];
        tables.add(scenario, cells[method], performance);
        tables.add(scenario, cells[method], cells[catalogue_.scenarios[scenario].baseline()],
                   comparisons);
        summary.add(scenario, cells[method], performance);
        findings.add(scenario, method, performance);
        power.add(scenario, method, performance);
        solutions.add(scenario, method, performance);
        predictions_.add(scenario, method, performance.scores);
        if (performance.usable_fits == 0) note_missing_fit(scenario, cells[method]);
      }
      answer.add(scenario, measures);
    }
    tables.finish();
    findings.add_times(store_);
    predictions_.finish();

    solutions.write(output_);

    print_title();
    page_.answer = answer.sentences(findings);
    solutions.finish(terminal_, page_);
    power.finish(terminal_, page_);
    summary.print(terminal_);
    warnings_ = solutions.warnings();
    std::ranges::move(summary.warnings(), std::back_inserter(warnings_));
    predictions_.add_risks_to(page_, design_);
    summary.add_to(page_);
    singular.finish(terminal_, page_);
    illustrate_study(findings, page_);
  }

  void print_title() const {
    if (catalogue_.title.empty()) return;
    const Terminal terminal = Terminal::behind(terminal_);
    std::string title = terminal.paragraph(text::printable(catalogue_.title));
    title.pop_back();
    terminal_ << terminal.emphasised(title, Terminal::Emphasis::heading) << "\n\n";
  }

  void note_missing_fit(std::size_t scenario, const store::Cell& cell) {
    if (cells_without_fit_++ == 0) first_without_fit_ = design_.labels().phrase(scenario, cell);
  }

  std::string on_missing_fits() const {
    return fmt::format(
        "there is no usable fit by {}{}", first_without_fit_,
        cells_without_fit_ == 1 ? "" : ", nor in " + counted(cells_without_fit_ - 1, "other case"));
  }

  void finish_page() {
    constexpr std::size_t most_warnings = 30;
    if (cells_without_fit_ > 0)
      page_.answer.insert(page_.answer.begin(), "T" + on_missing_fits().substr(1) + ".");
    warnings_.insert(warnings_.end(), catalogue_.warnings.begin(), catalogue_.warnings.end());
    Alert alert{"Warnings", false};
    for (std::size_t i = 0; i < std::min(warnings_.size(), most_warnings); ++i)
      alert.remarks.push_back({warnings_[i].substr(0, warnings_[i].find('\n'))});
    if (warnings_.size() > most_warnings)
      alert.remarks.push_back(
          {fmt::format("and {} more", grouped(warnings_.size() - most_warnings))});
    if (!alert.remarks.empty()) page_.alerts.push_back(std::move(alert));
    if (const std::size_t methods = catalogue_.scenarios[0].cells.size();
        methods > design_.methods().size()) {
      page_.omissions.push_back(fmt::format("The plots show the first {} of the {}.",
                                            design_.methods().size(), counted(methods, "method")));
    }
  }

  const store::Store& store_;
  const store::Catalogue& catalogue_;
  OutputFolder& output_;
  std::ostream& terminal_;
  const FactorialDesign design_;
  PredictionTables predictions_;
  Page page_;
  std::vector<std::string> warnings_;  ///< the warnings that arise while reporting
  std::size_t cells_without_fit_ = 0;
  std::string first_without_fit_;
};

}  // namespace

bool write_report(const store::Store& store, const store::Catalogue& catalogue,
                  OutputFolder& output, std::ostream& terminal) {
  const std::optional<store::Catalogue> part = shown_part(catalogue);
  Reporter shown(store, part ? *part : catalogue, output, terminal);
  bool all_have_fits = shown.write_tables();
  std::ostringstream unseen;
  std::optional<Reporter> whole;
  // The CSV files leave nothing out, so they are written again.
  if (part) all_have_fits = whole.emplace(store, catalogue, output, unseen).write_tables();
  shown.write_page(whole ? *whole : shown);
  return all_have_fits;
}

std::vector<std::string> report_files(const store::Catalogue& catalogue) {
  std::vector<std::string> names{page_file, estimates_file, fits_file};
  if (catalogue.replications > 1)
    names = {page_file, performance_file, comparisons_file, failures_file};
  if (has_covariances(catalogue, most_reported_parameters)) names.emplace_back(covariance_file);
  if (has_effects(catalogue)) names.emplace_back(effects_file);
  if (has_risks(catalogue)) names.emplace_back(risk_file);
  if (catalogue.goal.levels > 0) names.emplace_back(solutions_file);
  if (has_predictions(catalogue)) names.emplace_back(predictions_file);
  return names;
}

bool is_report_table(const std::string& name) {
  constexpr std::array tables{estimates_file,  fits_file,    performance_file, comparisons_file,
                              failures_file,   risk_file,    predictions_file, draws_file,
                              covariance_file, effects_file, solutions_file};
  return std::ranges::count(tables, name) > 0;
}

}  // namespace thetahat::report
