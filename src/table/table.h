#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/source.h"
#include "support/error.h"
#include "table/block.h"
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

/// One or more files as one table, with columns matched by name.
class Table {
 public:
  Table(Sources sources, ReadOptions options);
  ~Table();

  /// The first file's name, and how many more there are.
  [[nodiscard]] std::string name() const;

  /// Distinct names, in the first file's order.
  [[nodiscard]] const std::vector<std::string>& names() const;
  [[nodiscard]] bool has_header() const;
  /// The column of row labels, if there is one.
  [[nodiscard]] std::optional<std::size_t> row_labels() const;
  /// True if the text of all files together is. The same for a file and a pipe.
  [[nodiscard]] bool is_shorter_than(std::size_t bytes) const;
  /// A bound on the rows of a block.
  [[nodiscard]] std::size_t most_rows_per_block() const;

  /// The column of this exact name, else the only one that differs in case or outer spaces.
  [[nodiscard]] std::optional<std::size_t> named(std::string_view name) const;
  /// The column named, else numbered from 1; else an error that suggests the nearest names.
  [[nodiscard]] std::size_t find(std::string_view name_or_number) const;

  /// What these columns hold. It is `empty` only if no row of the whole table has a value.
  /// Columns that can be nothing useful, such as numbers with a unit, are errors.
  std::vector<ColumnKind> kinds(std::span<const std::size_t> columns);

  /// Tells that the user could leave these columns out, or read them as categories. Hints offer
  /// that for no others: a target, or an input of a saved model, has to be read as it is.
  void mark_inputs(std::span<const std::size_t> columns, Chosen how);
  /// "leave the column out with --ignore area", or nothing if the column is not marked as an input.
  [[nodiscard]] std::string way_to_leave_out(std::size_t column) const;
  /// Warns of inputs whose numbers look like labels: row counters, and codes with leading zeros.
  void warn_of_labels(const std::vector<Field>& inputs);

  /// How the first file that has values in this column writes them.
  Notation notation(Field field);

  /// Reads `fields` of every row. Only their cells are judged. The blocks are the same for any
  /// number of threads, and at most `most_in_flight` are between `Admit` and `Collect` at once.
  void scan(const std::vector<Field>& fields, const Admit& admit, std::size_t most_in_flight = 64);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace basisfit
