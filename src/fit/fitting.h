#pragma once

#include "fit/basis_fit.h"
#include "fit/data/prepared_data.h"
#include "fit/request.h"

namespace basisfit {

struct FitResults {
  Paths paths;
  std::optional<Fit> fit;
  std::vector<Factorization> factorizations;  ///< What each basis's results came from.
  Messages messages;
};

FitResults fit_rows(const FitRows& data, const FitRequest& request);
FitResults fit_shard(Shard shard, const std::string& file, const FitRequest& request);

}  // namespace basisfit
