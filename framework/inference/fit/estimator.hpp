// An estimator plugin, prepared for one method. Every call into it can throw a PluginError.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <set>
#include "inference/fit/model_adapter.hpp"
#include "inference/fit/plugin_objective.hpp"

namespace thetahat::fit {

/// What an estimator says of itself when it is prepared.
struct Declarations {
  std::vector<std::string> estimands;  ///< those that it gives as plain values
  std::set<std::size_t> tests;         ///< the places of those that are tests
  std::vector<std::string> diagnostics;
  std::uint32_t questions = 0;  ///< the TH_PREDICT questions that it answers
};

/// What an estimator claims of one data set: see th_result.
struct Answer {
  enum class Kind { values, optimum, closed_form, posterior };

  Kind kind;
  std::optional<PluginObjective> objective;
  const th_posterior* posterior;  ///< or null; beside an optimum, it is the one around that mode

  bool has_optimum() const { return kind == Kind::optimum || kind == Kind::closed_form; }
};

class Estimator {
 public:
  /// `method` must outlive it.
  /// `null_values` is as in Context.
  Estimator(const Method& method, ModelServices services, std::span<const double> null_values = {});

  const Declarations& declared() const { return declared_; }

  /// The plugin leaves any optimum in `point`. It sets the fit's diagnostics; and if it fails, the
  /// fit's status too.
  Answer fit(std::span<double> point, Fit& fit);
  /// The estimands that it has declared, as the last fit gave them. Without ends of its own, an
  /// interval is the estimate +- critical_value * se.
  void copy_declared(double degrees_of_freedom, intervals::CriticalValue& critical_value,
                     std::span<intervals::Estimate> estimates) const;
  /// How often the last fit and its checks have evaluated the model.
  std::size_t evaluations() const { return model_.evaluations() - evaluations_before_; }

  // What a trial fit shows. These speak of the last fit, which must be usable for the second.
  bool has_read_weights() const { return model_.has_read_weights(); }
  /// See Method. Nothing if that fit does not tell.
  std::optional<bool> has_own_objective();

  const LentRows& rows() const { return rows_; }
  /// For each of those rows in turn, one for each coordinate.
  std::vector<double> scores(std::span<const double> point);
  void conclude(th_conclusion& conclusion);
  void predict(const th_query& query);

  /// Throws what has gone wrong in the host while it was called by the plugin's objective.
  void rethrow() { error_.rethrow(); }

 private:
  Answer answer_in(const th_result& result) const;

  const Method& method_;
  ModelServices services_;
  DeferredError error_;
  LentRows rows_;
  ModelAdapter model_;
  DataAdapter data_;
  Declarations declared_;
  std::unique_ptr<void, void (*)(void*)> state_;
  /// The declared estimates, then their errors, lower ends, upper ends, degrees of freedom and
  /// p-values.
  std::vector<double> values_, null_values_;
  std::size_t evaluations_before_ = 0;
  const th_objective* last_objective_ = nullptr;  ///< null unless the last answer was an optimum
  std::span<const double> last_point_;
};

}  // namespace thetahat::fit
