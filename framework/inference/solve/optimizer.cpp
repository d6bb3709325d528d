#include "inference/solve/optimizer.hpp"

#include <utility>

#include "base/loader/plugin_call.hpp"

namespace thetahat::solve {
namespace {

/// An optimizer's memory can go with the square of the dimension. Beyond this it is prepared only
/// at its first search, which a sampler never makes.
constexpr std::size_t most_prepared_at_once = 500;

}  // namespace

Optimizer::Optimizer(OptimizerChoice choice, std::size_t dimension)
    : choice_(std::move(choice)),
      dimension_(dimension),
      has_default_options_(choice_.has_default_options()) {
  if (exists() && dimension > 0 && dimension <= most_prepared_at_once) prepare();
}

void Optimizer::prepare() {
  void* state = nullptr;
  loader::call_plugin([&](th_error* error) {
    return choice_.optimizer->prepare(choice_.options.pointers(), dimension_, &state, error);
  });
  state_ = {state, choice_.optimizer->destroy};
  is_prepared_ = true;
}

std::size_t Optimizer::minimize(const th_objective& objective, double* point, std::uint64_t seed) {
  if (!is_prepared_) prepare();
  th_search search{
      .size = sizeof(th_search), .objective = &objective, .point = point, .seed = seed};
  loader::call_plugin(
      [&](th_error* error) { return choice_.optimizer->minimize(state_.get(), &search, error); });
  return search.iterations;
}

}  // namespace thetahat::solve
