#pragma once

#include "basis/term_map.h"
#include "summary/factor.h"

namespace basisfit {

/// The factor of other terms. Its shift is the image of the old one.
Factor mapped(const Factor& factor, const TermMap& map);

/// The same rows with a shift of 0.
Factor unshifted(Factor factor);

/// The factor with seeded noise in each column that varies, of `size` times its magnitude.
Factor perturbed(Factor factor, double size, std::uint64_t seed);

/// The summary of other terms. Its shift is the image of the old one.
/// Requires a finished summary by QR, as does the next.
Summary mapped(const Summary& summary, const TermMap& map);

/// The same rows with the shift of `model`.
Summary shifted_like(const Summary& summary, const Summary& model);

}  // namespace basisfit
