#pragma once

#include <vector>

#include "estimate/estimator.h"
#include "support/messages.h"

namespace basisfit {

/// Least squares or ridge on all rows, at some λ.
struct LooRequest {
  Estimator& estimator;
  std::vector<double> lambdas;
  Messages& messages;
};

/// For each request and λ, Σ v·(y − ŷ₋ᵢ)²/N, where ŷ₋ᵢ is fitted without row i at the same summed λ
/// and scales. One pass gives y − ŷ₋ᵢ = rᵢ/(1 − hᵢ); a row whose leverage h is too near 1 for that
/// is really left out.
std::vector<std::vector<Wide>> leave_one_out(const Dataset& rows,
                                             const std::vector<LooRequest>& requests);

}  // namespace basisfit
