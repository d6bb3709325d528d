#include "report/tables/prediction_tables.hpp"

#include <algorithm>
#include <cmath>
#include <ostream>

#include "report/number_text.hpp"
#include "report/terminal/terminal.hpp"

namespace thetahat::report {
namespace {

using Role = TextTable::Role;

constexpr std::size_t most_shown = 24;

bool is_risk(const store::ScoreEntry& score) {
  return score.role == store::ScoreEntry::Role::test_risk;
}

/// Folds come in no order, and the table goes by row.
std::vector<std::vector<double>> sorted_lines(const StoredFit& fit) {
  const std::span<const double> own = fit.attachment(store::predictions_attachment);
  const std::span<const double> errors = fit.attachment(store::mean_errors_attachment);
  std::vector<std::vector<double>> lines(own.size() / store::prediction_fields);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const auto first = own.subspan(i * store::prediction_fields, store::prediction_fields);
    lines[i].assign(first.begin(), first.end());
    for (std::size_t k = i * store::mean_error_fields; k < (i + 1) * store::mean_error_fields; ++k)
      lines[i].push_back(k < errors.size() ? errors[k] : not_a_number);
  }
  std::ranges::stable_sort(lines, {}, [](const std::vector<double>& line) { return line[0]; });
  return lines;
}

}  // namespace

bool has_risks(const store::Catalogue& catalogue) {
  return catalogue.predicts &&
         std::ranges::any_of(catalogue.scenarios[0].cells[catalogue.scenarios[0].baseline()].scores,
                             is_risk);
}

bool has_predictions(const store::Catalogue& catalogue) {
  return catalogue.predicts && catalogue.replications == 1;
}

PredictionTables::PredictionTables(const store::Catalogue& catalogue, OutputFolder& output)
    : catalogue_(catalogue),
      labels_(catalogue),
      risk_summary_(labels_.headings({{"loss", Role::label}, {"training risk"}, {"test risk"}})),
      prediction_summary_(labels_.headings({{"row", Role::label},
                                            {"outcome"},
                                            {"probability"},
                                            {"estimate"},
                                            {"sd"},
                                            {"lower"},
                                            {"upper"},
                                            {"se"},
                                            {"mean lower"},
                                            {"mean upper"}})) {
  using Columns = std::vector<std::string>;
  if (has_risks(catalogue)) {
    risk_file_.emplace(output.stage(risk_file), catalogue,
                       Columns{"method", "loss", "train", "test", "mcse", "replications"});
  }
  if (has_predictions(catalogue)) {
    predictions_file_.emplace(output.stage(predictions_file), catalogue,
                              Columns{"method", "row", "outcome", "probability", "estimate", "sd",
                                      "lower", "upper", "se", "mean_lower", "mean_upper"});
  }
}

void PredictionTables::add(std::size_t scenario, std::size_t method,
                           const std::vector<measures::Figure>& scores) {
  if (!risk_file_) return;
  const store::Cell& cell = catalogue_.scenarios[scenario].cells[method];
  const auto text = [&](const measures::Figure& figure) {
    return catalogue_.replications > 1 ? with_error(figure) : rounded(figure.value);
  };
  risk_file_->start_scenario(scenario);
  for (std::size_t k = 1; k < scores.size(); ++k) {
    if (cell.scores[k].role != store::ScoreEntry::Role::test_risk) continue;
    const std::string& loss = cell.scores[k].measure;
    const measures::Figure &train = scores[k - 1], &test = scores[k];
    CsvCells& row = risk_file_->start_row().text(cell.method).text(loss);
    row.number(train.value).number(test.value).number(test.mcse).count(test.replications);
    risk_file_->end_row();
    risk_summary_.add(labels_.row(scenario, cell, {loss, text(train), text(test)}));

    if (method >= FactorialDesign::most_methods) continue;
    auto risk = std::ranges::find(risks_, loss + " loss", &PlottedQuantity::label);
    if (risk == risks_.end())
      risk = risks_.insert(
          risk,
          {.label = loss + " loss", .own_name = "test risk", .companions_name = "training risk"});
    risk->readings.push_back(reading_of(scenario, method, test));
    risk->companions.push_back(reading_of(scenario, method, train));
  }
}

void PredictionTables::add(std::size_t scenario, std::size_t method, const StoredFit& fit) {
  const store::Cell& cell = catalogue_.scenarios[scenario].cells[method];
  std::vector<measures::Figure> scores;
  for (std::size_t k = 0; k < cell.scores.size(); ++k)
    scores.push_back({fit.score(k), NAN, std::isnan(fit.score(k)) ? 0U : 1U});
  add(scenario, method, scores);
  add_lines(scenario, cell, fit);
}

void PredictionTables::add_lines(std::size_t scenario, const store::Cell& cell,
                                 const StoredFit& fit) {
  if (!predictions_file_) return;
  predictions_file_->start_scenario(scenario);
  for (const std::span<const double> line : sorted_lines(fit)) {
    const bool has_label = line[1] >= 0 && line[1] < std::ssize(cell.outcomes);
    const auto row = static_cast<std::uint64_t>(line[0]);
    std::vector<std::string> shown{
        std::to_string(row), has_label ? cell.outcomes[static_cast<std::size_t>(line[1])] : ""};
    CsvCells& cells = predictions_file_->start_row().text(cell.method).count(row).text(shown[1]);
    for (const double number : line.subspan(2)) cells.number(number);
    predictions_file_->end_row();
    if (++predictions_ > most_shown) continue;
    for (const double number : line.subspan(2)) shown.push_back(rounded(number));
    prediction_summary_.add(labels_.row(scenario, cell, shown));
  }
}

void PredictionTables::finish() {
  if (predictions_file_) predictions_file_->finish();
  if (risk_file_) risk_file_->finish();
}

void PredictionTables::print(std::ostream& out) const {
  if (predictions_ > most_shown) {
    out << "\nThe predictions are in " << predictions_file << ".\n";
  } else if (predictions_ > 0) {
    print_section(out, "Predictions", prediction_summary_, predictions_file);
  }
  if (risk_file_) print_section(out, "Risks of prediction", risk_summary_, risk_file);
}

void PredictionTables::add_predictions_to(Page& page) const {
  if (predictions_ > 0 && predictions_ <= most_shown)
    page.add_table("predictions", "Predictions", prediction_summary_, predictions_file, "");
}

void PredictionTables::add_risks_to(Page& page, const FactorialDesign& design) const {
  const bool is_study = catalogue_.replications > 1;

  if (risk_summary_.empty()) return;
  const std::string meaning =
      "The training risk is the mean loss on the rows that were fitted, and the test risk that on "
      "other rows.";
  page.add_table("risk", "Risks of prediction", risk_summary_, risk_file,
                 meaning + (is_study ? " Monte Carlo standard errors are in brackets." : ""));
  plot_against_grid(
      design,
      {"risk", design.factors().empty() ? "Training and test risk" : "Learning curves", "",
       is_study ? meaning + " " + monte_carlo_bars : meaning, risks_},
      page.illustrations);
}

}  // namespace thetahat::report
