#pragma once

#include <functional>
#include <unordered_map>

#include "dataset/dataset.h"
#include "dataset/groups.h"
#include "io/descriptor.h"
#include "support/text_index.h"

namespace basisfit {

/// The rows of a dataset that are in use, parsed once and sorted by group. Each group can then be
/// read like a table of its own, by any thread. What does not fit in a fixed amount of memory goes
/// to a temporary file.
class GroupedRows {
 public:
  explicit GroupedRows(const Dataset& dataset);

  /// As they first appeared.
  [[nodiscard]] const std::vector<GroupKey>& keys() const { return groups_.texts(); }
  [[nodiscard]] std::optional<std::size_t> find(const GroupKey& key) const;
  /// Null unless the dataset has one.
  [[nodiscard]] const GroupedRows* of_test_file() const { return of_test_file_.get(); }

  [[nodiscard]] std::uint64_t dropped(std::size_t group) const { return dropped_[group]; }
  [[nodiscard]] std::size_t bytes(std::size_t group) const;

  using Visit = std::function<void(const std::shared_ptr<const Block>&)>;
  /// The group's rows in their order. The fields must be among the dataset's.
  void read(std::size_t group, const std::vector<Field>& fields, const Visit& visit) const;

 private:
  /// Some records, each a value per stored field and then where the row came from.
  struct Records {
    std::vector<double> values;
    std::vector<std::uint32_t> groups;
  };
  /// Neighbouring records of one group, counted in records.
  struct Extent {
    std::uint64_t first, count;
  };

  Collect take(const Batch& batch);
  /// Sorts the pending records by group, into the file or else into memory.
  void flush(bool to_file);
  void load(std::uint64_t first, std::span<double> values) const;
  void deliver(std::span<const double> records, const std::vector<std::size_t>& places,
               const Visit& visit) const;
  [[nodiscard]] std::size_t width() const { return fields_.size() + 1; }

  std::vector<Field> fields_;
  std::vector<std::size_t> sources_;                 ///< Their places in the dataset's rows.
  std::vector<std::shared_ptr<const Texts>> texts_;  ///< Per field.
  TextIndex groups_, files_;
  std::unique_ptr<GroupedRows> of_test_file_;
  std::vector<std::uint64_t> dropped_;
  std::vector<std::vector<Extent>> extents_;  ///< Per group.
  std::vector<Records> pending_;
  std::uint64_t pending_count_ = 0, in_file_ = 0;
  Descriptor file_;
  std::vector<double> in_memory_;  ///< The records after those in the file.
};

}  // namespace basisfit
