#include "modes.hpp"

#include <algorithm>

namespace thetahat::bayes {
namespace {

constexpr int scattered_starts = 6;

bool is_same_peak(const Normal& a, const Normal& b) {
  for (std::size_t j = 0; j < a.mean.size(); ++j) {
    if (std::abs(a.mean[j] - b.mean[j]) > 0.5 * a.sd(j)) return false;
  }
  return true;
}

void add_if_peak(sdk::Model model, const Numbers& point, std::vector<Mode>& modes) {
  Numbers gradient(point.size()), hessian(point.size() * point.size());
  const double height = model.log_posterior(point.data(), gradient.data(), hessian.data());
  Normal normal;
  if (height == -infinity || normal.match(point, gradient, hessian) < point.size() ||
      !(normal.decrement < 0.01)) {
    return;
  }
  normal.mean = point;
  const auto is_known = [&](const Mode& mode) { return is_same_peak(mode.normal, normal); };
  if (std::ranges::none_of(modes, is_known)) modes.push_back({normal, height - normal.log_peak});
}

}  // namespace

std::vector<bool> transformed_coordinates(sdk::Model model) {
  std::vector<bool> are_transformed(model.dimension());
  for (const th_parameter* parameter : model.parameters()) {
    if (parameter->coordinate == TH_NO_COORDINATE) continue;
    are_transformed[parameter->coordinate] =
        parameter->lower > -infinity || parameter->upper < infinity;
  }
  return are_transformed;
}

std::vector<Mode> find_modes(sdk::Model model, const NegativeLogPosterior& target, Numbers& point,
                             Random& random) {
  const Numbers start = point;
  std::vector<Mode> modes;
  model.minimize(target.objective(), point.data());
  add_if_peak(model, point, modes);
  if (modes.empty()) return modes;

  // The commonest symmetries are a change of sign, and a change of places.
  const std::vector<bool> are_transformed = transformed_coordinates(model);
  std::vector<Numbers> starts{point, {point.rbegin(), point.rend()}};
  starts.resize(2 + scattered_starts, point);
  for (std::size_t j = 0; j < point.size(); ++j) {
    if (!are_transformed[j]) starts[0][j] = -point[j];
    const double size = std::max(std::abs(point[j]), std::abs(start[j]));
    const double reach = std::max(are_transformed[j] ? 2 : 2 * size, 4 * modes[0].normal.sd(j));
    for (std::size_t k = 2; k < starts.size(); ++k)
      starts[k][j] += reach * (2 * random.uniform() - 1);
  }
  for (Numbers& other : starts) {
    if (other == point || model.log_posterior(other.data()) == -infinity) continue;
    model.minimize(target.objective(), other.data());
    add_if_peak(model, other, modes);
  }
  std::ranges::stable_sort(modes, std::greater(), &Mode::log_mass);
  return modes;
}

}  // namespace thetahat::bayes
