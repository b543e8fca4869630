#pragma once

#include <functional>
#include <vector>

#include "basis/basis.h"
#include "summary/summary.h"

namespace basisfit {

/// The summaries of one basis. All have the same shift.
struct Folds {
  std::vector<Summary> training;  ///< By group; at least one, and some may have no rows.
  Summary test;
};

struct Gathered {
  std::vector<Folds> by_basis;
  RowCounts tally;
  std::vector<Extent> extents;  ///< Of each input, over the training rows.
};

/// The group of a training row, given its number among all rows.
using Regroup = std::function<Group(std::uint64_t row)>;

/// One pass over the data, however many bases and folds there are. Φ is never held whole.
Gathered gather(const Dataset& dataset, const std::vector<Basis>& bases, Factorization route,
                const Regroup& regroup = {});

/// Writes [1, Φ, y] − shift of one row.
void shifted_row(const Batch& batch, std::size_t row, const Basis& basis, const arma::vec& shift,
                 double* z);

}  // namespace basisfit
