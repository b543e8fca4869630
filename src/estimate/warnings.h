#pragma once

#include "estimate/estimator.h"
#include "solver/ridge/marginal_likelihood.h"
#include "support/messages.h"

namespace basisfit {

/// Weights beyond the range of a double are an error.
void require_finite(const Estimate& estimate);

/// Warns of dependent terms, and of printed weights that cancel.
void review_least_squares(Estimator& estimator, const Estimate& estimate);

/// Warns of dependent free terms, and of spreads that are uneven.
void review_penalty(Estimator& estimator);

/// Warns of dependent free terms, of scales that did not settle, and of a `count` that binds.
void review_priors(Estimator& estimator);

/// The parts of smooths that use nearly all of their terms, with their df.
std::vector<std::pair<PartTerms, double>> parts_at_count(Estimator& estimator);

/// Gives the estimates as a note, and warns if they are a limit.
void review_prior(const MarginalLikelihood& best, const Prior& prior);

/// "a", "b" and 3 more
std::string names_of(const Specification& spec, const std::vector<std::size_t>& terms);

}  // namespace basisfit
