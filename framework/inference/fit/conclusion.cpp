#include "inference/fit/conclusion.hpp"

#include <cmath>

#include "base/loader/plugin_call.hpp"

namespace thetahat::fit {

Conclusion::Conclusion(const th_estimator& estimator, void* state, double level)
    : estimator_(estimator),
      state_(state),
      tail_((1 - level) / 2),
      reach_(-numerics::normal_quantile(tail_)) {}

std::vector<solve::Edge> Conclusion::draw(th_conclusion& table, LentModel& lent) {
  if (estimator_.conclude == nullptr) return {};
  const std::size_t n = lent.coordinates.dimension();
  for (std::size_t j = 0; j < n; ++j) {
    if (lent.search.is_held(j)) table.covariance_root[j * n + j] = 0;
  }
  loader::call_plugin([&](th_error* error) {
    const th_status status = estimator_.conclude(state_, &table, error);
    lent.rethrow();
    return status;
  });
  if (table.degrees_of_freedom != degrees_of_freedom_) {
    degrees_of_freedom_ = table.degrees_of_freedom;
    reach_ = -numerics::student_t_quantile(degrees_of_freedom_, tail_);
  }

  std::vector<solve::Edge> edges;
  for (const std::size_t j : lent.set_aside()) {
    lent.search.hold(j, false);
    if (std::isinf(table.point[j])) edges.push_back({j, table.point[j] < 0 ? -1 : 1});
  }
  return edges;
}

}  // namespace thetahat::fit
