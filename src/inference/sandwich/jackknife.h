#pragma once

#include <vector>

#include "inference/sandwich/cluster_rows.h"

namespace basisfit {

// Where a few clusters hold much of the information, the fit follows them, and their residuals are
// too small. The jackknife measures instead how far the fit moves without each cluster.

/// For each weight, the shares L of its information that the clusters of a column hold.
struct ClusterShares {
  arma::vec largest, squares;  ///< max L and Σ L². Both are 0 for a weight that is not judged.
};

/// Only printed weights are judged, and not those of a part that is `nested` or demeaned.
ClusterShares shares_of(const Sandwich& fit, ClusterRows& rows, std::size_t column,
                        const std::vector<PartTerms>& nested);

/// Turns each cluster's score s into the fit's change without it, (I − A)⁻¹·s, where A is the
/// cluster's information. Adds to the meat's `blind` and `heavy`.
void leave_each_cluster_out(const Sandwich& fit, ClusterRows& rows, std::size_t column,
                            arma::mat& scores, const arma::rowvec& leverages, Meat& meat);

}  // namespace basisfit
