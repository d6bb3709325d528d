// The studies in which an estimator is tried.
#pragma once

#include "app/plugin_check/check.hpp"

namespace thetahat::plugin_check {

struct Study {
  std::string label;
  experiment::ExperimentText text;
  std::size_t method = 0;
  bool is_standard = true;  ///< and not the user's
};

/// Each method of the setting's experiment that has the estimator. Without any, a few small studies
/// that suit its flags, at its default options; it may refuse some of them.
std::vector<Study> studies_of(const th_estimator& estimator, const Setting& setting);

/// For an estimator of row expressions: that of one normal column.
Study study_of_column(const th_estimator& estimator, double centre, double spread);

/// For one that gives a posterior: a few rows, whose mean is drawn from the prior. The posterior is
/// normal, so an approximation too must be right.
Study study_of_prior(const th_estimator& estimator);

}  // namespace thetahat::plugin_check
