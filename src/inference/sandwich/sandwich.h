#pragma once

#include <cstdint>
#include <optional>

#include "dataset/dataset.h"
#include "inference/statistics.h"
#include "model/model.h"
#include "support/messages.h"

namespace basisfit {

/// Which covariance takes the place of the classical one.
struct SandwichRequest {
  enum class Kind { white, newey_west, clusters };

  Kind kind = Kind::white;
  int variant = 0;                        ///< Of White's: 0 to 3.
  std::optional<std::uint64_t> lag = {};  ///< Of Newey and West's.
};

/// The uncertainty of a least-squares model that still has its classical one, from one more pass
/// over its rows.
Uncertainty sandwich_uncertainty(const Dataset& dataset, const Model& model,
                                 const Statistics& statistics, const SandwichRequest& request,
                                 Messages& messages);

}  // namespace basisfit
