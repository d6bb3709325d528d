// The Examiner's verdicts in words: each names the parameters at fault, and says what to try.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "base/text/text.hpp"
#include "inference/solve/optimality_check.hpp"

namespace thetahat::solve {
namespace {

std::string unbounded_message(const std::string& parameter, const std::string& end) {
  return fmt::format(
      "the likelihood grows without limit as {} goes to {}, as when the model can fit "
      "the data exactly; fix it, bound it, or add a prior and use map",
      parameter, end);
}

std::string singular_message(const std::string& element) {
  return fmt::format(
      "the likelihood keeps growing as the covariance {} becomes singular, as when an outcome is "
      "constant or all but follows from the others, or rows are too few; drop an outcome",
      element.substr(0, element.find('[')));
}

}  // namespace

const std::string& Examiner::name_of(std::size_t coordinate) const {
  return parameter_at(coordinate).name;
}

/// Of the coordinates that take a real part in any of the directions, in the parameters' order.
std::vector<std::string> Examiner::names_along(const std::vector<Direction>& directions,
                                               const std::vector<double>& units) const {
  std::vector<bool> takes_part(parameters_.size());
  for (const Direction& direction : directions) {
    const auto size = [&](std::size_t j) {
      return search_.is_held(j) ? 0 : std::abs(direction[j]) / units[j];
    };
    double longest = 0;
    for (std::size_t j = 0; j < direction.size(); ++j) longest = std::max(longest, size(j));
    for (std::size_t j = 0; j < direction.size(); ++j) {
      if (size(j) > 1e-3 * longest) takes_part[coordinates_.parameter_of(j)] = true;
    }
  }
  std::vector<std::string> names;
  for (std::size_t i = 0; i < takes_part.size(); ++i) {
    if (takes_part[i]) names.push_back(parameters_[i].name);
  }
  return names;
}

Verdict Examiner::unbounded(Edge edge) const {
  if (coordinates_.is_of_covariance(edge.coordinate)) {
    return {Status::no_maximum, singular_message(name_of(edge.coordinate)), {}, true};
  }
  const double end = value_at(edge, coordinates_);
  const graph::Bounds own = parameter_at(edge.coordinate).bounds;
  const bool is_own = end == own.lower || end == own.upper;
  return {Status::no_maximum,
          unbounded_message(name_of(edge.coordinate),
                            is_own ? text::shortest(end) : "an observed value"),
          {},
          true};
}

Verdict Examiner::running_off(const std::vector<std::string>& names) {
  return {Status::no_maximum,
          fmt::format("the likelihood keeps rising as {} run{} off to infinity, as when the "
                      "outcomes are separated; drop a term, or add a prior and use map",
                      text::list_of(names), names.size() == 1 ? "s" : "")};
}

Verdict Examiner::flat_in(const std::vector<std::string>& names) {
  return {
      Status::not_identified,
      names.size() == 1
          ? fmt::format("the data say nothing about {}; drop it, or give it a prior and use map",
                        names[0])
          : fmt::format("the data cannot tell {} apart; drop or fix one of them",
                        text::list_of(names))};
}

Verdict Examiner::flat_on(const std::vector<Edge>& edges, const Verdict& flat) const {
  const auto is_attained = [&](Edge edge) { return std::isinf(point_[edge.coordinate]); };
  if (std::abs(local_.value) < 1e-6 && std::ranges::none_of(edges, is_attained)) {
    return {Status::no_maximum,
            fmt::format("the data become certain in the limit where {}, as when the outcomes are "
                        "separated or all censored; fix or bound that, or add a prior and use map",
                        name_edges(edges))};
  }
  return {flat.status, fmt::format("{}, and then {}", name_edges(edges), flat.message)};
}

std::string Examiner::name_edges(const std::vector<Edge>& edges) const {
  std::vector<std::string> parts, pinned;
  for (const Edge edge : edges) {
    if (edge.side == 0) {
      pinned.push_back(name_of(edge.coordinate));
      continue;
    }
    const double end = value_at(edge, coordinates_);
    const graph::Bounds own = parameter_at(edge.coordinate).bounds;
    const std::string place = end == infinity                        ? "infinite"
                              : end == own.lower || end == own.upper ? text::shortest(end)
                              : edge.side < 0                        ? "the greatest value observed"
                                                                     : "the least value observed";
    parts.push_back(fmt::format("{} is {}", name_of(edge.coordinate), place));
  }
  if (!pinned.empty()) {
    parts.push_back(fmt::format("{} put{} an end of the support on an observed value",
                                text::list_of(pinned), pinned.size() == 1 ? "s" : ""));
  }
  return text::list_of(parts);
}

/// A family's phrase for an edge holds only if every parameter that has it is there: it may speak
/// of a limit that two reach together.
std::string Examiner::meaning_of(const std::vector<Edge>& edges) const {
  std::map<std::string, std::size_t> reached;
  for (const Edge edge : edges) {
    const auto& meanings = parameter_at(edge.coordinate).edge_meanings;
    const auto found = meanings.find(value_at(edge, coordinates_));
    if (edge.side != 0 && found != meanings.end()) ++reached[found->second];
  }
  std::string text;
  for (const auto& [meaning, count] : reached) {
    const auto has_it = [&wanted = meaning](const compiler::Parameter& parameter) {
      return std::ranges::any_of(parameter.edge_meanings,
                                 [&](const auto& entry) { return entry.second == wanted; });
    };
    if (std::cmp_equal(std::ranges::count_if(parameters_, has_it), count)) text += meaning + "; ";
  }
  return text;
}

std::string Examiner::describe_edges(const std::vector<Edge>& edges) const {
  return fmt::format("{}: {}on that edge there is no Wald error", name_edges(edges),
                     meaning_of(edges));
}

}  // namespace thetahat::solve
