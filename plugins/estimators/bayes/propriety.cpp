#include "propriety.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "line_scan.hpp"
#include "normal.hpp"

namespace thetahat::bayes {
namespace {

using Coordinates = std::vector<std::size_t>;

/// With more coordinates to integrate over, those of a hierarchy are held, and then all with
/// priors.
constexpr std::size_t most_integrated = 300;
/// So many logs are followed, and so many other coordinates: the least well determined. In a model
/// of more than a few, the latter must have an sd of the last number times that given the others.
constexpr std::size_t most_followed = 3, few_coordinates = 10;
constexpr double suspect_inflation = 30;

/// A coordinate goes out by this factor at a time, from its width, so many times. A log doubles its
/// distance until it passes the third.
constexpr double outward_factor = 8;
constexpr int outward_steps = 9;
constexpr double farthest_log = 24;
/// The tail ends where its log mass has fallen by the first. It is endless if the last step falls
/// by under the second, or ends above all of the first half by the third.
constexpr double ended_tail = 10, level_tail = 0.2, risen_tail = 3;

constexpr int most_newton_steps = 30, most_step_halvings = 40;
constexpr double settled_decrement = 0.01;
constexpr double difference_fraction = 1e-4;  ///< of a coordinate's width
/// A difference is widened, up to so many tries, until it changes the gradient by this fraction.
constexpr int most_difference_steps = 4;
constexpr double least_change = 1e-10;
/// As fractions of the Hessian's diagonal.
constexpr double least_damping = 1e-7, greatest_damping = 1e4;

/// The log of an integral is about their sum.
struct Mass {
  double height;
  double log_volume;  ///< NaN if the curvature gives none
};

/// The integral over some coordinates with the rest held, by damped Newton steps.
class PartialIntegral {
 public:
  PartialIntegral(sdk::Model model, Coordinates free, const Numbers& widths)
      : model_(model), free_(std::move(free)), widths_(widths) {}

  /// Moves the point to the top, by at most `reach` widths a step.
  Mass at_top(Numbers& point, double reach) const {
    double height = model_.log_posterior(point.data());
    std::optional<Normal> normal;
    for (int round = 0; round < most_newton_steps && height > -infinity; ++round) {
      normal = local_normal(point);
      if (!normal || normal->decrement < settled_decrement || !step(*normal, reach, point, height))
        break;
    }
    return {height, normal ? -normal->log_peak : not_a_number};
  }

  /// It has only the free coordinates.
  std::optional<Normal> local_normal(Numbers point) const {
    const std::size_t n = free_.size();
    Numbers all(point.size()), moved(point.size()), place(n), gradient(n), hessian(n * n);
    model_.log_posterior(point.data(), all.data());
    for (std::size_t k = 0; k < n; ++k) {
      double& own = point[free_[k]];
      place[k] = own;
      gradient[k] = all[free_[k]];
      double step = std::max(difference_fraction * widths_[free_[k]], 0x1p-40 * std::abs(own));
      // The coordinate may have become so wide that its gradient does not change.
      for (int round = 0; round < most_difference_steps; ++round, step /= difference_fraction) {
        own = place[k] + step;
        model_.log_posterior(point.data(), moved.data());
        if (std::abs(moved[free_[k]] - gradient[k]) > least_change * std::abs(gradient[k])) break;
      }
      for (std::size_t i = 0; i < n; ++i)
        hessian[k * n + i] = (moved[free_[i]] - all[free_[i]]) / (own - place[k]);
      own = place[k];
    }
    // Where one coordinate has become far wider than another, one of their two differences is
    // rounding error, and that is the larger.
    for (std::size_t k = 0; k < n; ++k) {
      for (std::size_t i = 0; i < k; ++i) {
        double &below = hessian[k * n + i], &above = hessian[i * n + k];
        below = above = std::abs(below) < std::abs(above) ? below : above;
      }
    }
    Normal normal;
    for (double damping = least_damping; damping < greatest_damping; damping *= 30) {
      Numbers damped = hessian;
      for (std::size_t k = 0; k < n; ++k)
        damped[k * n + k] -= std::max(damping * std::abs(hessian[k * n + k]), 1e-200);
      if (normal.match(place, gradient, std::move(damped)) == n) return normal;
    }
    return std::nullopt;
  }

 private:
  bool step(const Normal& normal, double reach, Numbers& point, double& height) const {
    double fraction = 1;
    for (std::size_t k = 0; k < free_.size(); ++k) {
      fraction = std::fmin(fraction,
                           reach * widths_[free_[k]] / std::abs(normal.mean[k] - point[free_[k]]));
    }
    Numbers next = point;
    for (int round = 0; round < most_step_halvings; ++round, fraction /= 2) {
      for (std::size_t k = 0; k < free_.size(); ++k)
        next[free_[k]] = point[free_[k]] + fraction * (normal.mean[k] - point[free_[k]]);
      const double reached = model_.log_posterior(next.data());
      if (!(reached > height)) continue;
      point = next;
      height = reached;
      return true;
    }
    return false;
  }

  sdk::Model model_;
  Coordinates free_;
  const Numbers& widths_;
};

class Tails {
 public:
  Tails(sdk::Model model, const Numbers& start, const Numbers& point, Coordinates free)
      : model_(model),
        start_(start),
        point_(point),
        free_(std::move(free)),
        are_transformed_(transformed_coordinates(model)),
        widths_(point.size()),
        height_(model.log_posterior(point.data())) {
    for (const std::size_t j : free_) {
      const double width = Line(model, point, j).fall_distance(height_, Line::Sides::either);
      widths_[j] = std::min(width, are_transformed_[j] ? 1 : 0x1p60);
    }
  }

  /// Those of the flat coordinates that are worth following.
  Coordinates suspects(const Coordinates& flat) const {
    const std::optional<Normal> normal =
        PartialIntegral(model_, free_, widths_).local_normal(point_);
    std::vector<std::pair<double, std::size_t>> inflations;
    for (const std::size_t j : flat) {
      const std::size_t place = std::ranges::find(free_, j) - free_.begin();
      const bool is_level =
          std::isinf(Line(model_, point_, j).fall_distance(height_, Line::Sides::both));
      inflations.emplace_back(is_level ? infinity
                              : normal ? normal->sd(place) / widths_[j]
                                       : suspect_inflation,
                              j);
    }
    std::ranges::stable_sort(inflations, std::greater(), &std::pair<double, std::size_t>::first);
    Coordinates chosen;
    std::array<std::size_t, 2> counts{};
    for (const auto& [inflation, j] : inflations) {
      const bool is_suspect =
          are_transformed_[j] || inflation >= suspect_inflation || free_.size() <= few_coordinates;
      if (is_suspect && counts[are_transformed_[j] ? 1 : 0]++ < most_followed) chosen.push_back(j);
    }
    return chosen;
  }

  /// How many of the two tails of a coordinate never end.
  int count_endless(std::size_t j) const {
    Coordinates others = free_;
    std::erase(others, j);
    const PartialIntegral integral(model_, std::move(others), widths_);
    Numbers top = point_;
    const double unit = unit_of(j);
    const Mass mass = integral.at_top(top, outward_factor);
    return int{is_endless(integral, top, mass, j, -unit)} +
           int{is_endless(integral, top, mass, j, unit)};
  }

 private:
  /// Where the point is not yet at the top, this reaches past it.
  double unit_of(std::size_t j) const {
    if (are_transformed_[j]) return widths_[j];
    const double across = Line(model_, point_, j).fall_distance(height_, Line::Sides::both);
    return std::isfinite(across) ? across : widths_[j];
  }

  /// Coordinate j moves to `place`, and the others stay or go on as they have come, whichever is
  /// higher.
  Numbers moved_to(double place, std::size_t j, const Numbers& before, const Numbers& last) const {
    Numbers alone = last, together = last;
    const double ratio = (place - last[j]) / (last[j] - before[j]);
    for (const std::size_t k : free_) together[k] += ratio * (last[k] - before[k]);
    alone[j] = together[j] = place;
    return std::isfinite(ratio) &&
                   model_.log_posterior(together.data()) > model_.log_posterior(alone.data())
               ? together
               : alone;
  }

  /// A step's mass is its density times its length. Where the posterior is level its curvature is
  /// rounding error, so but for a log the volume is not believed to end a tail that the height does
  /// not.
  bool is_endless(const PartialIntegral& integral, const Numbers& top, Mass at_top, std::size_t j,
                  double unit) const {
    const bool is_log = are_transformed_[j];
    Numbers before = start_, last = top, log_masses;
    for (double units = outward_factor / (is_log ? 2 : 1);; units *= is_log ? 2 : outward_factor) {
      Numbers next = moved_to(top[j] + units * unit, j, before, last);
      const Mass mass = integral.at_top(next, outward_factor * units);
      const double growth = mass.log_volume - at_top.log_volume;
      log_masses.push_back(mass.height - at_top.height +
                           (is_log ? growth : std::fmax(growth + std::log(units), 0)));
      if (!(log_masses.back() > -ended_tail)) return false;
      before = std::exchange(last, std::move(next));
      if (is_log ? units * std::abs(unit) > farthest_log : std::ssize(log_masses) == outward_steps)
        break;
    }
    const std::size_t count = log_masses.size();
    const double early = *std::max_element(log_masses.begin(), log_masses.begin() + count / 2);
    return log_masses.back() > std::min(log_masses[count - 2] - level_tail, early + risen_tail);
  }

  sdk::Model model_;
  const Numbers &start_, &point_;
  Coordinates free_;
  std::vector<bool> are_transformed_;
  Numbers widths_;
  double height_;
};

/// The flat coordinates, and the untransformed ones whose kind of prior is at most `last_kind`.
Coordinates free_coordinates(sdk::Model model, const Coordinates& flat, std::uint32_t last_kind) {
  const std::vector<bool> are_transformed = transformed_coordinates(model);
  const std::uint8_t* const kinds = prior_of(model).kinds;
  Coordinates free = flat;
  for (std::size_t j = 0; j < model.dimension(); ++j) {
    if (kinds[j] == TH_PRIOR_FLAT || kinds[j] > last_kind) continue;
    if (!are_transformed[j] || kinds[j] == TH_PRIOR_NESTED) free.push_back(j);
  }
  return free;
}

sdk::Failure improper_in(sdk::Model model, std::size_t j, int endless_tails) {
  const auto all = model.parameters();
  const th_parameter& own = **std::ranges::find(all, j, &th_parameter::coordinate);
  return {endless_tails == 2 ? TH_FAILURE_NOT_IDENTIFIED : TH_FAILURE_NO_MAXIMUM,
          std::string("the posterior of ") + own.name +
              " is improper for these data; give it a proper prior"};
}

/// Whether the flat coordinates can all grow in proportion at no cost, as under separation.
void require_falling_ray(sdk::Model model, const Numbers& point, const Coordinates& flat) {
  const std::vector<bool> are_transformed = transformed_coordinates(model);
  const double height = model.log_posterior(point.data());
  Numbers far = point;
  for (int step = 0; step < outward_steps; ++step) {
    for (const std::size_t j : flat) far[j] *= are_transformed[j] ? 1 : outward_factor;
    if (!(model.log_posterior(far.data()) >= height)) return;
  }
  // A point whose flat coordinates are 0, but for rounding, has not gone anywhere.
  for (const std::size_t j : flat) {
    if (Line(model, far, j).height_at(point[j]) < height - ended_tail)
      throw improper_in(model, j, 1);
  }
}

/// For a model too large to integrate over: whether any coordinate can go off alone at no cost, as
/// that of a group whose outcomes are all 0 can.
void require_falling_axes(sdk::Model model, const Numbers& point, const Coordinates& flat) {
  constexpr double beyond_any_width = 0x1p100;
  const std::vector<bool> are_transformed = transformed_coordinates(model);
  const double height = model.log_posterior(point.data());
  for (const std::size_t j : flat) {
    Line line(model, point, j);
    const double distance = are_transformed[j] ? 2 * farthest_log : beyond_any_width;
    const int endless = int{line.height_at(point[j] - distance) > height - 1} +
                        int{line.height_at(point[j] + distance) > height - 1};
    if (endless > 0) throw improper_in(model, j, endless);
  }
}

}  // namespace

void require_proper(sdk::Model model, const Numbers& start, const Numbers& point) {
  Coordinates flat;
  for (const th_parameter* own : model.parameters()) {
    if (own->coordinate != TH_NO_COORDINATE && !std::isfinite(own->upper - own->lower) &&
        prior_of(model).kinds[own->coordinate] == TH_PRIOR_FLAT) {
      flat.push_back(own->coordinate);
    }
  }
  if (flat.empty()) return;
  require_falling_ray(model, point, flat);
  if (flat.size() > most_integrated) return require_falling_axes(model, point, flat);
  Coordinates free;
  for (const std::uint32_t last_kind : {TH_PRIOR_NESTED, TH_PRIOR_STATED, TH_PRIOR_FLAT}) {
    free = free_coordinates(model, flat, last_kind);
    if (free.size() <= most_integrated) break;
  }
  const Tails tails(model, start, point, std::move(free));
  for (const std::size_t j : tails.suspects(flat)) {
    if (const int endless = tails.count_endless(j)) throw improper_in(model, j, endless);
  }
}

}  // namespace thetahat::bayes
