#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "basis/basis.h"
#include "basis/difference.h"
#include "summary/summarize.h"

namespace basisfit {

/// A family's summary is of its working rows at some model. These are their own sums there.
struct StepStart {
  std::uint64_t model = 0;  ///< A checksum of its weights.
  double weight = 0, deviance = 0;
  double working_squares = 0;  ///< Σ v·W·(z − η)², which the step lowers.
  bool has_inner_targets = false;
  double earlier_loss = 0;  ///< The mean deviance that the model records, or 0 if it has none.
};

/// One fit's share of a summary file: the folds of its rows, and what their columns mean.
struct Shard {
  Schema schema;
  Basis basis;
  std::vector<Summary> folds;            ///< By QR. None if there are no rows.
  std::vector<std::string> fold_labels;  ///< If the folds come from a column.
  std::uint64_t rows_dropped = 0;
  /// A fingerprint of each unmerged shard that it holds, so that none is counted twice.
  std::vector<std::uint64_t> fingerprints;
  StepStart start = {};
};

/// The shard of a dataset's rows, which were summarized by QR for this one basis.
Shard shard_of(const Dataset& dataset, const Basis& basis, SummarizedRows rows);

/// Adds shards up, one at a time.
class Merger {
 public:
  /// Refuses a shard whose terms or folds differ, or whose rows it has already.
  void add(Shard shard, const std::string& file);

  /// The sum. Leaves the merger empty.
  Shard take();

 private:
  void require_new(const Shard& shard, const std::string& file);
  void align_frames(Shard& shard);
  void add_folds(const Shard& shard);

  Shard sum_;
  std::string first_file_;
  std::map<std::uint64_t, std::string> file_of_part_;
};

/// The same with a term for the first category's baseline, as a fit without an intercept has.
Shard with_baseline(Shard shard);

/// No sample has every level of a category that is demeaned, so shards may each bring their own.
/// This gives both the levels of `a`, and then those that only `b` has.
void unite_levels(Shard& a, Shard& b);

void require_same_terms(const NamedBasis& a, const NamedBasis& b);

/// Adds what another file shows of the decimal marks. It is an error if that casts doubt on either.
void pool_notations(Schema& schema, const Schema& other, const std::string& file);

}  // namespace basisfit
