#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/source.h"
#include "support/error.h"
#include "table/block.h"
#include "table/comparison.h"
#include "table/known_levels.h"
#include "table/level_spelling.h"
#include "table/read_options.h"
#include "table/remedies.h"

namespace basisfit {

/// There is nothing to fit: no table, no rows, or no value of the target.
class EmptyInput : public Error {
 public:
  using Error::Error;
};

/// A pass over a table treats each block in three steps, each of which returns the next:
/// `Admit` sees the blocks in order, `Work` runs on any thread, and `Collect` runs in order again.
/// A step may return an empty function. Of several errors, the first in the data is thrown.
using Collect = std::function<void()>;
using Work = std::function<Collect()>;
using Admit = std::function<Work(const std::shared_ptr<const Block>&)>;

inline constexpr std::size_t kUsuallyInFlight = 64;

/// One or more files as one table, with columns matched by name.
class Table {
 public:
  Table(Sources sources, ReadOptions options);
  ~Table();

  /// The first file's name, and how many more there are.
  [[nodiscard]] std::string name() const;

  /// Distinct names, in the first file's order, and then those of the combinations.
  [[nodiscard]] const std::vector<std::string>& names() const;
  /// How many of those the first file has itself.
  [[nodiscard]] std::size_t own_columns() const;
  [[nodiscard]] bool has_header() const;
  /// The columns that only name or count the rows.
  [[nodiscard]] const std::vector<std::size_t>& row_labels() const;
  /// True if conditions leave some rows out.
  [[nodiscard]] bool is_filtered() const;
  /// True if the text of all files together is. The same for a file and a pipe.
  [[nodiscard]] bool is_shorter_than(std::size_t bytes) const;
  /// A bound on the rows of a block.
  [[nodiscard]] std::size_t most_rows_per_block() const;

  /// The column of this exact name, else the only one that differs in case or outer spaces.
  [[nodiscard]] std::optional<std::size_t> named(std::string_view name) const;
  /// The column named, else numbered from 1; else an error that suggests the nearest names.
  [[nodiscard]] std::size_t find(std::string_view name_or_number) const;

  /// What these columns hold. It is `empty` only if no row of the whole table has a value.
  std::vector<ColumnKind> kinds(std::span<const std::size_t> columns);
  ColumnKind kind(std::size_t column) { return kinds({&column, 1}).front(); }
  /// An error if a column of text holds numbers with a unit, such as 12 kg.
  void refuse_units(std::size_t column);
  /// The same, and also if it is numbers with many words for gaps.
  void require_plain_text(std::size_t column);
  /// Its first cell that is not missing.
  std::string first_value(std::size_t column);
  /// A cell such as 02134, if the column's numbers may be codes; else nothing.
  std::string padded_code(std::size_t column);
  /// By how many days the clock of the latest of its first dates is ahead of UTC.
  double utc_offset(std::size_t column);

  /// Tells that the user could leave these columns out, or read them as categories. Hints offer
  /// that for no others: a target, or an input of a saved model, has to be read as it is.
  void mark_inputs(std::span<const std::size_t> columns, Chosen how);
  /// "leave the column out with --ignore area", or nothing if the column is not marked as an input.
  [[nodiscard]] std::string way_to_leave_out(std::size_t column) const;
  [[nodiscard]] Chosen chosen(std::size_t column) const;

  /// How the first file that has values in this column writes them.
  Notation notation(Field field);

  /// Tells that North and north are two levels of this column.
  void keep_case(std::size_t column);
  /// Makes them one, as most kept rows spell it, unless the column keeps or mixes its cases.
  /// Returns whether it has such words.
  bool unify_case(std::size_t column);
  /// By column name, the levels whose case does not count.
  [[nodiscard]] std::map<std::string, Texts> caseless_levels() const;
  Comparison comparison(const Condition& condition, std::string_view flag);

  /// Parses these fields and keeps them, so that scans of any of them parse no more. A category is
  /// given up if its column has an entry in `most_levels`, and more levels than that.
  void keep(const std::vector<Field>& fields,
            const std::map<std::size_t, std::size_t>& most_levels = {});
  /// The same for a job that will most likely take one pass. Of a large table, that pass learns the
  /// levels and keeps no rows. Its blocks then have codes without texts.
  void keep_levels(const std::vector<Field>& fields);
  /// Tells that the cells of these columns will be copied as they are written, so that `keep` keeps
  /// those too. With `and_all_kept`, so will the cells of every column that it is asked for.
  void expect_copies(std::vector<std::size_t> columns, bool and_all_kept);

  /// What the kept rows show of a category.
  struct LevelCounts {
    std::uint64_t rows = 0, levels = 0, levels_of_one_row = 0;
    bool is_given_up = false;
  };
  [[nodiscard]] LevelCounts level_counts(std::size_t column) const;
  [[nodiscard]] const Texts& levels(std::size_t column) const;
  [[nodiscard]] std::span<const std::uint64_t> rows_by_level(std::size_t column) const;

  [[nodiscard]] bool is_kept_without_gaps(const std::vector<Field>& fields) const;

  /// True the first time that it is asked.
  bool starts_first_pass();

  /// Reads `fields` of every row. Only their cells are judged. The blocks are the same for any
  /// number of threads, and at most `most_in_flight` are between `Admit` and `Collect` at once.
  /// Of kept rows, it reads only one block in `block_step`.
  void scan(const std::vector<Field>& fields, const Admit& admit,
            std::size_t most_in_flight = kUsuallyInFlight, std::size_t block_step = 1);

 private:
  /// Each field once, with those that keeping them needs.
  [[nodiscard]] std::vector<Field> fields_to_keep(const std::vector<Field>& fields) const;
  void parse(const std::vector<Field>& fields, const Admit& admit, std::size_t most_in_flight,
             const KnownByField& known = {});

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace basisfit
