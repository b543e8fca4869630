#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "table/csv/chunker.h"
#include "table/csv/sniff/column_profile.h"
#include "table/csv/sniff/sniffer.h"
#include "table/missing.h"

namespace basisfit {

/// One file of a table: its dialect, its chunks, and what its columns show. Columns are its own.
class CsvFile {
 public:
  CsvFile(std::shared_ptr<Source> source, Dialect dialect, const ReadOptions& options);

  [[nodiscard]] const std::string& name() const { return source_->name(); }
  [[nodiscard]] std::uint64_t size() const { return source_->size(); }
  [[nodiscard]] const Dialect& dialect() const { return dialect_; }
  [[nodiscard]] const ReadOptions& options() const { return options_; }
  [[nodiscard]] const MissingWords& missing() const { return missing_; }

  /// How a model's training rows wrote this column.
  [[nodiscard]] Notation remembered(std::size_t column) const;

  /// The rows from the first one on.
  [[nodiscard]] Chunker chunks() const;
  bool fits_one_chunk();

  /// Per column, what the first block shows. Those of `columns` that have no value there are
  /// followed to the first block in which they have one.
  const std::vector<ColumnProfile>& first_profiles(std::span<const std::size_t> columns);

  /// The decimal mark that all columns of numbers in the first block agree on, or 0.
  /// Requires a call of first_profiles.
  [[nodiscard]] char shared_decimal() const { return shared_decimal_; }

  /// What the whole file shows of a column. The first call reads it all. Any thread may call it.
  const ColumnProfile& whole_profile(std::size_t column);

 private:
  enum class Reach { first_block, first_value, whole_file };

  /// Adds the cells of the `open` columns, ascending, to `profile`, as far as `reach` says.
  void gather(std::vector<ColumnProfile>& profile, std::vector<std::size_t> open, Reach reach);
  void gather_record(std::vector<ColumnProfile>& profile, const std::vector<std::size_t>& open,
                     std::string_view record) const;
  [[nodiscard]] std::vector<std::size_t> all_columns() const;
  void read_first_block();

  std::shared_ptr<Source> source_;
  Dialect dialect_;
  const ReadOptions& options_;
  MissingWords missing_;
  std::map<std::size_t, Notation> remembered_;

  std::optional<bool> fits_one_chunk_;
  char shared_decimal_ = 0;
  std::vector<ColumnProfile> first_;
  std::vector<bool> followed_;
  std::mutex whole_mutex_;
  std::vector<ColumnProfile> whole_;
};

}  // namespace basisfit
