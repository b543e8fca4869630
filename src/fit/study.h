#pragma once

#include <optional>
#include <vector>

#include "fit/data.h"
#include "summary/gather.h"

namespace basisfit {

/// One basis, and the rows as it sees them.
struct Candidate {
  Basis basis;
  std::vector<Summary> folds;  ///< Each has rows.
  std::optional<Summary> test;
};

/// All that fitting needs, whether it came from rows or from summary files.
struct Study {
  Schema schema;
  std::vector<Candidate> candidates;
  std::uint64_t rows_dropped = 0;
  const Dataset* rows = nullptr;  ///< Null if there are only summaries.
};

Study study_of(const Data& data, Route route);

/// `folds`, if given, is how many the summaries must have.
Study study_of(const Sources& summaries, Intercept intercept, std::optional<std::size_t> folds);

}  // namespace basisfit
