#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/number_text.hpp"
#include "report/page/answer.hpp"

namespace thetahat::report {
namespace {

using Readings = std::vector<Reading>;

Readings numbers_among(Readings readings) {
  std::erase_if(readings, [](const Reading& reading) { return std::isnan(reading.value); });
  return readings;
}

std::string method_of(const FactorialDesign& design, const Reading& reading) {
  return design.quoted(reading.method);
}

std::string origin(const FactorialDesign& design, const Reading& reading) {
  return design.origin(reading.scenario, reading.method);
}

/// An interval is some four standard errors wide.
std::string rounded_to_interval(double value, const Reading& reading) {
  const double error = (reading.upper - reading.lower) / 4;
  return rounded_to_error(
      value, error > 0 && std::isfinite(error) ? error : std::abs(reading.value) / 100);
}

std::string with_interval(const FactorialDesign& design, const Reading& reading, bool names_level) {
  std::string text = rounded_to_interval(reading.value, reading);
  if (!(reading.lower <= reading.upper)) return text;
  return fmt::format(
      "{} ({}{} to {})", text, names_level ? percent(design.catalogue().level) + " interval " : "",
      rounded_to_interval(reading.lower, reading), rounded_to_interval(reading.upper, reading));
}

std::string on_ranking(const FitFindings& fits) {
  std::vector<Readings> groups = fits.aic_rivals();
  if (groups.empty()) return "";
  std::map<std::size_t, std::size_t> wins;
  for (const Readings& rivals : groups) ++wins[rivals[0].method];
  if (groups.size() > 1) {
    const auto [method, count] =
        *std::ranges::max_element(wins, {}, [](const auto& entry) { return entry.second; });
    return fmt::format("The model {} has the least AIC in {} of {}.", fits.design.quoted(method),
                       grouped(count), counted(groups.size(), "comparison"));
  }
  const Readings& rivals = groups[0];
  const double lead = rivals[1].value - rivals[0].value;
  return fmt::format("Of {}{}, {} has the least AIC, {}{} below {}.",
                     counted(rivals.size(), "model"), fits.design.at_setting(rivals[0].scenario),
                     method_of(fits.design, rivals[0]), lead <= 2 ? "though only " : "",
                     rounded_to_place(lead, lead < 10 ? -2 : -1),
                     method_of(fits.design, rivals[1]));
}

std::string on_evidence(const FitFindings& fits) {
  const std::vector<Readings> groups = fits.evidence_rivals();
  if (groups.size() != 1) return "";
  const Readings& rivals = groups[0];
  const double gap = rivals[0].value - rivals[1].value;
  if (gap < std::log(1.5)) return "";
  return fmt::format("The data favour {} over {} by a Bayes factor of {}{}.",
                     method_of(fits.design, rivals[0]), method_of(fits.design, rivals[1]),
                     gap < std::log(3) ? "only " : "",
                     gap < 13 ? rounded_to_error(std::exp(gap), std::exp(gap))
                              : fmt::format("10^{:.0f}", gap / std::log(10)));
}

std::string on_loo(const FitFindings& fits) {
  const std::vector<std::vector<LooReading>>& groups = fits.predictive.loo_rivals;
  if (groups.size() != 1 || groups[0].size() < 2) return "";
  const LooReading& second = groups[0][1];
  return fmt::format(
      "Leaving out one row at a time, {} predicts best: its elpd is {}{} above that "
      "of {}, with a standard error of {}.",
      fits.design.quoted(groups[0][0].method),
      second.gap < std::max(4.0, 2 * second.gap_se) ? "only " : "",
      rounded_to_place(second.gap, -1), fits.design.quoted(second.method),
      rounded_to_place(second.gap_se, -1));
}

/// The leading estimand that the best model has, if there is one.
std::string on_estimate(const FitFindings& fits) {
  const FactorialDesign& design = fits.design;
  const std::vector<Readings> groups = fits.aic_rivals();
  for (std::size_t k = 0; k < fits.estimands.size(); ++k) {
    Readings readings = numbers_among(fits.estimates[k].readings);
    if (groups.size() == 1 && design.scenarios() == 1)
      std::erase_if(readings,
                    [&](const Reading& reading) { return reading.method != groups[0][0].method; });
    if (readings.empty()) continue;
    const std::string opening = "The estimate of " + fits.estimands[k].name;
    const std::string first =
        with_interval(design, readings[0], true) + origin(design, readings[0]);
    if (readings.size() == 1) return fmt::format("{} is {}.", opening, first);
    if (readings.size() == 2)
      return fmt::format("{} is {}, and {}{}.", opening, first,
                         with_interval(design, readings[1], false), origin(design, readings[1]));
    const auto [least, greatest] = std::ranges::minmax(readings, {}, &Reading::value);
    return fmt::format("{} ranges from {}{}, up to {}{}.", opening,
                       with_interval(design, least, true), origin(design, least),
                       with_interval(design, greatest, false), origin(design, greatest));
  }
  return "";
}

std::string on_likelihood(const FitFindings& fits) {
  const Readings readings = numbers_among(fits.log_likelihoods);
  if (readings.empty()) return "";
  const Reading best = std::ranges::max(readings, {}, &Reading::value);
  const std::string value = rounded_to_place(best.value, -3);
  if (readings.size() == 1) return fmt::format("The log likelihood is {}.", value);
  return fmt::format("The greatest of the {} log likelihoods is {}{}.", grouped(readings.size()),
                     value, origin(fits.design, best));
}

std::string on_risk(const FactorialDesign& design, const std::vector<PlottedQuantity>& risks) {
  const Readings readings = risks.empty() ? Readings() : numbers_among(risks[0].readings);
  if (readings.empty()) return "";
  const Reading best = std::ranges::min(readings, {}, &Reading::value);
  return fmt::format("The {}test risk under {} is {:.4g}{}.", readings.size() > 1 ? "least " : "",
                     risks[0].label, best.value, origin(design, best));
}

}  // namespace

std::vector<std::string> fit_answer(const FitFindings& fits,
                                    const std::vector<PlottedQuantity>& risks) {
  std::vector<std::string> all{on_risk(fits.design, risks),
                               on_ranking(fits),
                               on_loo(fits),
                               on_evidence(fits),
                               risks.empty() ? on_estimate(fits) : "",
                               on_likelihood(fits)};
  std::erase(all, "");
  all.resize(std::min<std::size_t>(all.size(), 2));
  return all;
}

}  // namespace thetahat::report
