#pragma once

#include <functional>
#include <vector>

#include "dataset/batch.h"
#include "dataset/groups.h"
#include "dataset/row_assigner.h"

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
  enum class Cells {
    as_read,
    derived,  ///< With the derived inputs, while levels and fills are still unknown.
    encoded
  };

  /// Runs on any thread. What it returns runs in the order of the rows.
  std::function<Collect(const Batch&)> work = {};
  /// Sees the first batch with a row in use, before `work` sees any such batch.
  std::function<void(const Batch&)> prepare = {};
  std::vector<Field> extra_fields = {};  ///< Read after the field map's.
  Cells cells = Cells::encoded;
  std::size_t most_in_flight = kUsuallyInFlight;
  bool with_test_file = false;  ///< Its rows follow the others.
};

class GroupBlocks;
class GroupedRows;

/// Some rows of a table, seen through a schema: which count, in which fold, with which inputs and
/// weights. Every pass gives the rows the same keys. Copies are cheap, and share the rows.
class Dataset {
 public:
  /// The table must outlive it.
  Dataset(Table& table, Schema schema, RowRules rules);

  [[nodiscard]] Table& table() const { return *table_; }
  [[nodiscard]] const Schema& schema() const { return *schema_; }
  [[nodiscard]] const RowRules& rules() const { return *rules_; }
  [[nodiscard]] const FieldMap& field_map() const { return *field_map_; }

  /// The rows of another table that are its test set, or null.
  [[nodiscard]] const Dataset* test_file() const { return test_file_.get(); }
  [[nodiscard]] bool has_test_set() const { return test_file_ || rules_->has_test_set(); }
  [[nodiscard]] Dataset with_test_file(Dataset rows) const;

  /// The same rows and columns, with other levels and fills.
  [[nodiscard]] Dataset with(Schema schema) const;

  /// The same rows, sent to other places, and without a test file.
  [[nodiscard]] Dataset with(RowRules rules) const;

  /// The same rows in the same roles, for a pass that need not know their folds.
  [[nodiscard]] Dataset without_folds() const;

  /// With some of the schema's several targets.
  [[nodiscard]] Dataset of_targets(std::size_t first, std::size_t count) const;

  /// The rows of a group that the store has. It must outlive the result.
  [[nodiscard]] Dataset of_group(GroupedRows& store, std::size_t group) const;

  /// Gives some rows of an encoded batch the role `left_out`. Any thread may call it.
  using LeaveOut = std::function<void(Batch&)>;
  [[nodiscard]] Dataset leaving_out(LeaveOut leave_out) const;
  /// Changes the cells of each row that has a place in the history, once it has its lags.
  using ChangeLags = std::function<void(std::uint32_t place, double* cells)>;
  [[nodiscard]] Dataset changing_lags(ChangeLags change) const;
  [[nodiscard]] Dataset reweighted(Reweigh reweigh) const;
  [[nodiscard]] Dataset with_own_weights() const { return reweighted({}); }

  /// True if its text, or a group's numbers, take fewer bytes.
  [[nodiscard]] bool is_shorter_than(std::size_t bytes) const;

  /// True if the rows are kept, and all the table's are training rows of weight 1.
  [[nodiscard]] bool trains_on_every_row() const;

  /// Parses the rows and keeps them, for a job of several passes.
  void keep_rows() const;

  /// Warns of dropped rows and unseen levels. Unless rows are only to be predicted, an empty
  /// training or test set is an error.
  RowCounts scan(const Pass& pass) const;

 private:
  /// `first_row` is the number of its first row among those of the pass.
  [[nodiscard]] std::shared_ptr<const Block> with_lags(std::shared_ptr<const Block> block,
                                                       std::uint64_t first_row) const;
  void tell_of_lags(const RowCounts& counts) const;
  [[nodiscard]] std::string missing_by_column(const RowCounts& counts) const;
  [[nodiscard]] std::string remedy_for_gaps(const RowCounts& counts) const;
  void require_rows(const RowCounts& counts) const;
  void refuse_costly_inputs(const RowCounts& counts) const;

  Table* table_;
  std::shared_ptr<const Schema> schema_;
  std::shared_ptr<const RowRules> rules_;
  std::shared_ptr<const FieldMap> field_map_;
  std::shared_ptr<const Dataset> test_file_;
  GroupedRows* store_ = nullptr;
  std::size_t group_ = 0;
  std::shared_ptr<GroupBlocks> group_blocks_;
  LeaveOut leave_out_;
  ChangeLags change_lags_;
  Reweigh reweigh_;
};

}  // namespace basisfit
