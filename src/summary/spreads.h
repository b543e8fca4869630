#pragma once

#include <memory>
#include <optional>
#include <span>

#include "linalg/matrix.h"

namespace basisfit {

/// The weighted mean of each column of some rows √v·[1, z], and its variation about that mean.
/// Those of the folds add up, which spares each training set a pass over wide data.
struct Spreads {
  double weight = 0;  ///< Σ v
  arma::vec means;    ///< Σ v·z / Σ v
  arma::vec squares;  ///< Σ v·(z − mean)²
};

/// Null if their squares would leave the range of doubles.
std::shared_ptr<const Spreads> spreads_of(const arma::mat& rows);

/// Of all these rows together. Nothing if a column varies so little about its mean that rounding
/// errors matter, and it has to be measured just as it is computed.
std::optional<Spreads> pooled(std::span<const std::shared_ptr<const Spreads>> pieces);

}  // namespace basisfit
