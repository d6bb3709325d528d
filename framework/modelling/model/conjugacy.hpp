// Families declare the form of their log density in each argument: see TH_FORM_OTHER and the rest.
// A sum of terms of one form has that form, so the posterior's follows from the model's text.
#pragma once

#include <vector>

#include "modelling/model/model.hpp"

namespace thetahat::model {

/// The TH_FORM of each parameter's posterior. `model` must have its bounds.
std::vector<std::uint32_t> posterior_forms(const ModelStatements& statements, const Model& model);

}  // namespace thetahat::model
