#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "table/csv/csv_file.h"
#include "table/csv/sniff/column_profile.h"
#include "table/notation.h"

namespace basisfit {

/// What the columns of one file show. It reads no more of the file than it is asked about.
class FileProfile {
 public:
  explicit FileProfile(const CsvFile& file);

  [[nodiscard]] const CsvFile& file() const { return file_; }
  bool fits_one_chunk();

  /// Per column, what the first chunk shows. Those of `columns` that have no value there are
  /// followed to the first chunk in which they have one.
  const std::vector<ColumnProfile>& start(std::span<const std::size_t> columns);

  // These two require a call of `start`.
  /// The decimal mark that all columns of numbers in the first chunk agree on, or 0.
  [[nodiscard]] char shared_decimal() const { return shared_decimal_; }
  /// How many columns of numbers --date-format turns into dates.
  [[nodiscard]] std::size_t numbers_taken_as_dates() const { return numbers_taken_as_dates_; }

  /// Per column, what the whole file shows. The first call reads it all.
  const std::vector<ColumnProfile>& whole();
  [[nodiscard]] bool has_read_whole() const { return !whole_.empty(); }

  /// How a model's training rows wrote this column.
  [[nodiscard]] Notation remembered(std::size_t column) const;

 private:
  enum class Reach { first_chunk, first_value, whole_file };

  /// Adds the cells of the `open` columns, ascending, to `profiles`, as far as `reach` says.
  void gather(std::vector<ColumnProfile>& profiles, std::vector<std::size_t> open, Reach reach);
  void gather_record(std::vector<ColumnProfile>& profiles, const std::vector<std::size_t>& open,
                     std::string_view record) const;
  std::vector<ColumnProfile> gather_all(Reach reach);
  void read_first_chunk();

  const CsvFile& file_;
  std::map<std::size_t, const Notation*> remembered_;
  std::optional<bool> fits_one_chunk_;
  char shared_decimal_ = 0;
  std::size_t numbers_taken_as_dates_ = 0;
  std::vector<ColumnProfile> start_;
  std::vector<bool> followed_;
  std::vector<ColumnProfile> whole_;
};

}  // namespace basisfit
