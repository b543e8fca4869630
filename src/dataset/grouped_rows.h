#pragma once

#include <functional>
#include <unordered_map>

#include <tbb/collaborative_call_once.h>

#include <mutex>
#include "dataset/dataset.h"
#include "dataset/groups.h"
#include "io/descriptor.h"
#include "support/key_index.h"
#include "support/text_index.h"

namespace basisfit {

/// The kept rows of a dataset that are in use, sorted by group. Each group can then be
/// read like a table of its own, by any thread. What does not fit in a fixed amount of memory goes
/// to a temporary file.
class GroupedRows {
 public:
  /// Takes the rows in use in passing, as they were read.
  class GroupWork {
   public:
    virtual ~GroupWork() = default;
    /// Rows of so many groups are to come.
    virtual void expect(std::size_t groups) = 0;
    /// Some rows, sorted by group, and the number of each one's group. Any thread may call it, but
    /// a group's rows come in their order, and never on two threads at once.
    virtual void add(const Batch& batch, std::span<const std::uint32_t> groups) = 0;
  };

  /// With `work`, its pass keeps no rows, and another takes place when a group is first read. If
  /// the table has yet to unify the cases of the groups' columns, `name_groups` must follow that.
  explicit GroupedRows(Dataset dataset, GroupWork* work = nullptr, bool names_later = false);

  /// False if the pass has taken two spellings of one group for two groups, and must be repeated.
  [[nodiscard]] bool name_groups();

  /// Takes the pass that keeps the rows, unless that has been done.
  void keep_sorted();

  /// As they first appeared.
  [[nodiscard]] const std::vector<GroupKey>& keys() const { return groups_.keys().texts(); }
  [[nodiscard]] std::optional<std::size_t> find(const GroupKey& key) const;
  /// Null unless the dataset has one.
  [[nodiscard]] GroupedRows* of_test_file() const { return of_test_file_.get(); }

  [[nodiscard]] std::uint64_t dropped(std::size_t group) const { return dropped_[group]; }
  [[nodiscard]] std::size_t bytes(std::size_t group) const {
    return rows_[group] * width() * sizeof(double);
  }

  using Visit = std::function<void(const std::shared_ptr<const Block>&)>;
  /// The group's rows in their order. The fields must be among the dataset's.
  void read(std::size_t group, const std::vector<Field>& fields, const Visit& visit);

 private:
  /// A row that is still in its block. Sorted, it becomes a record: its values, then its origin.
  struct Pending {
    const double* values;
    double origin;
    std::uint32_t group;
  };

  /// Neighbouring records of one group, counted in records.
  struct Extent {
    std::uint64_t first, count;
  };

  /// Adds the rows in use to the pending ones.
  void take(const Block& block, std::span<const RowKey> keys);

  /// One pass, which calls `flush` whenever the pending rows take so many bytes.
  void scan(double most_bytes, const std::function<void()>& flush);

  /// Sorts the pending rows by group, and returns where each group ends.
  std::vector<std::uint32_t> sort_pending();
  /// Moves them into the file or else into memory.
  void store_pending(bool to_file);
  /// Hands them to `work` instead.
  void show_pending(GroupWork& work);
  void end_pass();
  /// Of one of the sorted rows. Returns their end.
  double* copy_values(std::size_t sorted, double* out) const;

  void load(std::uint64_t first, std::span<double> values) const;
  void deliver(std::span<const double> records, const std::vector<std::size_t>& places,
               const Visit& visit) const;
  [[nodiscard]] std::size_t width() const { return fields_.size() + 1; }

  Dataset dataset_;
  tbb::collaborative_once_flag is_sorted_;
  std::vector<Field> fields_;
  std::vector<std::shared_ptr<const Texts>> texts_;  ///< Per field.
  GroupNumbers groups_;
  TextIndex files_;
  std::unique_ptr<GroupedRows> of_test_file_;
  std::vector<std::uint64_t> rows_, dropped_;
  bool is_counting_ = true;                   ///< During the first pass.
  std::vector<std::vector<Extent>> extents_;  ///< Per group.

  std::vector<std::shared_ptr<const Block>> blocks_;
  using PendingRows = std::vector<Pending, UnclearedAllocator<Pending>>;
  PendingRows pending_, sorted_;
  std::uint64_t in_file_ = 0;
  Descriptor file_;
  std::vector<double> in_memory_;  ///< The records after those in the file.
};

/// The rows of one group. A small one is read once, for all the passes of its fit.
class GroupBlocks {
 public:
  /// The arguments must outlive it.
  GroupBlocks(GroupedRows& store, std::size_t group, const std::vector<Field>& fields)
      : store_(store), group_(group), fields_(fields) {}

  /// As `GroupedRows::read`.
  void read(const std::vector<Field>& fields, const GroupedRows::Visit& visit);

 private:
  GroupedRows& store_;
  std::size_t group_;
  const std::vector<Field>& fields_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<const Block>> blocks_;  ///< With those fields.
};

}  // namespace basisfit
