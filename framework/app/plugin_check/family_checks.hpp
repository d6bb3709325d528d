// The checks of one member of a family. Each throws a CheckFailure, or Inapplicable.
#pragma once

#include "app/plugin_check/discretisation.hpp"

namespace thetahat::plugin_check {

// That the formulas describe one distribution: family_agreement.cpp.
void check_mass(Member& member, const Discretisation& grid);
void check_tails(Member& member, const Discretisation& grid);
void check_quantile(Member& member, const Discretisation& grid);
void check_sampler(Member& member, const Discretisation& grid);
void check_moments(Member& member, const Discretisation& grid);

// That its closed form is the maximum of the likelihood: family_closed_form.cpp.
void check_closed_form(Member& member, const Discretisation& grid);

// That its log density has the shapes that it declares: family_forms.cpp.
void check_forms(Member& member, const Discretisation& grid);
void check_links(Member& member, const Discretisation& grid);

// That `mle` finds its arguments again: family_fit.cpp.
void check_fit(Member& member, const Discretisation& grid, const loader::Registry& registry);

// That its kernels keep their contract: family_kernels.cpp.
void check_derivatives(Member& member, const Discretisation& grid);
void check_batches(Member& member, const Discretisation& grid);
void check_any_number(Member& member, const Discretisation& grid);
void check_same_bits(Member& member, const Discretisation& grid);

/// The changes of a point's arguments that keep them in their domains, each of its element's size.
std::vector<Numbers> argument_directions(const Member& member, const Numbers& point);
Numbers moved(Numbers point, const Numbers& direction, double step);

/// Member::most_rows draws from the family's own sampler, by element of the outcome.
std::vector<Numbers> draw_columns(Member& member);

}  // namespace thetahat::plugin_check
