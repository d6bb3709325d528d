#include "inference/fit/own_sandwich.hpp"

#include <cmath>
#include <map>
#include <thetahat/linear_algebra.hpp>

#include "base/numerics/matrix.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::fit {
namespace {

/// A coordinate rests on a single unit if the sandwich is under this part of the model's variance.
constexpr double vanishing_sandwich = 1e-12;

Nodes frequencies_and_clusters(const Method& method, Graph& graph) {
  Nodes design{broadcast(method.weights ? method.frequencies : graph.constant(1), per_row)};
  if (method.cluster) design.push_back(method.cluster);
  return design;
}

}  // namespace

OwnSandwich::OwnSandwich(const Method& method, ModelFunctions& functions)
    : method_(method),
      transform_(functions.transform()),
      design_(functions.evaluator().compile(
          frequencies_and_clusters(method, functions.structure().graph))) {}

std::vector<double> OwnSandwich::scores_of_units(Estimator& estimator,
                                                 std::span<const double> point, double& units) {
  const std::vector<double> of_rows = estimator.scores(point);
  const LentRows& rows = estimator.rows();
  const std::size_t size = point.size();
  design_.run();
  std::vector<double> counts(rows.size(), 1), clusters(rows.size()), scores;
  if (!rows.are_written_out()) rows.copy(design_.result(0), counts.data());
  if (method_.cluster) rows.copy(design_.result(1), clusters.data());
  std::map<double, std::size_t> places;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (counts[i] == 0) continue;
    const std::size_t first = method_.cluster
                                  ? places.try_emplace(clusters[i], scores.size()).first->second
                                  : scores.size();
    if (first == scores.size()) {
      scores.resize(first + size);
      units += method_.cluster ? 1 : counts[i];
    }
    const double scale = method_.cluster ? 1 : 1 / std::sqrt(counts[i]);
    for (std::size_t j = 0; j < size; ++j) scores[first + j] += scale * of_rows[i * size + j];
  }
  return scores;
}

void OwnSandwich::take(Estimator& estimator, const Optimum& optimum, Fit& fit) {
  const std::size_t size = optimum.point.size();
  if (size == 0) return;
  double units = 0;
  const std::vector<double> scores = scores_of_units(estimator, optimum.point, units);
  std::vector<double> bread(size * size), sandwich(size * size);
  numerics::cross_product(optimum.point_root, size, bread.data());
  std::vector<double> influences;
  for (std::size_t first = 0; first < scores.size(); first += size) {
    for (std::size_t j = 0; j < size; ++j)
      influences.push_back(sdk::dot(&bread[j * size], &scores[first], size));
  }
  numerics::cross_product(influences, size, sandwich.data());
  // The scores sum to 0, so no more units than coordinates cannot show their spread.
  bool is_supported = units > static_cast<double>(size);
  const double typical = fit.weight / fit.sample_size;
  for (std::size_t j = 0; j < size; ++j)
    is_supported &=
        sandwich[j * (size + 1)] >= vanishing_sandwich * typical * bread[j * (size + 1)];
  if (!is_supported) {
    fit.covariance.set_to_none();
    return fit.note(method_.cluster ? "there are too few clusters for sandwich errors"
                                    : "there are too few rows for sandwich errors");
  }
  sdk::take_root(sandwich.data(), size);
  transform_.to_parameters(optimum.point.data(), fit.finite_parameters.data());
  fit.covariance.set_from_root(sandwich, transform_);
}

}  // namespace thetahat::fit
