#pragma once

#include "fit/request.h"

namespace basisfit {

/// A bound on the memory that the request takes, beyond the program itself and the reading of a
/// few chunks, if one split is fitted at a time.
double bytes_to_fit(const std::vector<Basis>& bases, const FitRequest& request, double rows,
                    double folds);

/// The same for one of many fits, whose rows have not been counted.
double bytes_to_fit(const std::vector<Basis>& bases, const FitRequest& request);

/// What is kept of one fit among many.
double bytes_of_results(const std::vector<Basis>& bases, const FitRequest& request);

}  // namespace basisfit
