#include "report/figures/predictive_findings.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace thetahat::report {
namespace {

/// sqrt(n var(a - b)) over the n rows that the counts stand for, as R's loo_compare.
double paired_error(const std::vector<double>& a, const std::vector<double>& b) {
  if (a.size() != b.size()) return not_a_number;
  double rows = 0, mean = 0, squares = 0;
  for (std::size_t i = 0; i + 1 < a.size(); i += 2) {
    const double difference = a[i + 1] - b[i + 1];
    const double change = difference - mean;
    rows += a[i];
    mean += change * a[i] / rows;
    squares += a[i] * change * (difference - mean);
  }
  return std::sqrt(rows * squares / (rows - 1));
}

}  // namespace

void PredictiveFindings::add(std::size_t scenario, std::size_t method, const StoredFit& fit) {
  if (usable(fit.status())) add_checks(scenario, method, fit);
  const std::optional<std::size_t> first = design_.cell(scenario, method).first_loo_score();
  if (first && !std::isnan(fit.score(*first))) {
    const auto score = [&](std::size_t k) { return fit.score(*first + k); };
    const std::span<const double> by_row = fit.attachment(store::row_elpd_attachment);
    unranked_.push_back({{scenario, method, score(0), score(1), score(2), score(3), score(4)},
                         {by_row.begin(), by_row.end()}});
  }
  if (method + 1 == design_.catalogue().scenarios[scenario].cells.size()) rank();
}

void PredictiveFindings::add_checks(std::size_t scenario, std::size_t method,
                                    const StoredFit& fit) {
  using enum store::EstimandField;
  const std::vector<store::EstimandEntry>& estimands = design_.cell(scenario, method).estimands;
  const std::size_t count = std::ranges::count(estimands, true, &store::EstimandEntry::is_check);
  if (count == 0) return;
  std::span<const double> replicates = fit.attachment(store::replicates_attachment);
  const std::size_t each = replicates.size() / count;
  for (std::size_t i = 0; i < estimands.size(); ++i) {
    if (!estimands[i].is_check) continue;
    std::vector<double> own(replicates.begin(), replicates.begin() + each);
    replicates = replicates.subspan(each);
    std::erase_if(own, [](double x) { return !std::isfinite(x); });
    std::ranges::sort(own);
    checks.push_back({scenario, method, estimands[i].name, fit.get(i, estimate), fit.get(i, lower),
                      fit.get(i, upper), fit.get(i, p_value), std::move(own)});
  }
}

void PredictiveFindings::rank() {
  std::ranges::stable_sort(unranked_, std::greater(),
                           [](const Unranked& each) { return each.reading.elpd; });
  std::map<std::size_t, std::vector<const Unranked*>> groups;
  for (const Unranked& each : unranked_)
    groups[design_.cell(each.reading.scenario, each.reading.method).loo_group].push_back(&each);
  for (const auto& [number, group] : groups) {
    std::vector<LooReading>& rivals = loo_rivals.emplace_back();
    for (const Unranked* each : group) {
      LooReading& reading = rivals.emplace_back(each->reading);
      reading.gap = group[0]->reading.elpd - reading.elpd;
      if (each != group[0]) reading.gap_se = paired_error(each->by_row, group[0]->by_row);
    }
  }
  unranked_.clear();
}

}  // namespace thetahat::report
