// The checks of one member of a family. Each throws a Fault, or Inapplicable.
#pragma once

#include "app/plugin_check/mass.hpp"

namespace thetahat::plugin_check {

// That the formulas describe one distribution: family_agreement.cpp.
void check_mass(Member& member, const Mass& mass);
void check_tails(Member& member, const Mass& mass);
void check_quantile(Member& member, const Mass& mass);
void check_sampler(Member& member, const Mass& mass);
void check_moments(Member& member, const Mass& mass);

// That its closed form is the maximum of the likelihood: family_closed_form.cpp.
void check_closed_form(Member& member, const Mass& mass);

// That its kernels keep their contract: family_kernels.cpp.
void check_derivatives(Member& member, const Mass& mass);
void check_batches(Member& member, const Mass& mass);
void check_any_number(Member& member, const Mass& mass);
void check_repeatable(Member& member, const Mass& mass);

/// The changes of a point's arguments that keep them in their domains, each of its element's size.
std::vector<Numbers> argument_directions(const Member& member, const Numbers& point);
Numbers moved(Numbers point, const Numbers& direction, double step);

/// Member::most_rows draws from the family's own sampler, by element of the outcome.
std::vector<Numbers> draw_columns(Member& member);

}  // namespace thetahat::plugin_check
