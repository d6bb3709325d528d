#include "app/plugin_check/family_checks.hpp"

#include "app/plugin_check/check.hpp"
#include "modelling/distributions/functions.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::plugin_check {
namespace {

using MemberCheck = void (*)(Member&, const Discretisation&);

void check_members(const th_distribution& family, MemberCheck check) {
  std::string passed_over;
  bool is_any_defined = false;
  for (std::size_t variant = 0; variant < Member::variants; ++variant) {
    Member member(family, variant);
    const Discretisation grid(member);
    passed_over = member.label();
    if (!grid.is_defined()) continue;
    is_any_defined = true;
    try {
      if (grid.total() == 0) check_mass(member, grid);
      check(member, grid);
    } catch (const CheckFailure& failure) {
      throw CheckFailure("in " + member.label() + ", " + failure.what());
    }
  }
  if (!is_any_defined)
    throw CheckFailure("the log density is never finite, as in " + passed_over +
                       ", or the support is empty");
}

}  // namespace

std::vector<Check> checks_of(const th_distribution& family) {
  const auto of_members = [&family](const char* name, MemberCheck check) {
    return Check{name, [&family, check] { check_members(family, check); }};
  };
  return {of_members("mass one", check_mass),
          of_members("derivatives", check_derivatives),
          of_members("cdf", check_tails),
          of_members("quantile", check_quantile),
          of_members("sampler", check_sampler),
          of_members("moments", check_moments),
          of_members("closed form", check_closed_form),
          of_members("batches", check_batches),
          of_members("any number", check_any_number),
          of_members("determinism", check_repeatable)};
}

std::vector<Numbers> argument_directions(const Member& member, const Numbers& point) {
  std::vector<Numbers> directions;
  std::size_t first = 0;
  for (const distributions::Argument& argument : member.distribution().arguments()) {
    const bool is_simplex = argument.domain == distributions::Domain::simplex;
    for (std::size_t k = is_simplex ? 1 : 0; k < argument.elements.size(); ++k) {
      if (argument.domain == distributions::Domain::count) continue;
      Numbers& direction = directions.emplace_back(point.size());
      direction[first + k] = point[first + k];
      if (is_simplex) direction[first] = -point[first + k];
    }
    first += argument.elements.size();
  }
  return directions;
}

Numbers moved(Numbers point, const Numbers& direction, double step) {
  for (std::size_t i = 0; i < point.size(); ++i) point[i] += step * direction[i];
  return point;
}

std::vector<Numbers> draw_columns(Member& member) {
  distributions::Draws sites;
  Nodes draws = joint_sample(member.distribution(), sites);
  for (Node& element : draws) element = broadcast(element, per_row);
  member.set_row_count(Member::most_rows);
  graph::Tape& tape = member.evaluator().compile(draws);
  member.at(tape, member.arguments());
  std::vector<Numbers> columns;
  for (std::size_t k = 0; k < draws.size(); ++k)
    columns.emplace_back(tape.result(k), tape.result(k) + Member::most_rows);
  return columns;
}

}  // namespace thetahat::plugin_check
