#pragma once

#include <optional>
#include <vector>

#include "fit/prepared_data.h"
#include "summary/summarize.h"

namespace basisfit {

/// One basis, and the rows as it sees them.
struct SummarizedBasis {
  Basis basis;
  std::vector<Summary> folds;  ///< Each has rows.
  std::optional<Summary> test;
};

/// All that fitting needs, whether it came from rows or from summary files.
struct SummarizedData {
  Schema schema;
  std::vector<SummarizedBasis> candidates;
  std::uint64_t rows_dropped = 0;
  const Dataset* rows = nullptr;  ///< Null if there are only summaries.
};

SummarizedData summarize_data(const PreparedData& data, Factorization route);

/// `folds`, if given, is how many the summaries must have.
SummarizedData summarize_data(const Sources& summaries, Intercept intercept,
                              std::optional<std::size_t> folds);

}  // namespace basisfit
