// What `thetahat plugin check` asks of each kind of component.
#pragma once

#include <thetahat/abi.h>

#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/loader/registry.hpp"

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

// These functions call no code of the plugin's until a check is run.
std::vector<Check> checks_of(const th_distribution& family);
std::vector<Check> checks_of(const th_optimizer& optimizer);
/// The registry has the estimator, and the bundled plugins.
std::vector<Check> checks_of(const th_estimator& estimator, const loader::Registry& registry);

}  // namespace thetahat::plugin_check
