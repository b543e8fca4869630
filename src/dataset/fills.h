#pragma once

#include "dataset/dataset.h"

namespace basisfit {

// Each group or target fills its gaps as a separate run would.

/// The numeric inputs that have a fill. Those behind a derived category are left out, since another
/// fill could make a level that the fits do not share.
std::vector<std::size_t> refillable_inputs(const Schema& schema);

/// The dataset's schema, with the means of its own training rows as those fills. An input that has
/// no value there keeps its fill.
Schema with_own_fills(const Dataset& dataset);

/// Gives an encoded row this schema's fills, where the row as it was `read` has gaps.
void refill(const Schema& schema, std::span<const std::size_t> refillable, const double* read,
            double* encoded);

}  // namespace basisfit
