#include "inference/marginal/general_mixed.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "modelling/distributions/triangle.hpp"

namespace thetahat::marginal {
namespace {

constexpr std::array<std::size_t, 14> point_counts{1,  3,  5,  7,  11,  15,  21,
                                                   29, 41, 57, 79, 109, 149, 199};
constexpr double settled_change = 1e-4;
/// A product rule has at most the first number of nodes, and that times the groups is at most the
/// second.
constexpr double most_nodes = 10'000, most_group_nodes = 1.5e7;

}  // namespace

GeneralMixed::GeneralMixed(const Workspace& space) : space_(space), density_(space) {
  std::size_t combinations = space.marginal.groupings.size() == 1 ? 1 : 0;
  for (const model::LatentClass& latent : space.marginal.classes)
    combinations *= latent.values.size();
  quadratures_.assign(combinations, Quadrature(density_));
  posteriors_.resize(combinations);
}

void GeneralMixed::load(bool has_new_levels, Rows which) {
  density_.load(has_new_levels);
  for (Quadrature& quadrature : quadratures_) quadrature.forget();
  modes_.clear();
  if (which != Rows::of_new_data) return;
  points_ = is_exact() ? 1 : std::max<std::size_t>(space_.marginal.points, 1);
  is_unsettled_ = false;
}

void GeneralMixed::set_classes(std::size_t combination) {
  for (std::size_t c = 0; c < space_.marginal.classes.size(); ++c) {
    const std::vector<double>& values = space_.marginal.classes[c].values;
    std::fill_n(density_.variables().class_column(c), space_.rows.rows(),
                values[combination % values.size()]);
    combination /= values.size();
  }
}

double GeneralMixed::evaluate(std::span<const double> parameters, double* gradient) {
  space_.set_parameters(parameters);
  if (gradient != nullptr) std::fill_n(gradient, parameters.size(), 0.0);
  return quadratures_.empty() ? by_laplace(gradient) : by_groups(gradient);
}

double GeneralMixed::by_groups(double* gradient) {
  const HermiteRule& rule =
      rules_.try_emplace(points_, points_, space_.marginal.variables.size()).first->second;
  const std::size_t groups = space_.levels.group_count(), combinations = quadratures_.size();
  for (std::size_t c = 0; c < combinations; ++c) {
    set_classes(c);
    quadratures_[c].evaluate(rule);
    posteriors_[c].assign(groups, 1.0);
  }
  double total = 0;
  for (std::size_t g = 0; g < groups; ++g) {
    double top = -infinity, sum = 0;
    for (const Quadrature& quadrature : quadratures_) top = std::max(top, quadrature.values()[g]);
    total += top;
    if (combinations == 1) continue;
    for (std::size_t c = 0; c < combinations; ++c)
      sum += posteriors_[c][g] = std::exp(quadratures_[c].values()[g] - top);
    for (std::size_t c = 0; c < combinations; ++c) posteriors_[c][g] /= sum;
    total += std::log(sum);
  }
  if (!(total > -infinity)) return -infinity;
  for (std::size_t c = 0; c < combinations && gradient != nullptr; ++c) {
    set_classes(c);
    quadratures_[c].add_gradient(posteriors_[c], gradient);
  }
  return total;
}

double GeneralMixed::by_laplace(double* gradient) {
  EffectSystem& system = density_.system();
  const double at_mode = density_.find_modes(modes_);
  if (at_mode == -infinity) return at_mode;
  if (gradient != nullptr) {
    system.invert(nullptr, true);
    for (std::size_t k = 0; k < space_.marginal.variables.size(); ++k) {
      for (std::size_t l = 0; l <= k; ++l) system.row_entries(k, l, density_.covariance(k, l));
    }
    std::fill_n(density_.weights(), space_.rows.rows(), 1.0);
    by_mode_.assign(modes_.size(), 0.0);
    direction_.resize(modes_.size());
    density_.add_third_derivatives(by_mode_);
    system.solve(by_mode_.data(), nullptr, direction_.data());
    density_.add_gradient(&direction_, gradient);
  }
  return at_mode - system.log_determinant() / 2;
}

/// Each variance is scaled so that a level has the information that a start should have.
void GeneralMixed::improve_start(std::span<double> parameters) {
  const model::MarginalModel& model = space_.marginal;
  const auto set_each = [&](auto variance_of) {
    for (std::size_t t = 0; t < model.groupings.size(); ++t) {
      const model::Grouping& grouping = model.groupings[t];
      for (std::size_t a = 0; a < grouping.width; ++a) {
        for (std::size_t b = 0; b <= a; ++b) {
          start_variance_at(a == b ? variance_of(t, grouping.first_variable + a) : 0,
                            grouping.covariance[distributions::triangle_place(a, b)], space_.model,
                            parameters);
        }
      }
    }
  };
  set_each([](std::size_t /*grouping*/, std::size_t /*variable*/) { return 1.0; });
  space_.set_parameters(parameters);
  set_classes(0);
  density_.evaluate(std::vector<double>(density_.layout().effect_count()), 2);
  density_.sum_curvature();
  set_each([&](std::size_t t, std::size_t k) {
    return starting_information(space_.levels, t) / std::abs(density_.system().mean_diagonal(k));
  });
}

bool GeneralMixed::add_points(std::span<const double> parameters) {
  const model::MarginalModel& model = space_.marginal;
  if (model.points > 0 || is_exact() || !has_quadrature(model)) return false;
  const std::size_t before = points_;
  double value = evaluate(parameters, nullptr);
  is_unsettled_ = true;
  for (const std::size_t count : point_counts) {
    const double nodes = std::pow(count, model.variables.size());
    if (nodes > most_nodes ||
        nodes * static_cast<double>(space_.levels.group_count()) > most_group_nodes)
      break;
    if (count <= points_) continue;
    const std::size_t fewer = std::exchange(points_, count);
    const double finer = evaluate(parameters, nullptr);
    // Two coarse rules can agree by chance, so the finer is kept unless the fit has used the other.
    if (!(std::abs(finer - std::exchange(value, finer)) >= settled_change)) {
      if (fewer == before) points_ = before;
      is_unsettled_ = false;
      break;
    }
  }
  return points_ != before;
}

std::string GeneralMixed::remark() const {
  if (is_unsettled_)
    return fmt::format("quadrature had not settled at {} points, the most for this model", points_);
  const bool is_forced =
      space_.marginal.points == 0 && !is_exact() && !has_quadrature(space_.marginal);
  return is_forced ? "the effects are integrated out by Laplace's approximation" : "";
}

/// With classes, a group's variables are those of its likeliest combination.
Modes GeneralMixed::modes_at(std::span<const double> parameters) {
  const SystemLayout& layout = density_.layout();
  Modes modes{&layout, std::vector(layout.effect_count(), not_a_number),
              std::vector(layout.block_entries(), not_a_number)};
  const std::size_t groups = space_.levels.group_count(), width = layout.width();
  for (const model::LatentClass& latent : space_.marginal.classes)
    modes.class_probabilities.emplace_back(groups * latent.values.size());
  if (evaluate(parameters, nullptr) == -infinity) return modes;
  if (quadratures_.empty()) {
    modes.values = modes_;
    density_.system().invert(nullptr, false);
    std::copy_n(density_.system().level_block(0, 0), modes.covariances.size(),
                modes.covariances.begin());
    return modes;
  }
  for (std::size_t g = 0; g < groups; ++g) {
    std::size_t likeliest = 0;
    for (std::size_t c = 0; c < quadratures_.size(); ++c) {
      if (posteriors_[c][g] > posteriors_[likeliest][g]) likeliest = c;
      for (std::size_t k = 0, rest = c; k < modes.class_probabilities.size(); ++k) {
        const std::size_t count = space_.marginal.classes[k].values.size();
        modes.class_probabilities[k][g * count + std::exchange(rest, rest / count) % count] +=
            posteriors_[c][g];
      }
    }
    if (width == 0) continue;
    std::copy_n(&quadratures_[likeliest].modes()[g * width], width, &modes.values[g * width]);
    std::copy_n(&quadratures_[likeliest].covariances()[g * width * width], width * width,
                &modes.covariances[g * width * width]);
  }
  return modes;
}

}  // namespace thetahat::marginal
