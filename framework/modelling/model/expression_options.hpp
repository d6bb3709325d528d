// The options of an estimator that are expressions of the data and the parameters.
#pragma once

#include <map>
#include <string>

#include "base/loader/options.hpp"
#include "base/loader/registry.hpp"
#include "input/experiment/experiment.hpp"

namespace thetahat::model {

/// Those that are set, by name. Throws an InputError.
inline std::map<std::string, language::Expression> expression_options(
    const experiment::ComponentChoice& estimator, const loader::Registry& registry) {
  std::map<std::string, language::Expression> all;
  for (const experiment::Setting& given : estimator.options) {
    const th_option* const option =
        loader::find_option(*registry.estimator(estimator.name).descriptor, given.key.text);
    if (option != nullptr && option->type == TH_OPTION_EXPRESSION)
      all.emplace(given.key.text, as_expression(given));
  }
  return all;
}

}  // namespace thetahat::model
