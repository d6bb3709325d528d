// The exact posterior, where prior and likelihood have one form.
//
// Families declare their forms, so this file knows no family by name. Once the form is known, the
// log posterior's gradient and Hessian at any one point give the posterior's parameters: there is
// no rule to write for each pair of families, and weights, exposures and groups need no thought.
// The evidence is the unnormalised posterior at a point over the normalised one (Besag 1989).
#include <algorithm>
#include <map>
#include <optional>

#include "conjugate_parts.hpp"
#include "normal.hpp"

namespace thetahat::bayes {
namespace {

using Places = std::vector<std::size_t>;

Numbers picked(const double* numbers, const Places& places) {
  Numbers some;
  some.reserve(places.size());
  for (const std::size_t place : places) some.push_back(numbers[place]);
  return some;
}

class Conjugate {
 public:
  static constexpr auto name = "conjugate";
  static constexpr auto summary = "The exact posterior, under conjugate or flat priors";
  static constexpr auto flags = posterior_flags;
  static constexpr std::array options{point_option};

  explicit Conjugate(const sdk::EstimatorSetup& setup)
      : model_(setup.model()),
        posterior_(posterior_of(*this, setup)),
        point_(model_.dimension()),
        gradient_(point_.size()),
        hessian_(point_.size() * point_.size()),
        normals_(point_.size()),
        coordinates_(point_.size()) {
    for (const th_parameter* parameter : model_.parameters()) add(*parameter);
  }

  void fit(sdk::FitResult result) {
    model_.start(point_.data());
    for (const auto& [key, shares] : simplexes_) {
      for (const std::size_t j : shares.coordinates) point_[j] = 0;
    }
    // Far from the mode the numbers would lose digits, so they are found a second time from there.
    match();
    for (const auto& [j, part] : gammas_) point_[j] = part.mode();
    for (std::size_t k = 0; k < normal_places_.size(); ++k)
      point_[normal_places_[k]] = normal_.mean[k];
    const double height = match();

    double log_density = normal_.log_peak - normal_.decrement / 2;
    for (const auto& [j, part] : gammas_) log_density += part.log_density(point_[j]);
    for (const auto& [key, shares] : simplexes_) log_density += shares.part.log_density_at_zero();
    posterior_.log_evidence = height - log_density;
    result.set_posterior(posterior_);
  }

  void transport(const double* normals, double* point) {
    const auto carry = [&](auto& part, const Places& places) {
      for (std::size_t k = 0; k < places.size(); ++k) normals_[k] = normals[places[k]];
      part.transport(normals_.data(), coordinates_.data());
      for (std::size_t k = 0; k < places.size(); ++k) point[places[k]] = coordinates_[k];
    };
    carry(normal_, normal_places_);
    for (auto& [key, shares] : simplexes_) carry(shares.part, shares.coordinates);
    for (auto& [j, part] : gammas_) point[j] = part.transport(normals[j]);
  }

  std::optional<double> marginal(std::size_t parameter, std::uint32_t question, double at) const {
    const th_parameter& own = *model_.parameters()[parameter];
    if (own.form == TH_FORM_NORMAL)
      return normal_.marginal(place_in(normal_places_, own), question, at);
    if (gammas_.contains(own.coordinate)) return gammas_.at(own.coordinate).marginal(question, at);
    if (!simplexes_.contains(key_of(own))) return std::nullopt;
    const Shares& shares = simplexes_.at(key_of(own));
    const bool is_first = own.coordinate == TH_NO_COORDINATE;
    return shares.part.marginal(is_first ? 0 : 1 + place_in(shares.coordinates, own), question, at);
  }

 private:
  struct Shares {
    Places coordinates;
    Dirichlet part;
  };
  using Key = std::pair<std::uint32_t, std::uint32_t>;

  static Key key_of(const th_parameter& own) {
    return {own.group, own.group == 0 ? own.coordinate : 0};
  }
  static std::size_t place_in(const Places& places, const th_parameter& own) {
    return std::ranges::find(places, own.coordinate) - places.begin();
  }

  void add(const th_parameter& own) {
    switch (own.form) {
      case TH_FORM_NORMAL: return normal_places_.push_back(own.coordinate);
      case TH_FORM_GAMMA: gammas_.emplace(own.coordinate, 1); return;
      case TH_FORM_INVERSE_GAMMA: gammas_.emplace(own.coordinate, -1); return;
      case TH_FORM_DEVIATION: gammas_.emplace(own.coordinate, -2); return;
      case TH_FORM_BETA:
      case TH_FORM_DIRICHLET:
        if (own.coordinate != TH_NO_COORDINATE)
          simplexes_[key_of(own)].coordinates.push_back(own.coordinate);
        return;
      default:
        throw std::runtime_error(
            std::string("the prior and likelihood of ") + own.name +
            " are not conjugate; use \"quadrature\" for one or two parameters, or \"nuts\"");
    }
  }

  [[noreturn]] void refuse(std::uint32_t failure, std::size_t coordinate) const {
    const auto all = model_.parameters();
    const th_parameter& own = **std::ranges::find(all, coordinate, &th_parameter::coordinate);
    throw sdk::Failure(failure, std::string("the posterior of ") + own.name +
                                    " is improper for these data; give it a proper prior");
  }

  /// Gives the log posterior at the point.
  double match() {
    const std::size_t n = point_.size();
    const double height = model_.log_posterior(point_.data(), gradient_.data(), hessian_.data());
    if (height == -infinity)
      throw std::runtime_error("the data are impossible under this model and prior");
    for (auto& [j, part] : gammas_) {
      if (!part.match(point_[j], gradient_[j], hessian_[j * n + j]))
        refuse(TH_FAILURE_NO_MAXIMUM, j);
    }
    for (auto& [key, shares] : simplexes_) {
      const std::size_t j = shares.coordinates[0];
      if (!shares.part.match(picked(gradient_.data(), shares.coordinates), hessian_[j * n + j]))
        refuse(TH_FAILURE_NO_MAXIMUM, j);
    }
    Numbers block;
    for (const std::size_t j : normal_places_) {
      for (const std::size_t k : normal_places_) block.push_back(hessian_[j * n + k]);
    }
    const std::size_t flat =
        normal_.match(picked(point_.data(), normal_places_),
                      picked(gradient_.data(), normal_places_), std::move(block));
    if (flat < normal_places_.size()) refuse(TH_FAILURE_NOT_IDENTIFIED, normal_places_[flat]);
    return height;
  }

  sdk::Model model_;
  th_posterior posterior_;
  Numbers point_, gradient_, hessian_;
  Numbers normals_, coordinates_;  ///< of one part
  Places normal_places_;
  Normal normal_;
  std::map<std::size_t, GammaPower> gammas_;  ///< by coordinate
  std::map<Key, Shares> simplexes_;
};

THETAHAT_ESTIMATOR(Conjugate)

}  // namespace
}  // namespace thetahat::bayes
