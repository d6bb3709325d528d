#include "inference/procedures/learner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/loader/plugin_call.hpp"
#include "base/numerics/hash.hpp"
#include "inference/procedures/resampler.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::procedures {
namespace {

std::vector<std::uint32_t> all_rows(const graph::DataSet& data) {
  std::vector<std::uint32_t> rows(data.rows);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

Nodes weights_and_clusters(const plan::MethodPlan& plan) {
  const auto or_ones = [&](Node column) {
    return broadcast(column ? column : plan.graph->constant(1), per_row);
  };
  return {or_ones(plan.method.weights), or_ones(plan.method.cluster)};
}

}  // namespace

Learner::Learner(const plan::MethodPlan& plan, const graph::DataSet& data,
                 const graph::DataSet* fresh)
    : plan_(plan),
      learning_(plan.learning.value()),
      data_(data),
      fresh_(fresh),
      part_weights_(std::max<std::size_t>(data.capacity, 1)),
      part_(data),
      grouping_evaluator_(data, 0),
      grouping_(grouping_evaluator_.compile(weights_and_clusters(plan))),
      wholes_(learning_.candidates.size()),
      parts_(learning_.candidates.size()) {
  part_.columns.push_back(part_weights_.data());
  for (const numerics::Buffer& column : learning_.new_rows.columns) {
    given_.columns.push_back(column.empty() ? nullptr : column.data());
  }
}

Predictor& Learner::whole(std::size_t candidate) {
  std::unique_ptr<Predictor>& predictor = wholes_[candidate];
  if (!predictor) {
    predictor =
        std::make_unique<Predictor>(*plan_.graph, learning_.candidates[candidate].whole, data_);
    predictor->fitter().set_truths(truths_);
  }
  return *predictor;
}

Predictor& Learner::fit_part(std::size_t candidate, const Weights& weights) {
  std::unique_ptr<Predictor>& predictor = parts_[candidate];
  if (!predictor) {
    predictor = std::make_unique<Predictor>(
        *plan_.graph, learning_.candidates[candidate].reweighted.value(), part_);
  }
  std::ranges::copy(weights, part_weights_.begin());
  predictor->fit();
  return *predictor;
}

template <class Visitor>
bool Learner::for_each_fold(const Weights& weights, std::size_t folds, const char* purpose,
                            Visitor visit) {
  std::vector<std::uint32_t> rows = all_rows(data_);
  std::erase_if(rows, [&](std::uint32_t row) { return weights[row] == 0; });
  std::vector<double> clusters;
  clusters.reserve(rows.size());
  for (const std::uint32_t row : rows)
    clusters.push_back(plan_.method.cluster ? grouping_.result(1)[row] : row);
  Resampler units(std::max<std::size_t>(rows.size(), 1));
  units.begin(rows.size(), nullptr, clusters.data());
  const numerics::RandomStream stream{
      numerics::hash64(fmt::format("{} {}", purpose, data_.stream.key)), data_.stream.replication};

  const std::size_t count = units.plan_omissions(folds, stream);
  for (std::size_t fold = 0; fold < count; ++fold) {
    units.omit(fold);
    Weights training = weights;
    std::vector<std::uint32_t> held_out;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (units.weights()[i] != 0) continue;
      training[rows[i]] = 0;
      held_out.push_back(rows[i]);
    }
    if (!visit(training, Cases{data_, held_out, weights.data()})) return false;
  }
  return true;
}

std::optional<std::size_t> Learner::choose(const Weights& weights) {
  if (learning_.tuning_folds == 0) return 0;
  std::optional<std::size_t> best;
  double least = infinity;
  for (std::size_t candidate = 0; candidate < learning_.candidates.size(); ++candidate) {
    WeightedMean risk;
    const bool has_risk =
        for_each_fold(weights, learning_.tuning_folds, "tuning",
                      [&](const Weights& training, const Cases& held_out) {
                        Predictor& predictor = fit_part(candidate, training);
                        if (predictor.stands())
                          predictor.add_losses(held_out, learning_.loss_count, {&risk, 1});
                        return predictor.stands();
                      });
    if (!has_risk || std::isnan(risk.value())) {
      note("some values of 'tune' could not be fitted in every fold, and were passed over");
    } else if (!best || risk.value() < least) {
      best = candidate;
      least = risk.value();
    }
  }
  return best;
}

const fit::Fit& Learner::fit() {
  part_.rows = data_.rows;
  part_.stream = data_.stream;
  grouping_evaluator_.data_changed();
  grouping_.run();
  const Weights weights(grouping_.result(0), grouping_.result(0) + data_.rows);
  scores_.assign(learning_.scores.size(), not_a_number);
  predictions_.clear();
  fit_ = {.rows = static_cast<double>(data_.rows)};
  try {
    const std::optional<std::size_t> chosen = choose(weights);
    const std::string remark = fit_.message;
    Predictor& predictor = whole(chosen.value_or(0));
    chosen_ = &predictor;
    fit_ = predictor.fit();
    if (!chosen && usable(fit_.status))
      throw loader::PluginError("no value of 'tune' could be fitted in every fold");
    if (usable(fit_.status)) {
      note(remark);
      for (const double value : learning_.candidates[*chosen].reported)
        fit_.estimates.push_back({value});
    }
    if (chosen && predictor.stands()) judge(predictor, weights);
  } catch (const loader::PluginError& error) {
    fit_ = {.status = Status::error, .message = error.what(), .rows = fit_.rows};
    std::ranges::fill(scores_, not_a_number);
    predictions_.clear();
  }
  fit_.estimates.resize(plan_.estimands.size());
  fit_.diagnostics.resize(plan_.diagnostics.size(), not_a_number);
  return fit_;
}

void Learner::judge(Predictor& predictor, const Weights& weights) {
  const std::size_t losses = learning_.loss_count;
  std::vector<WeightedMean> train_risks(losses);
  predictor.add_losses({data_, all_rows(data_), weights.data()}, 0, train_risks);

  test_risks_.assign(losses, {});
  if (learning_.folds > 0) {
    cross_validate(weights);
  } else if (fresh_ != nullptr) {
    const std::vector<std::uint32_t> rows = all_rows(*fresh_);
    const Node column = plan_.method.weights;
    const Cases cases{*fresh_, rows, column ? fresh_->columns[column->index] : nullptr};
    test(predictor, cases);
    if (scores_.size() > 2 * losses) scores_.back() = predictor.divergence(cases);
  } else {
    test(predictor, {given_, learning_.new_rows.rows, learning_.new_rows.weights.data()});
  }
  for (std::size_t k = 0; k < losses; ++k) {
    scores_[2 * k] = train_risks[k].value();
    scores_[2 * k + 1] = test_risks_[k].value();
    if (std::isnan(train_risks[k].sum + test_risks_[k].sum))
      note("some rows have no prediction, so a risk is missing");
  }
}

void Learner::test(Predictor& predictor, const Cases& cases) {
  predictor.add_losses(cases, 0, test_risks_);
  if (learning_.keeps_predictions) predictor.describe(cases, predictions_);
}

void Learner::cross_validate(const Weights& weights) {
  const bool is_whole = for_each_fold(
      weights, learning_.folds, "folds", [&](const Weights& training, const Cases& held_out) {
        const std::optional<std::size_t> chosen = choose(training);
        Predictor* const predictor = chosen ? &fit_part(*chosen, training) : nullptr;
        if (predictor == nullptr || !predictor->stands()) return false;
        test(*predictor, held_out);
        return true;
      });
  if (is_whole) return;
  test_risks_.assign(test_risks_.size(), {});
  predictions_.clear();
  note(
      "a fold has no usable fit, as when all rows of a level are held out, so nothing is "
      "cross-validated");
}

void Learner::note(const std::string& remark) {
  if (fit_.message.find(remark) == std::string::npos) fit_.note(remark);
}

}  // namespace thetahat::procedures
