#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text/text.hpp"
#include "report/number_text.hpp"
#include "report/page/answer.hpp"
#include "report/shown.hpp"

namespace thetahat::report {
namespace {

/// The least lead and the least bias that the report remarks on, in Monte Carlo standard errors.
constexpr double clear_lead = 3, clear_bias = 4;

struct Entrant {
  std::size_t method;
  measures::Figure figure;
  double paired_error;  ///< of the difference from the first method; infinite if unknown
};

bool is_tied(const Entrant& other, const Entrant& best) {
  constexpr double tie_tolerance = 1e-6;
  return other.figure.value <= best.figure.value + tie_tolerance * std::abs(best.figure.value);
}

/// The error of a difference is at most the sum of the errors of two steps by way of the baseline.
bool is_clearly_behind(const Entrant& other, const Entrant& best) {
  const double lead = other.figure.value - best.figure.value;
  const double error =
      std::fmin(other.figure.mcse + best.figure.mcse, other.paired_error + best.paired_error);
  return std::isinf(lead) || lead > clear_lead * error;
}

/// "83.0%": to the place of its Monte Carlo error, and at most to a tenth.
std::string percent_text(const measures::Figure& proportion) {
  return rounded_to_place(100 * proportion.value, proportion.mcse < 0.01 ? -1 : 0) + "%";
}

/// A sentence on the posterior that is furthest from calibrated, if the gap exceeds chance.
std::string on_calibration(const StudyFindings& study) {
  constexpr double chance = 2e-4;         // for each of some 50 curves
  constexpr double sampler_noise = 0.02;  // smaller gaps may come from a sampler's own error
  double worst = sampler_noise;
  std::string sentence;
  for (const EstimandFindings& findings : study.estimands) {
    for (const auto& [scenario, details] : findings.details) {
      for (const auto& [method, detail] : details) {
        if (detail.calibrations() == 0 || detail.performance.fixed_truth) continue;
        const auto [least, greatest] = std::ranges::minmax(detail.ecdf_differences());
        const double gap = std::max(-least, greatest);
        if (gap <= std::max(worst, dkw_half_width(detail.calibrations(), chance))) continue;
        worst = gap;
        sentence = fmt::format(
            "The posterior of {}{} is not calibrated: its probabilities are out by up to {:.2f}.",
            findings.estimand.name, study.design.origin(scenario, method), gap);
      }
    }
  }
  return sentence;
}

}  // namespace

StudyAnswer::StudyAnswer(const FactorialDesign& design)
    : design_(design), check_(design.catalogue()), criterion_(choose_criterion(design)) {}

/// The user's own first loss, if there is one.
std::optional<StudyAnswer::Criterion> StudyAnswer::choose_criterion(const FactorialDesign& design) {
  for (const store::ScoreEntry& score : design.cell(0, 0).scores) {
    if (score.role == store::ScoreEntry::Role::test_risk)
      return Criterion{score.measure, "", "test risk under " + score.measure + " loss", true};
  }
  for (const store::ScoreEntry& score : design.cell(0, 0).scores) {
    if (!score.estimand.empty() && shows_estimand(design.catalogue(), score.estimand) &&
        shows_measure(design.catalogue(), score.measure))
      return Criterion{score.measure, score.estimand,
                       "mean " + score.measure + " for " + score.estimand, true};
  }
  const std::vector<Featured> featured = design.featured(1);
  if (featured.empty() ||
      !(shows_measure(design.catalogue(), "rmse") || shows_measure(design.catalogue(), "mse")))
    return std::nullopt;
  return Criterion{"mse", featured[0].name, "RMSE for " + featured[0].name};
}

void StudyAnswer::add(std::size_t scenario, const std::vector<measures::CellMeasures>& cells) {
  for (std::size_t method = 0; method < cells.size(); ++method) {
    const std::vector<measures::EstimandPerformance>& estimands =
        cells[method].performance.estimands;
    for (std::size_t place = 0; place < estimands.size(); ++place) {
      if (design_.cell(scenario, method).estimands[place].is_shown)
        add_estimand(scenario, method, place, estimands[place]);
    }
    add_optimism(scenario, method, cells[method].performance);
    add_undefined(scenario, method, cells[method].performance);
  }
  if (criterion_) add_contest(scenario, cells, *criterion_);
}

void StudyAnswer::add_optimism(std::size_t scenario, std::size_t method,
                               const measures::Performance& performance) {
  const std::vector<store::ScoreEntry>& scores = design_.cell(scenario, method).scores;
  const std::size_t k =
      std::ranges::find(scores, store::ScoreEntry::Role::test_risk, &store::ScoreEntry::role) -
      scores.begin();
  if (k == 0 || k == scores.size()) return;
  const measures::Figure &train = performance.scores[k - 1], &test = performance.scores[k];
  const double gap = std::abs(test.value - train.value);
  if (!(gap > most_optimistic_.extremity)) return;
  most_optimistic_ = {gap, fmt::format("{} {} loss is {} in training and {} in testing{}.",
                                       design_.scenarios() * design_.methods().size() > 1
                                           ? "Where they differ most, the mean"
                                           : "The mean",
                                       scores[k].measure, with_error(train), with_error(test),
                                       design_.origin(scenario, method))};
}

void StudyAnswer::add_undefined(std::size_t scenario, std::size_t method,
                                const measures::Performance& performance) {
  for (std::size_t place = 0; place < performance.estimands.size(); ++place) {
    const std::uint64_t lacking = performance.fits_without_value(place);
    if (lacking == 0 || !design_.cell(scenario, method).estimands[place].is_shown) continue;
    ++undefined_;
    const double share = static_cast<double>(lacking) / performance.usable_fits;
    if (share <= most_undefined_.extremity) continue;
    most_undefined_ = {share, fmt::format("There is no value for {}{} in {} of {}",
                                          design_.cell(scenario, method).estimands[place].name,
                                          design_.origin(scenario, method), grouped(lacking),
                                          counted(performance.usable_fits, "usable fit"))};
  }
}

void StudyAnswer::add_estimand(std::size_t scenario, std::size_t method, std::size_t place,
                               const measures::EstimandPerformance& estimand) {
  const auto subject = [&] {
    return design_.cell(scenario, method).estimands[place].name + design_.origin(scenario, method);
  };
  if (const measures::Figure* coverage = estimand.find("coverage");
      coverage != nullptr && coverage->replications > 0 &&
      shows_measure(design_.catalogue(), "coverage")) {
    ++coverages_;
    const bool is_short = check_.falls_short(*coverage), is_over = check_.exceeds(*coverage);
    short_ += is_short ? 1 : 0;
    over_ += is_over ? 1 : 0;
    Record& record = is_short ? shortest_ : most_over_;
    const double gap = std::abs(coverage->value - design_.catalogue().level);
    if ((is_short || is_over) && gap > record.extremity)
      record = {gap, percent_text(*coverage) + " for " + subject()};
  }
  if (const measures::Figure* bias = estimand.find("bias");
      bias != nullptr && bias->replications > 1 && shows_measure(design_.catalogue(), "bias")) {
    has_bias_ = true;
    const double errors = std::isinf(bias->value) ? INFINITY : std::abs(bias->value) / bias->mcse;
    const double spreads = errors / std::sqrt(static_cast<double>(bias->replications));
    if (errors > clear_bias && spreads > most_biased_.extremity) {
      most_biased_ = {spreads,
                      fmt::format("Relative to the spread, the bias is largest for {}: {}{}.",
                                  subject(), with_error(*bias),
                                  estimand.fixed_truth
                                      ? ", where the truth is " + rounded(*estimand.fixed_truth)
                                      : "")};
    }
  }
  const measures::Figure* mean = estimand.find("mean");
  if (first_mean_.empty() && mean != nullptr && mean->replications > 0)
    first_mean_ = fmt::format("The mean of {} is {}.", subject(), with_error(*mean));
}

const measures::Figure* StudyAnswer::Criterion::in(const store::Cell& cell,
                                                   const measures::Performance& performance) const {
  if (!is_score) {
    const std::optional<std::size_t> place = Featured{estimand}.place_in(cell);
    return place ? performance.estimands[*place].find(measure) : nullptr;
  }
  for (std::size_t k = cell.scores.size(); k-- > 0;) {  // A test risk follows its training risk.
    if (cell.scores[k].measure == measure && cell.scores[k].estimand == estimand)
      return &performance.scores[k];
  }
  return nullptr;
}

void StudyAnswer::add_contest(std::size_t scenario,
                              const std::vector<measures::CellMeasures>& cells,
                              const Criterion& criterion) {
  const std::uint64_t replications = design_.catalogue().replications_of(scenario);
  std::vector<Entrant> entrants;
  for (std::size_t method = 0; method < cells.size(); ++method) {
    const measures::Figure* figure =
        criterion.in(design_.cell(scenario, method), cells[method].performance);
    if (figure == nullptr || std::isnan(figure->value)) continue;
    Entrant& entrant = entrants.emplace_back(Entrant{method, *figure, method == 0 ? 0 : INFINITY});
    // The paired error applies to this difference only if the pairing left out no replication.
    for (const auto& [estimand, measure, difference] : cells[method].comparisons) {
      if (measure == criterion.measure && estimand == criterion.estimand &&
          difference.replications == replications)
        entrant.paired_error = difference.mcse;
    }
    contest_has_failures_ |= figure->replications < replications;
  }
  if (entrants.size() < 2) return;
  has_contest_ = true;
  const Entrant best =
      std::ranges::min(entrants, {}, [](const Entrant& each) { return each.figure.value; });
  const auto others = std::partition(entrants.begin(), entrants.end(),
                                     [&](const Entrant& each) { return is_tied(each, best); });
  if (others == entrants.end()) return;
  const bool is_clear = std::all_of(
      others, entrants.end(), [&](const Entrant& each) { return is_clearly_behind(each, best); });
  std::set<std::size_t> leaders;
  for (auto leader = entrants.begin(); leader != others; ++leader) leaders.insert(leader->method);
  ++wins_[leaders].all;
  wins_[leaders].clear += is_clear ? 1 : 0;
}

std::string StudyAnswer::on_undefined() const {
  const std::string others =
      undefined_ > 1 ? "; values are lacking in " + counted(undefined_ - 1, "other case") + " too"
                     : "";
  return most_undefined_.sentence + ", which its figures leave out" + others + ".";
}

std::string StudyAnswer::on_coverage() const {
  if (coverages_ == 0) return "";
  const std::string intervals = fmt::format("The {} intervals", percent(design_.catalogue().level));
  const auto cases = [&](std::size_t count, const char* extreme) {
    if (coverages_ == 1) return std::string(":");
    return fmt::format(" in {} {} cases{}", count == coverages_ ? "all" : grouped(count) + " of",
                       grouped(coverages_), count == 1 ? ":" : extreme);
  };
  if (short_ > 0)
    return fmt::format("{} cover too seldom{} {}.", intervals, cases(short_, ", down to"),
                       shortest_.sentence);
  if (over_ > 0) {
    return fmt::format("{} never clearly fall short, and cover too often{} {}.", intervals,
                       cases(over_, ", up to"), most_over_.sentence);
  }
  return intervals + " cover as they should, within Monte Carlo error.";
}

/// "with “MLE” in 3 of 4 scenarios (clearly in 2)".
std::string StudyAnswer::on_leaders(const std::set<std::size_t>& methods, Wins wins,
                                    bool is_first) const {
  std::vector<std::string> names;
  names.reserve(methods.size());
  for (const std::size_t method : methods) names.push_back(design_.quoted(method));
  std::string text = "with " + text::list_of(names, "or");
  if (design_.scenarios() == 1) return text;
  text += wins.all == design_.scenarios() ? " in every scenario" : " in " + grouped(wins.all);
  if (is_first && wins.all < design_.scenarios())
    text += " of " + counted(design_.scenarios(), "scenario");
  if (wins.clear == wins.all) return text;
  return text + (wins.clear == 0 ? " (not clearly)" : " (clearly in " + grouped(wins.clear) + ")");
}

std::string StudyAnswer::on_contest(const Criterion& criterion) const {
  if (!has_contest_) return "";
  const char* const caveat = contest_has_failures_ ? ", over the fits that did not fail" : "";
  std::vector<std::pair<std::set<std::size_t>, Wins>> ranked(wins_.begin(), wins_.end());
  if (std::ranges::all_of(ranked, [](const auto& entry) { return entry.second.clear == 0; }))
    return fmt::format("No method is clearly best by the {}{}.", criterion.phrase, caveat);
  std::ranges::stable_sort(ranked, std::greater(),
                           [](const auto& entry) { return entry.second.all; });
  std::string leaders = on_leaders(ranked[0].first, ranked[0].second, true);
  if (ranked.size() > 1) leaders += ", and " + on_leaders(ranked[1].first, ranked[1].second, false);
  return fmt::format("The {} is least {}{}.", criterion.phrase, leaders, caveat);
}

std::vector<std::string> StudyAnswer::sentences(const StudyFindings& findings) const {
  const std::string contest = criterion_ ? on_contest(*criterion_) : "";
  const bool leads = criterion_ && criterion_->is_score;
  const bool has_winner =
      std::ranges::any_of(wins_, [](const auto& entry) { return entry.second.clear > 0; });
  const bool is_unbiased = has_bias_ && most_biased_.sentence.empty();
  // What was found comes before what was not.
  std::vector<std::string> all{leads ? contest : "",
                               on_calibration(findings),
                               on_coverage(),
                               !leads && has_winner ? contest : "",
                               most_biased_.sentence,
                               most_optimistic_.sentence,
                               !leads && !has_winner ? contest : "",
                               is_unbiased ? "No bias stands out from its Monte Carlo error." : ""};
  std::erase(all, "");
  if (all.empty() && !first_mean_.empty()) all = {first_mean_};
  all.resize(std::min<std::size_t>(all.size(), 2));
  if (undefined_ > 0) all.insert(all.begin(), on_undefined());
  return all;
}

}  // namespace thetahat::report
