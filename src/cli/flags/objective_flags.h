#pragma once

#include "cli/flags/arguments.h"
#include "estimate/objective.h"

namespace basisfit {
namespace flag {
inline const Flag kNoIntercept{"--no-intercept", "", "Fit no intercept"};
inline const Flag kNoiseSd{"--noise-sd", "SD", "σ (gaussian: estimated if left out)"};
}  // namespace flag

/// The objective in words, for the help.
std::string objective_help();

FlagGroup objective_flags();
FlagGroup prior_flags();

Objective objective_from(const Arguments& arguments);

/// A usage error for any of these flags if the objective leaves no λ to set: it has no penalty, or
/// a prior.
void refuse_without_lambda(const Arguments& arguments, const Objective& objective,
                           const std::vector<Flag>& flags);

}  // namespace basisfit
