#include "report/tables/power.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ostream>

#include "report/number_text.hpp"
#include "report/shown.hpp"
#include "report/tables/tables.hpp"
#include "report/terminal/terminal.hpp"

namespace thetahat::report {
namespace {

constexpr std::size_t most_power_curves = 4;
/// A size is too great if it is so many Monte Carlo errors above the nominal one.
constexpr double clear_excess = 3.5;

}  // namespace

PowerReport::PowerReport(const FactorialDesign& design)
    : design_(design),
      table_(design.labels().headings(
          {{"estimand", TextTable::Role::context}, {"size"}, {"power"}, {"rejection"}})) {}

void PowerReport::add(std::size_t scenario, std::size_t method,
                      const measures::Performance& performance) {
  const store::Cell& cell = design_.cell(scenario, method);
  if (design_.catalogue().goal.levels > 0 || !shows_measure(design_.catalogue(), "rejection"))
    return;
  for (std::size_t place = 0; place < cell.estimands.size(); ++place) {
    const store::EstimandEntry& entry = cell.estimands[place];
    const measures::Figure* const figure = performance.estimands[place].find("rejection");
    if (!entry.is_tested || !entry.is_shown || figure == nullptr) continue;
    const std::string text = with_error(*figure);
    table_.add(design_.labels().row(
        scenario, cell,
        {entry.name, entry.is_null_true == true ? text : "",
         entry.is_null_true == false ? text : "", entry.is_null_true ? "" : text}));
    const auto phrase = [&] {
      return fmt::format("{}% for {}{}", rounded_to_place(100 * figure->value, -1), entry.name,
                         design_.origin(scenario, method));
    };
    const double error =
        std::sqrt(entry.size * (1 - entry.size) / static_cast<double>(figure->replications));
    sizes_ += entry.is_null_true == true ? 1 : 0;
    if (entry.is_null_true == true && figure->value > entry.size + clear_excess * error) {
      table_.flag("size");
      ++too_great_;
      if (figure->value > greatest_size_) at_greatest_size_ = phrase();
      greatest_size_ = std::max(greatest_size_, figure->value);
    }
    if (entry.is_null_true != true && figure->value > greatest_power_) {
      greatest_power_ = figure->value;
      at_greatest_power_ = fmt::format(
          "The greatest {} is {}.", entry.is_null_true ? "power" : "rate of rejection", phrase());
    }
    auto curve = std::ranges::find(curves_, "rejection of " + entry.name, &PlottedQuantity::label);
    if (method >= design_.methods().size() ||
        (curve == curves_.end() && curves_.size() == most_power_curves))
      continue;
    if (curve == curves_.end())
      curve = curves_.insert(curve, {"rejection of " + entry.name,
                                     {},
                                     "The dashed line is the nominal size.",
                                     entry.size,
                                     true,
                                     true});
    Reading& reading = curve->readings.emplace_back(reading_of(scenario, method, *figure));
    reading.lower = std::max(reading.lower, 0.0);
    reading.upper = std::min(reading.upper, 1.0);
  }
}

std::string PowerReport::on_size() const {
  const std::string nominal = percent(1 - design_.catalogue().level);
  if (too_great_ == 0)
    return fmt::format("No test rejects a true null clearly more often than {} of the time.",
                       nominal);
  return fmt::format("A true null is rejected more often than {} of the time in {} of {}: {}{}.",
                     nominal, grouped(too_great_), counted(sizes_, "case"),
                     too_great_ > 1 ? "up to " : "", at_greatest_size_);
}

void PowerReport::finish(std::ostream& terminal, Page& page) const {
  if (table_.empty()) return;
  const std::string caption = table_.caption();
  terminal << Terminal::behind(terminal).paragraph("Size and power" +
                                                   (caption.empty() ? "" : ": " + caption))
           << '\n';
  table_.print(terminal, performance_file);
  terminal << '\n';
  page.add_table("power", "Size and power", table_, performance_file,
                 "The share of replications that reject is the size where the null is true, and "
                 "the power where it is "
                 "false. Monte Carlo standard errors are in brackets.");
  if (too_great_ > 0)
    page.tables.back().flag_note = "A size in bold is too great by more than chance allows.";
  plot_against_grid(design_, {"power", "Size and power", "", monte_carlo_bars, curves_},
                    page.illustrations);
  // The power of a test that rejects too often is no merit.
  if (too_great_ == 0 && !at_greatest_power_.empty())
    page.answer.insert(page.answer.begin(), at_greatest_power_);
  if (sizes_ > 0) page.answer.insert(page.answer.begin(), on_size());
}

}  // namespace thetahat::report
