#pragma once

#include <functional>
#include <vector>

#include "dataset/batch.h"

namespace basisfit {

/// Not one row is left to fit.
class NoRows : public EmptyInput {
 public:
  NoRows(const std::string& message, const std::string& hint, std::uint64_t rows_dropped)
      : EmptyInput(message, hint), dropped(rows_dropped) {}

  std::uint64_t dropped;
};

/// What one pass does with each batch.
struct Pass {
  /// Runs on any thread. What it returns runs in the order of the rows.
  std::function<Collect(const Batch&)> work;
  /// Sees the first batch with a row in use, before `work` sees any such batch.
  std::function<void(const Batch&)> prepare = {};
  std::vector<Field> extra_fields = {};  ///< Read after the layout's.
  bool encode = true;                    ///< False while levels and fills are still unknown.
  std::size_t most_in_flight = 64;
};

/// A table seen through a schema: which rows count, in which fold, with which inputs.
/// Every pass deals the rows alike.
class Dataset {
 public:
  /// The table and the schema must outlive it.
  Dataset(Table& table, const Schema& schema, RowRules rules);

  [[nodiscard]] Table& table() const { return table_; }
  [[nodiscard]] const Schema& schema() const { return schema_; }
  [[nodiscard]] const RowRules& rules() const { return rules_; }
  [[nodiscard]] const FieldMap& layout() const { return layout_; }

  /// Warns of dropped rows and unseen levels. Unless rows are only to be predicted, an empty
  /// training or test set is an error.
  RowCounts scan(const Pass& pass) const;

 private:
  [[nodiscard]] std::string missing_by_column(const RowCounts& tally) const;
  [[nodiscard]] std::string remedy_for_gaps(const RowCounts& tally) const;
  void require_rows(const RowCounts& tally) const;

  Table& table_;
  const Schema& schema_;
  RowRules rules_;
  FieldMap layout_;
};

}  // namespace basisfit
