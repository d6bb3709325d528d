#include "plugins/optimizers/harness.hpp"

#include <algorithm>
#include <cmath>

#include "base/loader/plugin_call.hpp"
#include "base/loader/registry.hpp"

namespace thetahat::testing {
namespace {

const loader::Registry& registry() {
  static const loader::Registry loaded({BUILD_DIR "/lib/thetahat/plugins/optimizers.so",
                                        BUILD_DIR "/lib/thetahat/plugins/nlopt_optimizers.so"});
  return loaded;
}

struct Recorder {
  const Function& function;
  Outcome outcome;
};

double evaluate(void* context, const double* point, double* gradient, double* hessian) {
  auto& [function, outcome] = *static_cast<Recorder*>(context);
  const Evaluation at = function(outcome.visited.emplace_back(point, point + outcome.point.size()));
  if (gradient != nullptr) std::ranges::copy(at.gradient, gradient);
  if (hessian != nullptr) std::ranges::copy(at.hessian, hessian);
  return at.value;
}

}  // namespace

Optimizer::Optimizer(const std::string& name, const loader::GivenOptions& given,
                     std::uint32_t max_dimension)
    : descriptor_(registry().optimizer({name}).descriptor) {
  const loader::OptionValues values(*descriptor_, given);
  loader::call_plugin([&](th_error* error) {
    return descriptor_->prepare(values.pointers(), max_dimension, &state_, error);
  });
}

Outcome Optimizer::minimize(const Function& function, const Vector& start, std::uint64_t seed) {
  Recorder recorder{function, {start}};
  const th_objective objective{sizeof objective, static_cast<std::uint32_t>(start.size()),
                               &recorder, evaluate};
  th_search search{sizeof search, 0, &objective, recorder.outcome.point.data(), seed};
  loader::call_plugin(
      [&](th_error* error) { return descriptor_->minimize(state_, &search, error); });
  recorder.outcome.iterations = search.iterations;
  return recorder.outcome;
}

Outcome Optimizer::minimize_squares(const Squares& squares, const Vector& start) {
  Outcome outcome{start};
  std::function at = [&](const double* point) { return squares({point, point + start.size()}); };
  th_objective objective{sizeof objective, static_cast<std::uint32_t>(start.size()), &at};
  objective.residual_count = squares(start).values.size();
  objective.residuals = [](void* context, const double* point, double* values, double* jacobian) {
    const Residuals found = (*static_cast<decltype(at)*>(context))(point);
    std::ranges::copy(found.values, values);
    if (jacobian != nullptr) std::ranges::copy(found.jacobian, jacobian);
    double sum = 0;
    for (const double value : found.values) sum += value * value;
    return std::isnan(sum) ? INFINITY : sum / 2;
  };
  th_search search{sizeof search, 0, &objective, outcome.point.data()};
  loader::call_plugin(
      [&](th_error* error) { return descriptor_->minimize(state_, &search, error); });
  outcome.iterations = search.iterations;
  return outcome;
}

}  // namespace thetahat::testing
