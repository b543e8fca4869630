#pragma once

#include "model/model.h"
#include "summary/within.h"

namespace basisfit {

/// From a least-squares model of what is left within levels, the model that has a term for each
/// level. `whole` is its basis, in which those terms are the part `levels`.
Model with_level_effects(const Model& within, const WithinLevels& rows, const Basis& whole,
                         const PartTerms& levels);

/// One number per term: those of `others`, with `of_levels` in the place of that part.
std::vector<double> with_levels_inserted(std::vector<double> others, const PartTerms& levels,
                                         const arma::vec& of_levels);

}  // namespace basisfit
