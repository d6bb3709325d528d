#include "modelling/model/constraints/parameter_tables.hpp"

namespace thetahat::model {

ParameterTables::ParameterTables(const Model& model, const Transform& transform,
                                 bool has_fixed_references) {
  const std::vector<std::uint32_t>& forms = model.prior_outline.forms;
  for (std::size_t i = 0; i < model.parameters.size(); ++i) {
    const compiler::Parameter& parameter = model.parameters[i];
    described_.push_back({sizeof(th_parameter), TH_NO_COORDINATE, 0,
                          forms.empty() ? TH_FORM_OTHER : forms[i], parameter.name.c_str(),
                          parameter.bounds.lower, parameter.bounds.upper});
  }
  for (std::uint32_t j = 0; j < transform.dimension(); ++j) {
    if (has_fixed_references || !transform.is_of_simplex(j))
      described_[transform.parameter_of(j)].coordinate = j;
  }
  std::uint32_t group = 0;
  for (const auto* groups : {&model.simplexes, &model.covariances}) {
    for (const std::vector<std::uint32_t>& members : *groups) {
      ++group;
      for (const std::uint32_t member : members) described_[member].group = group;
    }
  }
  for (std::size_t i = 0; i < described_.size(); ++i) {
    if (model.parameters[i].has_dependent_bound()) described_[i].group = ++group;
  }
  for (const th_parameter& each : described_) tables_.push_back(&each);
}

void ParameterTables::take_bounds(const Transform& transform) {
  for (std::size_t i = 0; i < described_.size(); ++i) {
    described_[i].lower = transform.bounds(i).lower;
    described_[i].upper = transform.bounds(i).upper;
  }
}

}  // namespace thetahat::model
