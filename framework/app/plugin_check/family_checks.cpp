#include "app/plugin_check/family_checks.hpp"

#include "app/plugin_check/check.hpp"
#include "modelling/distributions/functions.hpp"
#include "modelling/graph/algebra.hpp"

namespace thetahat::plugin_check {
namespace {

using MemberCheck = std::function<void(Member&, const Discretisation&)>;

/// False if none of the arguments make a distribution.
bool check_each(const th_distribution& family, const std::vector<Arguments>& all,
                const MemberCheck& check) {
  bool is_any_defined = false;
  for (std::size_t variant = 0; variant < all.size(); ++variant) {
    Member member(family, all, variant);
    const Discretisation grid(member);
    if (!grid.is_defined()) continue;
    is_any_defined = true;
    try {
      if (grid.total() == 0) check_mass(member, grid);
      check(member, grid);
    } catch (const CheckFailure& failure) {
      throw CheckFailure("in " + member.label() + ", " + failure.what());
    }
  }
  return is_any_defined;
}

void check_members(const th_distribution& family, const Setting& setting,
                   const MemberCheck& check) {
  const std::vector<Arguments> given = given_arguments(family, setting);
  const std::vector<Arguments> all = given.empty() ? standard_arguments(family, false) : given;
  if (check_each(family, all, check) ||
      (given.empty() && check_each(family, standard_arguments(family, true), check)))
    return;
  throw CheckFailure(
      "the log density is never finite, as in " + Member(family, all, 0).label() +
      ", or the support is empty; for other arguments, simulate it in --with FILE.toml");
}

}  // namespace

std::vector<Check> checks_of(const th_distribution& family, const Setting& setting) {
  const auto of_members = [&](const char* name, const MemberCheck& check) {
    return Check{name, [&family, &setting, check] { check_members(family, setting, check); }};
  };
  return {of_members("mass one", check_mass),
          of_members("derivatives", check_derivatives),
          of_members("cdf", check_tails),
          of_members("quantile", check_quantile),
          of_members("sampler", check_sampler),
          of_members("moments", check_moments),
          of_members("closed form", check_closed_form),
          of_members("conjugate forms", check_forms),
          of_members("concavity", check_links),
          of_members("own draws",
                     [&setting](Member& member, const Discretisation& grid) {
                       check_fit(member, grid, setting.registry);
                     }),
          of_members("batches", check_batches),
          of_members("any number", check_any_number),
          of_members("determinism", check_same_bits)};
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
