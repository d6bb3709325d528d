#include "inference/solve/messages.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "base/text/text.hpp"

namespace thetahat::solve {
namespace {

using Parameters = std::span<const compiler::Parameter>;

struct Phrases {
  const char *grows_without_limit, *keeps_growing, *keeps_rising, *is_infinite;
  const char *regularise, *regularise_one;
  const char *is_infeasible, *becomes_certain;
};

const Phrases& phrases_for(Criterion criterion) {
  static constexpr Phrases of_likelihood{"the likelihood grows without limit",
                                         "the likelihood keeps growing",
                                         "the likelihood keeps rising",
                                         "the likelihood is infinite",
                                         "add a prior and use map",
                                         "give it a prior and use map",
                                         "the data are impossible",
                                         "the data become certain"};
  static constexpr Phrases of_posterior{
      "the posterior density grows without limit", "the posterior density keeps growing",
      "the posterior density keeps rising",        "the posterior density is infinite",
      "choose a prior that rules that out",        "give it a prior",
      "the data or the prior are impossible",      "the data become certain"};
  static constexpr Phrases of_loss{
      "the loss falls without limit", "the loss keeps falling", "the loss keeps falling",
      "the loss is minus infinity",   "add a penalty",          "give it a penalty",
      "the loss is not finite",       "the loss vanishes"};
  static constexpr Phrases of_own{
      "the fit improves without limit", "the fit keeps improving", "the fit keeps improving",
      "the fit is infinitely good",     "simplify the model",      "make it a constant",
      "the objective is not finite",    "the fit becomes exact"};
  if (criterion == Criterion::own) return of_own;
  if (criterion == Criterion::posterior) return of_posterior;
  return criterion == Criterion::loss ? of_loss : of_likelihood;
}

std::string list_names(const std::vector<std::uint32_t>& chosen, Parameters parameters) {
  std::vector<std::string> names;
  names.reserve(chosen.size());
  for (const std::uint32_t i : chosen) names.push_back(parameters[i].name);
  return text::list_of(names);
}

class Wording {
 public:
  Wording(const Termination& termination, Parameters parameters, Criterion criterion)
      : termination_(termination), parameters_(parameters), say_(phrases_for(criterion)) {}

  std::string reason() const {
    switch (termination_.reason) {
      case Reason::interior_optimum: return "";
      case Reason::optimum_on_bounds:
        return fmt::format("{}: {}on that edge there is no Wald error", bounds(), meanings());
      case Reason::infeasible:
        return fmt::format("{} at every point tried; give the parameters a start, or bounds",
                           say_.is_infeasible);
      case Reason::stopped_short: return stopped_short("");
      case Reason::stopped_on_plateau: return stopped_short(", or on a plateau");
      case Reason::stopped_among_kinks:
        return "the search stopped short of an optimum among the corners of abs, min or max; give "
               "the parameters a start";
      case Reason::residuals_not_finite:
        return "the model or its slope is not finite where the search ended; give the parameters a "
               "start, or bounds";
      case Reason::rank_deficient_here:
        return fmt::format(
            "where the search ended, {}; give the parameters another start, or simplify the model",
            uninformed());
      case Reason::unbounded: return unbounded();
      case Reason::unbounded_at_support: return unbounded_at_support();
      case Reason::unbounded_at_exact_fit:
        return fmt::format("{} as the model fits the data exactly; fix the scale, bound it, or {}",
                           say_.grows_without_limit, say_.regularise);
      case Reason::infinite_objective:
        return fmt::format("{} at some parameter values", say_.is_infinite);
      case Reason::running_off: return running_off();
      case Reason::residuals_fade:
        return fmt::format(
            "the fit keeps improving, without end, as the search moves {}; simplify the model, or "
            "bound the parameters",
            names());
      case Reason::certain_in_limit: return certain_in_limit();
      case Reason::no_root: return no_root();
      case Reason::component_collapsed: return component_collapsed();
      case Reason::flat: return flat();
      case Reason::rank_deficient:
        return uninformed() + (is_one() ? "; drop or fix it" : "; drop or fix one of them");
      case Reason::flat_among_kinks:
        return "at the optimum the fit is flat in some direction; simplify the model";
      case Reason::component_not_needed: return component_not_needed();
    }
    return "";
  }

 private:
  std::string names() const { return list_names(termination_.parameters, parameters_); }
  bool is_one() const { return termination_.parameters.size() == 1; }
  const std::string& name_at(const ParameterBound& bound) const {
    return parameters_[bound.parameter].name;
  }
  std::string matrix_at(const ParameterBound& bound) const {
    return name_at(bound).substr(0, name_at(bound).find('['));
  }
  /// Whether the bound is the parameter's own, and not one that the data's support sets.
  bool is_own(const ParameterBound& bound) const {
    const graph::Bounds own = parameters_[bound.parameter].bounds;
    return bound.value == own.lower || bound.value == own.upper;
  }

  /// Such as "equal to m[a]".
  std::string dependent_place(const ParameterBound& bound) const {
    const compiler::Parameter& own = parameters_[bound.parameter];
    const Node end = bound.side < 0 ? own.dependent_lower : own.dependent_upper;
    if (end->kind == graph::Kind::parameter) {
      const compiler::Parameter& other = parameters_[end->index];
      if (bound.side < 0 ? other.bounds.lower == own.bounds.lower
                         : other.bounds.upper == own.bounds.upper)
        return "equal to " + other.name;
    }
    return bound.side < 0 ? "on its lower bound" : "on its upper bound";
  }

  /// Such as "size is infinite".
  std::string bounds() const {
    std::vector<std::string> parts, pinned;
    for (const ParameterBound& bound : termination_.bounds) {
      if (bound.side == 0) {
        pinned.push_back(name_at(bound));
        continue;
      }
      if (bound.is_of_covariance) {
        const std::string singular = matrix_at(bound) + " is singular";
        if (std::ranges::count(parts, singular) == 0) parts.push_back(singular);
        continue;
      }
      const std::string place = std::isnan(bound.value)   ? dependent_place(bound)
                                : bound.value == infinity ? "infinite"
                                : is_own(bound)           ? text::shortest(bound.value)
                                : bound.side < 0          ? "the greatest value observed"
                                                          : "the least value observed";
      parts.push_back(fmt::format("{} is {}", name_at(bound), place));
    }
    if (!pinned.empty()) {
      parts.push_back(
          fmt::format("{} put{} {}", text::list_of(pinned), pinned.size() == 1 ? "s" : "",
                      termination_.argument.empty()
                          ? "an end of the support on an observed value"
                          : "the " + termination_.argument + " at an end of its domain"));
    }
    return text::list_of(parts);
  }

  /// A family's phrase for a bound holds only if every parameter that has the phrase is on its
  /// bound: it may speak of a limit that two reach together.
  std::string meanings() const {
    std::map<std::string, std::size_t> reached;
    for (const ParameterBound& bound : termination_.bounds) {
      if (std::isnan(bound.value)) continue;
      const auto& meanings = parameters_[bound.parameter].bound_meanings;
      const auto found = meanings.find(bound.value);
      if (bound.side != 0 && found != meanings.end()) ++reached[found->second];
    }
    std::string text;
    for (const auto& [meaning, count] : reached) {
      const auto has_it = [&wanted = meaning](const compiler::Parameter& parameter) {
        return std::ranges::any_of(parameter.bound_meanings,
                                   [&](const auto& entry) { return entry.second == wanted; });
      };
      if (std::cmp_equal(std::ranges::count_if(parameters_, has_it), count)) text += meaning + "; ";
    }
    return text;
  }

  static std::string stopped_short(const char* elsewhere) {
    return fmt::format(
        "the optimizer stopped short of an optimum{}; give the parameters a start, raise its "
        "max_iterations, or try another",
        elsewhere);
  }

  std::string unbounded() const {
    const ParameterBound& bound = termination_.bounds.at(0);
    if (bound.is_of_covariance) {
      return fmt::format(
          "{} as the covariance {} becomes singular, as when an outcome is constant or all but "
          "follows from the others, or rows are too few; drop an outcome",
          say_.keeps_growing, matrix_at(bound));
    }
    return fmt::format(
        "{} as {} goes to {}, as when the model can fit the data exactly; fix it, bound it, or {}",
        say_.grows_without_limit, name_at(bound),
        std::isnan(bound.value) ? "its bound"
        : is_own(bound)         ? text::shortest(bound.value)
                                : "an observed value",
        say_.regularise);
  }

  std::string unbounded_at_support() const {
    if (!termination_.argument.empty()) {
      return fmt::format(
          "{} as the {}, set by {}, closes on an end of its domain; keep it inside by a link such "
          "as exp, or {}",
          say_.grows_without_limit, termination_.argument, names(), say_.regularise);
    }
    return fmt::format(
        "{} as the end of the support, set by {}, closes on an observed value; bound or fix a "
        "shape, or {}",
        say_.grows_without_limit, names(), say_.regularise);
  }

  std::string running_off() const {
    return fmt::format(
        "{} as {} run{} off to infinity, as when the outcomes are separated; drop a term, or {}",
        say_.keeps_rising, names(), is_one() ? "s" : "", say_.regularise);
  }

  std::string certain_in_limit() const {
    return fmt::format(
        "{} in the limit where {}, as when the outcomes are separated or all "
        "censored; fix or bound that, or {}",
        say_.becomes_certain, bounds(), say_.regularise);
  }

  std::string no_root() const {
    return fmt::format(
        "the estimating equations have no solution for these data{}; try another family or "
        "estimator",
        termination_.bounds.empty() ? "" : ", and come closest where " + bounds());
  }

  std::string component_collapsed() const {
    const ParameterBound& bound = termination_.bounds.at(0);
    const std::string way =
        bound.is_of_covariance
            ? fmt::format("the covariance {} becomes singular", matrix_at(bound))
            : fmt::format("{} goes to {}", name_at(bound), text::shortest(bound.value));
    return fmt::format(
        "a component of the mixture collapses onto a few rows, and {} as {}; share that parameter "
        "between the components, bound it, use fewer of them, or {}",
        say_.grows_without_limit, way, say_.regularise);
  }

  std::string uninformed() const {
    return is_one() ? fmt::format("the data say nothing about {}", names())
                    : fmt::format("the data cannot tell {} apart", names());
  }

  std::string flat() const {
    return (termination_.bounds.empty() ? "" : bounds() + ", and then ") + uninformed() +
           (is_one() ? fmt::format("; drop it, or {}", say_.regularise_one)
                     : "; drop or fix one of them");
  }

  std::string component_not_needed() const {
    return fmt::format(
        "the mixture fits as well without a component, which equals another or has no weight, so "
        "the data say nothing of {}; use fewer components",
        names());
  }

  const Termination& termination_;
  Parameters parameters_;
  const Phrases& say_;
};

std::string describe_rival(const RivalOptimum& rival, Parameters parameters, Criterion criterion) {
  const std::string& name = parameters[rival.parameter].name;
  if (std::isnan(rival.value))
    return fmt::format("another optimum, with another {}, is nearly as good", name);
  const std::string place = fmt::format("another optimum, where {} is {:.4g},", name, rival.value);
  if (criterion == Criterion::loss) return place + " is nearly as good";
  return fmt::format("{} is only {:.2f} lower in log {}", place, rival.fall,
                     criterion == Criterion::posterior ? "posterior" : "likelihood");
}

}  // namespace

std::string describe(const Termination& termination, Parameters parameters, Criterion criterion) {
  std::string message = Wording(termination, parameters, criterion).reason();
  if (termination.used_own_start)
    text::add_remark(message, "the given start led to no optimum, so one from the data was used");
  if (termination.left_given_start)
    text::add_remark(message, "the given start led to a worse optimum; starts = 1 keeps to it");
  if (termination.has_poorer_optimum)
    text::add_remark(message, "a poorer optimum exists, to which bounds can keep the search");
  if (termination.is_local)
    text::add_remark(message,
                     "the optimum is local, as an optimizer with options searches once; 'starts' "
                     "sets more searches");
  if (!termination.change_points.empty()) {
    text::add_remark(message, fmt::format("a change point has no Wald error, and the other errors "
                                          "hold {} fixed",
                                          list_names(termination.change_points, parameters)));
  }
  if (termination.rival)
    text::add_remark(message, describe_rival(*termination.rival, parameters, criterion));
  if (termination.has_thin_component)
    text::add_remark(message, "a narrow component of the mixture rests on very few rows");
  return message;
}

std::string describe(const CovarianceSource& source, Parameters parameters) {
  using Kind = CovarianceSource::Kind;
  switch (source.kind) {
    case Kind::curvature:
    case Kind::kernel: return "";
    case Kind::score_products:
      return "the likelihood has corners, so the errors are from the outer product of the scores";
    case Kind::none_on_kink:
      return fmt::format("the optimum is on a corner in {}, so there are no Wald errors",
                         list_names(source.parameters, parameters));
    case Kind::none_without_curvature:
      return "the optimum has no curvature, so there are no Wald errors; try a bootstrap";
  }
  return "";
}

}  // namespace thetahat::solve
