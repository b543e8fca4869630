#pragma once

#include <set>

#include "estimate/estimator.h"
#include "solver/ridge/marginal_likelihood.h"

namespace basisfit {

/// Weights beyond the range of a double are an error.
void require_finite(const Estimate& estimate);

/// Warns of dependent terms, and of printed weights that cancel.
void review_least_squares(Estimator& estimator, const Estimate& estimate);

/// Warns of uneven spreads, and of raw powers that cannot be told apart.
void review_penalty(Estimator& estimator);

/// Gives the estimates as a note, and warns if they are a limit.
void review_evidence(const MarginalLikelihood& evidence, const Prior& prior);

/// Warns if any optimality, one per λ, is above the tolerance. `where` ends the sentence.
void review_optimality(const std::vector<double>& lambdas, const std::vector<double>& optimality,
                       const std::string& where);

/// Warns if any of these errors of `what`, one per λ, is above kMostRoundingError.
void review_rounding(const Specification& design, const std::string& what,
                     const std::vector<double>& lambdas, const std::vector<double>& errors);
/// Warns of the terms that a fit on some of the rows leaves undetermined. `where` says which rows.
void review_dropped(const Specification& design, const std::set<std::size_t>& terms,
                    const std::string& where);

}  // namespace basisfit
