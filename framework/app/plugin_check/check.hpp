// What `thetahat plugin check` asks of each kind of component.
#pragma once

#include <thetahat/abi.h>

#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/loader/registry.hpp"
#include "input/experiment/experiment.hpp"

namespace thetahat::plugin_check {

/// A check holds if `run` returns. Any exception but Inapplicable says what is wrong.
struct Check {
  std::string name;
  std::function<void()> run;
};

struct CheckFailure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// There is nothing to check, and the message says why.
struct Inapplicable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Setting {
  const loader::Registry& registry;  ///< the library's components, and the bundled ones
  /// The experiment of `--with`, whose arguments, options and data a component is tried with.
  std::optional<experiment::ExperimentText> experiment;
  unsigned seconds;  ///< for each check
};

// These functions call no code of the plugin's until a check is run. The setting must outlive that.
std::vector<Check> checks_of(const th_distribution& family, const Setting& setting);
std::vector<Check> checks_of(const th_optimizer& optimizer, const Setting& setting);
std::vector<Check> checks_of(const th_estimator& estimator, const Setting& setting);

}  // namespace thetahat::plugin_check
