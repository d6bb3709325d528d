// Whether one search is enough for a model.
#pragma once
#include "modelling/model/model.hpp"

namespace thetahat::model {

/// True if the model has a closed form and no prior, or if each of its terms (statements, priors,
/// loss and penalty) is of one of two kinds. Either the term is concave, in scales for the
/// parameters on which all such terms agree; or its family declares one optimum, and no other term
/// has its parameters.
bool has_one_optimum(const Model& model);

}  // namespace thetahat::model
