#pragma once

#include <thetahat/abi.h>

#include <vector>

#include "modelling/model/model.hpp"
#include "modelling/model/transform.hpp"

namespace thetahat::model {

/// A model's parameters as a plugin sees them.
class ParameterTables {
 public:
  /// Only where `has_fixed_references` does a share of a simplex name its coordinate.
  ParameterTables(const Model& model, const Transform& transform, bool has_fixed_references);
  ParameterTables(const ParameterTables&) = delete;
  ParameterTables& operator=(const ParameterTables&) = delete;

  const std::vector<const th_parameter*>& tables() const { return tables_; }
  void take_bounds(const Transform& transform);

 private:
  std::vector<th_parameter> described_;
  std::vector<const th_parameter*> tables_;
};

}  // namespace thetahat::model
