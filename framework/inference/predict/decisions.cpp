#include "inference/predict/decisions.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/numerics/special.hpp"

namespace thetahat::predict {
namespace {

/// Normal scores beyond this leave a probability too near 1 for a double.
constexpr double widest_score = 7.5;
/// The search for a decision scans whole normal scores out to this, and then halves its step.
constexpr int widest_scan = 6, decision_halvings = 22;

Numbers copied(const double* values, std::size_t count) { return {values, values + count}; }

Numbers asked(PredictiveDistribution& predictive, std::uint32_t question,
              const double* at = nullptr) {
  Numbers answers(predictive.rows());
  predictive.ask(question, at, answers.data());
  return answers;
}

Numbers losses_of(PredictiveDistribution& predictive, const model::Loss& loss,
                  const Numbers& decisions, const Numbers& truths) {
  const std::size_t count = truths.size();
  Numbers losses =
      loss.kind == model::Loss::Kind::own
          ? copied(predictive.loss(loss.value, decisions.data(), truths.data(), count), count)
          : Numbers(count);
  for (std::size_t i = 0; i < count; ++i) {
    const double error = decisions[i] - truths[i];
    if (loss.kind == model::Loss::Kind::squared) losses[i] = error * error;
    if (loss.kind == model::Loss::Kind::absolute) losses[i] = std::abs(error);
    if (loss.kind == model::Loss::Kind::zero_one) losses[i] = error != 0 ? 1 : 0;
    if (std::isnan(decisions[i]) || std::isnan(truths[i])) losses[i] = not_a_number;
  }
  return losses;
}

std::vector<Numbers> probabilities_of(const PredictiveDistribution::OutcomeTable& outcomes) {
  std::vector<Numbers> probabilities = outcomes.log_probabilities;
  for (Numbers& of_outcome : probabilities) {
    for (double& value : of_outcome) value = std::exp(value);
  }
  return probabilities;
}

/// The first of the outcomes themselves that is best; but under squared loss, their mean.
Numbers decide_among_outcomes(PredictiveDistribution& predictive, const model::Loss& loss) {
  const Numbers values = predictive.outcomes().values;
  const std::vector<Numbers> probabilities = probabilities_of(predictive.outcomes());
  const auto expected = [&](const Numbers& by_outcome) {
    Numbers means(predictive.rows());
    for (std::size_t k = 0; k < values.size(); ++k) {
      for (std::size_t i = 0; i < means.size(); ++i) {
        if (probabilities[k][i] != 0) means[i] += probabilities[k][i] * by_outcome[k];
      }
    }
    return means;
  };
  if (loss.kind == model::Loss::Kind::squared) return expected(values);

  Numbers decisions(predictive.rows(), not_a_number);
  Numbers least(predictive.rows(), infinity);
  for (const double candidate : values) {
    const Numbers risks =
        expected(losses_of(predictive, loss, Numbers(values.size(), candidate), values));
    for (std::size_t i = 0; i < risks.size(); ++i) {
      if (!(risks[i] < least[i])) continue;
      least[i] = risks[i];
      decisions[i] = candidate;
    }
  }
  return decisions;
}

Numbers quantiles_at(PredictiveDistribution& predictive, Numbers scores) {
  for (double& z : scores) z = numerics::normal_cdf(z);
  return asked(predictive, TH_PREDICT_QUANTILE, scores.data());
}

/// Quantiles by their normal score. Those of a posterior predictive are slow to find, so they are
/// tabulated once, and then read off a cubic through the four nearest.
class Quantiles {
 public:
  explicit Quantiles(PredictiveDistribution& predictive) : predictive_(predictive) {
    for (int k = 0; predictive.has_posterior() && k <= 2 * reach / spacing; ++k)
      table_.push_back(quantiles_at(predictive, Numbers(predictive.rows(), k * spacing - reach)));
  }

  Numbers at(Numbers scores) const {
    if (table_.empty()) return quantiles_at(predictive_, std::move(scores));
    for (std::size_t i = 0; i < scores.size(); ++i) {
      const double place = (std::clamp(scores[i], -reach, reach) + reach) / spacing;
      const std::size_t k = std::clamp<std::size_t>(place, 1, table_.size() - 3);
      const double t = place - static_cast<double>(k);
      const double cubic =
          (t - 1) * (t - 2) * ((t + 1) * table_[k][i] / 2 - t * table_[k - 1][i] / 6) +
          (t + 1) * t * ((t - 1) * table_[k + 2][i] / 6 - (t - 2) * table_[k + 1][i] / 2);
      scores[i] = std::max(table_[k - 1][i], std::min(cubic, table_[k + 2][i]));
    }
    return scores;
  }

 private:
  static constexpr double reach = 6;
  static constexpr double spacing = 0.25;

  PredictiveDistribution& predictive_;
  std::vector<Numbers> table_;
};

/// The expected loss of deciding on the quantile at each row's normal score. A loss tends to have
/// its kink at the decision, so each side has its own five-point Gauss-Legendre panels.
Numbers risks_at(PredictiveDistribution& predictive, const Quantiles& quantiles,
                 const model::Loss& loss, const Numbers& scores) {
  constexpr int panels = 6;
  constexpr std::array<std::array<double, 2>, 5> rule{{{-0.9061798459386640, 0.2369268850561891},
                                                       {-0.5384693101056831, 0.4786286704993665},
                                                       {0, 0.5688888888888889},
                                                       {0.5384693101056831, 0.4786286704993665},
                                                       {0.9061798459386640, 0.2369268850561891}}};
  const Numbers decisions = quantiles.at(scores);
  Numbers risks(scores.size());
  Numbers z(scores.size());
  for (const double end : {-widest_score, widest_score}) {
    for (int panel = 0; panel < panels; ++panel) {
      for (const auto& [node, weight] : rule) {
        const double fraction = (panel + (1 + node) / 2) / panels;
        for (std::size_t i = 0; i < z.size(); ++i) z[i] = std::lerp(scores[i], end, fraction);
        const Numbers losses = losses_of(predictive, loss, decisions, quantiles.at(z));
        for (std::size_t i = 0; i < z.size(); ++i) {
          risks[i] += weight * std::abs(end - scores[i]) * std::exp(-z[i] * z[i] / 2) * losses[i];
        }
      }
    }
  }
  return risks;
}

/// A scan of the normal scores, and then steps that halve around the best so far.
Numbers decide_on_the_line(PredictiveDistribution& predictive, const model::Loss& loss) {
  const Quantiles quantiles(predictive);
  Numbers best(predictive.rows(), 0);
  Numbers least = risks_at(predictive, quantiles, loss, best);
  const auto try_scores = [&](const Numbers& scores) {
    const Numbers risks = risks_at(predictive, quantiles, loss, scores);
    for (std::size_t i = 0; i < risks.size(); ++i) {
      if (!(risks[i] < least[i])) continue;
      least[i] = risks[i];
      best[i] = scores[i];
    }
  };
  for (int score = -widest_scan; score <= widest_scan; ++score)
    try_scores(Numbers(best.size(), score));
  for (int halving = 1; halving <= decision_halvings; ++halving) {
    Numbers below = best, above = best;
    for (double& score : below) score -= std::ldexp(1, -halving);
    for (double& score : above) score += std::ldexp(1, -halving);
    try_scores(below);
    try_scores(above);
  }
  Numbers decisions = quantiles.at(best);
  for (std::size_t i = 0; i < decisions.size(); ++i) {
    if (std::isnan(least[i])) decisions[i] = not_a_number;
  }
  return decisions;
}

Numbers decide(PredictiveDistribution& predictive, const model::Loss& loss) {
  const model::Prediction& prediction = predictive.prediction();
  const std::size_t rows = predictive.rows();
  if (prediction.decision) return copied(predictive.evaluate(prediction.decision), rows);
  if (prediction.is_finite()) return decide_among_outcomes(predictive, loss);
  if (loss.kind == model::Loss::Kind::squared) return asked(predictive, TH_PREDICT_MEAN);
  if (predictive.is_same_for_all() && rows > 1) {
    predictive.set_rows(1);
    Numbers decisions(rows, decide(predictive, loss)[0]);
    predictive.set_rows(rows);
    return decisions;
  }
  if (loss.kind == model::Loss::Kind::absolute) return quantiles_at(predictive, Numbers(rows, 0));
  return prediction.is_count ? decide_among_outcomes(predictive, loss)
                             : decide_on_the_line(predictive, loss);
}

Numbers log_scores(PredictiveDistribution& predictive, const Numbers& truths) {
  const model::Prediction& prediction = predictive.prediction();
  if (prediction.censored_score)
    return copied(predictive.evaluate(prediction.censored_score), truths.size());
  if (!prediction.is_finite()) return asked(predictive, TH_PREDICT_LOG_DENSITY, truths.data());
  const PredictiveDistribution::OutcomeTable& outcomes = predictive.outcomes();
  Numbers scores(truths.size(), -infinity);
  for (std::size_t i = 0; i < truths.size(); ++i) {
    const auto found = std::ranges::find(outcomes.values, truths[i]);
    if (found != outcomes.values.end())
      scores[i] = outcomes.log_probabilities[found - outcomes.values.begin()][i];
    if (std::isnan(truths[i])) scores[i] = not_a_number;
  }
  return scores;
}

}  // namespace

std::vector<double> losses_met(PredictiveDistribution& predictive, const model::Loss& loss) {
  const Numbers truths =
      copied(predictive.evaluate(predictive.prediction().target), predictive.rows());
  if (loss.kind != model::Loss::Kind::log)
    return losses_of(predictive, loss, decide(predictive, loss), truths);
  Numbers losses = log_scores(predictive, truths);
  for (double& value : losses) value = 0 - value;
  return losses;
}

}  // namespace thetahat::predict
