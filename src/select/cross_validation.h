#pragma once

#include <vector>

#include <set>

#include "estimate/specification.h"
#include "summary/summary.h"

namespace basisfit {

struct Validation {
  Wide mse = 0;                   ///< Over all held-out rows.
  Wide se = 0;                    ///< √(Σ Nₖ·(mseₖ − mse)² / N / (K − 1))
  double optimality = 0;          ///< The worst of the folds'.
  double rounding_error = 0;      ///< Of `mse`, relative to it.
  std::set<std::size_t> dropped;  ///< The terms that some training set cannot determine.
};

/// Fits each training set with its own centring and scales, at the same λ per row.
std::vector<Validation> cross_validate(const Specification& design,
                                       const std::vector<Summary>& folds,
                                       const std::vector<double>& lambdas);

}  // namespace basisfit
