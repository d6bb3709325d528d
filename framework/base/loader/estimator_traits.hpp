// What kind of estimator a plugin is, read once from its descriptor. See the TH_ESTIMATOR flags.
#pragma once

#include <thetahat/abi.h>

#include <algorithm>
#include <span>

#include "base/loader/abi_growth.hpp"

namespace thetahat::loader {

struct EstimatorTraits {
  EstimatorTraits() = default;
  explicit EstimatorTraits(const th_estimator& estimator)
      : fits_model((estimator.flags & TH_ESTIMATOR_LIKELIHOOD) != 0),
        solves_equations((estimator.flags & TH_ESTIMATOR_EQUATIONS) != 0),
        minimises_loss((estimator.flags & TH_ESTIMATOR_LOSS) != 0),
        has_own_likelihood((estimator.flags & TH_ESTIMATOR_OWN_LIKELIHOOD) != 0),
        gives_scores(has_own_likelihood && has_scores(estimator)),
        penalises((estimator.flags & TH_ESTIMATOR_PENALISED) != 0),
        has_one_optimum((estimator.flags & TH_ESTIMATOR_ONE_OPTIMUM) != 0),
        is_plain_mle((estimator.flags & TH_ESTIMATOR_PLAIN_MLE) != 0),
        restricts_likelihood((estimator.flags & TH_ESTIMATOR_RESTRICTED) != 0),
        gives_posterior((estimator.flags & TH_ESTIMATOR_POSTERIOR) != 0),
        takes_prior((estimator.flags & TH_ESTIMATOR_PRIOR) != 0),
        takes_many_parameters((estimator.flags & TH_ESTIMATOR_MANY_PARAMETERS) != 0),
        takes_centred_covariates((estimator.flags & TH_ESTIMATOR_UNCENTRED) == 0),
        reads_statements((estimator.flags & TH_ESTIMATOR_STATEMENTS) != 0),
        reads_row_expressions((estimator.flags & TH_ESTIMATOR_ROW_EXPRESSIONS) != 0),
        reads_all_columns((estimator.flags & TH_ESTIMATOR_ALL_COLUMNS) != 0),
        reads_values((estimator.flags & TH_ESTIMATOR_VALUES) != 0),
        uses_optimizer(estimator.optimizer != nullptr),
        concludes(estimator.conclude != nullptr),
        predicts(estimator.predict != nullptr),
        runs_a_program(std::ranges::count(std::span(estimator.options, estimator.option_count),
                                          TH_OPTION_PROGRAM, &th_option::type) > 0) {}

  /// Whether its objective is the model's likelihood, or its loss, whose kinks the host smooths.
  bool has_kinks_smoothed() const { return !solves_equations && !gives_posterior; }

  /// Whether the host may search its objective from several starts.
  bool seeks_best_optimum() const { return uses_optimizer && !gives_posterior; }

  bool fits_model = false, solves_equations = false, minimises_loss = false;
  bool has_own_likelihood = false, gives_scores = false, penalises = false, has_one_optimum = false;
  bool is_plain_mle = false, restricts_likelihood = false, gives_posterior = false;
  bool takes_prior = false, takes_many_parameters = false, takes_centred_covariates = true;
  bool reads_statements = false, reads_row_expressions = false, reads_all_columns = false;
  bool reads_values = false;
  bool uses_optimizer = false, concludes = false, predicts = false, runs_a_program = false;
};

}  // namespace thetahat::loader
