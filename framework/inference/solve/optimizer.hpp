// An optimizer plugin, with its options and its state.
#pragma once

#include <thetahat/abi.h>

#include <cstdint>
#include <memory>

#include "base/loader/options.hpp"

namespace thetahat::solve {

struct OptimizerChoice {
  bool has_default_options() const {
    return optimizer != nullptr &&
           options.canonical() == loader::OptionValues(*optimizer, {}).canonical();
  }

  const th_optimizer* optimizer = nullptr;  ///< null for an estimator that uses none
  loader::OptionValues options;
};

class Optimizer {
 public:
  /// For problems of up to `dimension` coordinates. Throws a PluginError if the plugin refuses.
  Optimizer(OptimizerChoice choice, std::size_t dimension);

  bool exists() const { return choice_.optimizer != nullptr; }
  bool has_default_options() const { return has_default_options_; }
  bool searches_cube() const { return (choice_.optimizer->flags & TH_OPTIMIZER_UNIT_CUBE) != 0; }

  /// Moves `point` to the best that the plugin finds, and gives its number of iterations.
  std::size_t minimize(const th_objective& objective, double* point, std::uint64_t seed);

 private:
  void prepare();

  OptimizerChoice choice_;
  std::size_t dimension_;
  bool has_default_options_;
  bool is_prepared_ = false;
  std::unique_ptr<void, void (*)(void*)> state_{nullptr, nullptr};
};

}  // namespace thetahat::solve
