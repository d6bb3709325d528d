// Whether an estimator's answer has left out a mode that its own search found: see th_mode.
#pragma once

#include <span>

#include "inference/intervals/estimate.hpp"
#include "inference/posterior/estimand_values.hpp"
#include "inference/posterior/findings.hpp"

namespace thetahat::posterior {

/// Names the heaviest such mode, if it matters; and fails the fit if they hold real mass. If the
/// fit has failed already, it names the modes that may be the cause. Modes that differ only in the
/// labels of a mixture's components count as one. A study counts equal messages, and so quotes no
/// values.
void judge_modes(std::span<const th_mode* const> modes, EstimandValues& values,
                 std::span<const intervals::Estimate> estimates, bool quotes_values,
                 Findings& findings);

}  // namespace thetahat::posterior
