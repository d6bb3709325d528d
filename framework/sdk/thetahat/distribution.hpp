// A family of distributions is a struct of formulas:
//
//   struct Exponential {
//     static constexpr auto name = "exponential";
//     static constexpr auto summary = "Waiting times with a constant hazard.";
//     static constexpr std::array arguments{positive("rate")};
//     Expr rate;
//     static Support support() { return {0, infinity}; }
//     Expr log_density(Expr x) const { return log(rate) - rate * x; }
//   };
//   THETAHAT_DISTRIBUTION(Exponential)
//
// It has one field for each argument, in their order: an Expr, a Vector, or a Symmetric for a
// covariance. Only log_density is required. The other members, each const or static, are these,
// and abi/formula.h gives their contracts and what the host does without them:
//
//   flags, of those below, joined by |
//   outcome_form, a TH_FORM, if it can be a conjugate prior
//   Support support()
//   Expr log_cdf(Expr x), log_survival(Expr x), quantile(Expr p)
//   Expr sample(), mean(), variance(), entropy(), kl(const Family& q)
//   Estimates start(Expr x)
//   Mle mle(Expr x)
//
// With the flag vector_outcome, x is a const Vector&, sample and mean give a Vector, variance gives
// a Symmetric, and there may be an Expr outcome_sum().
#pragma once

#include <thetahat/abi.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <thetahat/expr.hpp>
#include <thetahat/library.hpp>
#include <thetahat/vectors.hpp>
#include <type_traits>
#include <utility>
#include <vector>

namespace thetahat::sdk {

/// What an estimate on each end of an argument's domain says of the data, for messages:
/// positive("size", {.upper = "these counts are no more spread than a Poisson"}).
struct EdgeMeanings {
  const char* lower = nullptr;
  const char* upper = nullptr;
};

constexpr th_argument argument(uint32_t domain, const char* name, EdgeMeanings edges = {}) {
  return {.size = sizeof(th_argument),
          .domain = domain,
          .name = name,
          .at_lower_edge = edges.lower,
          .at_upper_edge = edges.upper};
}

constexpr th_argument real(const char* name, EdgeMeanings edges = {}) {
  return argument(TH_DOMAIN_REAL, name, edges);
}
constexpr th_argument positive(const char* name, EdgeMeanings edges = {}) {
  return argument(TH_DOMAIN_POSITIVE, name, edges);
}
constexpr th_argument nonnegative(const char* name, EdgeMeanings edges = {}) {
  return argument(TH_DOMAIN_NONNEGATIVE, name, edges);
}
constexpr th_argument probability(const char* name, EdgeMeanings edges = {}) {
  return argument(TH_DOMAIN_PROBABILITY, name, edges);
}
constexpr th_argument count(const char* name) { return argument(TH_DOMAIN_COUNT, name); }
constexpr th_argument simplex(const char* name) { return argument(TH_DOMAIN_SIMPLEX, name); }
constexpr th_argument real_vector(const char* name) {
  return argument(TH_DOMAIN_REAL_VECTOR, name);
}
constexpr th_argument positive_vector(const char* name) {
  return argument(TH_DOMAIN_POSITIVE_VECTOR, name);
}
constexpr th_argument covariance_matrix(const char* name) {
  return argument(TH_DOMAIN_COVARIANCE, name);
}

/// An argument that has a conjugate prior: conjugate(positive("rate"), TH_FORM_GAMMA).
constexpr th_argument conjugate(th_argument argument, uint32_t form) {
  argument.form = form;
  return argument;
}

/// An argument in whose links the log density is concave: concave(positive("rate"), TH_LINK_LOG).
constexpr th_argument concave(th_argument argument, uint32_t links) {
  argument.links = links;
  return argument;
}

inline constexpr uint32_t discrete = TH_DISTRIBUTION_DISCRETE;
inline constexpr uint32_t open_below = TH_DISTRIBUTION_OPEN_BELOW;
inline constexpr uint32_t open_above = TH_DISTRIBUTION_OPEN_ABOVE;
inline constexpr uint32_t vector_outcome = TH_DISTRIBUTION_VECTOR;
inline constexpr uint32_t categories = discrete | TH_DISTRIBUTION_CATEGORIES;
inline constexpr uint32_t ordinal = categories | TH_DISTRIBUTION_ORDINAL;
inline constexpr uint32_t one_optimum = TH_DISTRIBUTION_ONE_OPTIMUM;
inline constexpr uint32_t one_optimum_even_if_censored =
    one_optimum | TH_DISTRIBUTION_ONE_OPTIMUM_IF_CENSORED;

struct Support {
  Expr lower, upper;
};

/// One for each element of each argument, in their order.
using Estimates = std::vector<Expr>;

struct Mle {
  Estimates estimates;
  /// The inverse of one row's information, row after row.
  std::vector<Expr> covariance;
  Expr average_log_density;
};

namespace detail {

inline std::vector<Expr> flatten(Expr result) { return {result}; }
inline std::vector<Expr> flatten(const Support& result) { return {result.lower, result.upper}; }
inline std::vector<Expr> flatten(const Estimates& result) { return result; }
inline std::vector<Expr> flatten(const Symmetric& result) { return result.triangle(); }

inline std::vector<Expr> flatten(const Mle& result) {
  std::vector<Expr> outputs = result.estimates;
  outputs.insert(outputs.end(), result.covariance.begin(), result.covariance.end());
  outputs.push_back(result.average_log_density);
  return outputs;
}

inline Vector read_vector(const th_node* nodes, uint32_t length) {
  Vector elements;
  elements.reserve(length);
  for (uint32_t k = 0; k < length; ++k) elements.push_back(Expr::from_node(nodes[k]));
  return elements;
}

/// Reads one argument, and moves `nodes` past it.
template <uint32_t Domain>
auto read_argument(const th_node*& nodes, uint32_t length) {
  if constexpr (Domain == TH_DOMAIN_COVARIANCE) {
    return Symmetric(read_vector(std::exchange(nodes, nodes + length), length));
  } else if constexpr (Domain >= TH_DOMAIN_SIMPLEX) {
    return read_vector(std::exchange(nodes, nodes + length), length);
  } else {
    return Expr::from_node(*nodes++);
  }
}

template <class Family>
Family read_family(const th_node* nodes, const uint32_t* lengths) {
  return [&]<std::size_t... I>(std::index_sequence<I...>) {
    return Family{read_argument<Family::arguments[I].domain>(nodes, lengths[I])...};
  }
  (std::make_index_sequence<Family::arguments.size()>());
}

/// Calls a const or static member with the input that it takes: none, x, or a second distribution.
template <class Family, auto Member>
auto call_member(const th_formula_call& call) {
  const auto member = [&] {
    if constexpr (std::is_member_function_pointer_v<decltype(Member)>) {
      return std::bind_front(Member, read_family<Family>(call.arguments, call.argument_lengths));
    } else {
      return Member;
    }
  }();
  if constexpr (std::is_invocable_v<decltype(member)>) {
    return member();
  } else if constexpr (std::is_invocable_v<decltype(member), Expr>) {
    return member(Expr::from_node(call.inputs[0]));
  } else if constexpr (std::is_invocable_v<decltype(member), Vector>) {
    return member(read_vector(call.inputs, call.input_count));
  } else {
    return member(read_family<Family>(call.inputs, call.argument_lengths));
  }
}

template <class Family, auto Member>
th_status build(const th_formula_call* call, th_error* error) {
  return guarded(error, [&] {
    const BuilderScope scope(call->builder);
    const std::vector<Expr> outputs = flatten(call_member<Family, Member>(*call));
    if (outputs.size() != call->output_count) {
      throw std::length_error("the formula gives the wrong number of results");
    }
    for (std::size_t i = 0; i < outputs.size(); ++i) call->outputs[i] = outputs[i].node();
  });
}

/// Builds a family's C descriptor, and adds it to the library's components.
template <class Family>
class Registration {
 public:
  Registration() {
    for (const th_argument& each : Family::arguments) arguments_.push_back(&each);
    add_formulas();
    if constexpr (requires { Family::flags; }) descriptor_.flags = Family::flags;
    if constexpr (requires { Family::outcome_form; })
      descriptor_.outcome_form = Family::outcome_form;
    descriptor_.arguments = arguments_.data();
    descriptor_.argument_count = static_cast<uint32_t>(arguments_.size());
    descriptor_.formulas = formulas_.data();
    descriptor_.formula_count = static_cast<uint32_t>(formulas_.size());
    components<th_distribution>().push_back(&descriptor_);
  }
  Registration(const Registration&) = delete;
  Registration& operator=(const Registration&) = delete;

 private:
  // Members are found by name, so that one with a wrong signature fails to compile and is not
  // passed over in silence.
  void add_formulas() {
    using F = Family;
    add<&F::log_density>(TH_LOG_DENSITY);
    if constexpr (requires { &F::support; }) add<&F::support>(TH_SUPPORT);
    if constexpr (requires { &F::outcome_sum; }) add<&F::outcome_sum>(TH_OUTCOME_SUM);
    if constexpr (requires { &F::log_cdf; }) add<&F::log_cdf>(TH_LOG_CDF);
    if constexpr (requires { &F::log_survival; }) add<&F::log_survival>(TH_LOG_SURVIVAL);
    if constexpr (requires { &F::quantile; }) add<&F::quantile>(TH_QUANTILE);
    if constexpr (requires { &F::sample; }) add<&F::sample>(TH_SAMPLE);
    if constexpr (requires { &F::mean; }) add<&F::mean>(TH_MEAN);
    if constexpr (requires { &F::variance; }) add<&F::variance>(TH_VARIANCE);
    if constexpr (requires { &F::entropy; }) add<&F::entropy>(TH_ENTROPY);
    if constexpr (requires { &F::kl; }) add<&F::kl>(TH_KL);
    if constexpr (requires { &F::start; }) add<&F::start>(TH_START);
    if constexpr (requires { &F::mle; }) add<&F::mle>(TH_MLE);
  }

  /// A field that happens to be called `mean` or `variance` is an argument and no formula.
  template <auto Member>
  void add(const char* id) {
    if constexpr (!std::is_member_object_pointer_v<decltype(Member)>) {
      static const th_formula formula{
          .size = sizeof(th_formula), .id = id, .build = build<Family, Member>};
      formulas_.push_back(&formula);
    }
  }

  std::vector<const th_argument*> arguments_;
  std::vector<const th_formula*> formulas_;
  th_distribution descriptor_{
      .size = sizeof(th_distribution), .name = Family::name, .summary = Family::summary};
};

}  // namespace detail
}  // namespace thetahat::sdk

#define THETAHAT_DISTRIBUTION(Family) \
  static const thetahat::sdk::detail::Registration<Family> thetahat_registration_of_##Family;
