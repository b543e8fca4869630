#pragma once

#include <map>
#include <set>

#include "dataset/columns.h"
#include "formula/formula.h"

namespace basisfit {

/// The inputs that a formula speaks of: columns, factor()s and expressions. Each has a number.
class Variables {
 public:
  /// Settles the target, and how each column is read. The arguments must outlive it.
  Variables(const Formula& formula, Table& table, ColumnChoice choice, const RowRules& rules);

  [[nodiscard]] const Input& operator[](std::size_t variable) const {
    return schema_.inputs[variable];
  }

  /// As a formula writes it, which is its name unless it is an event.
  [[nodiscard]] const std::string& written(std::size_t variable) const;

  /// What a column, a pattern, a range, a factor() or arithmetic stands for. Under `is_basis`, the
  /// dot stands for numbers only.
  std::vector<std::size_t> of(const Syntax& piece, bool is_basis = false);

  /// What a variable is within shrink(): the levels of a column of whole numbers with more than two
  /// values, if the formula shrinks that by itself anywhere. Otherwise the variable.
  std::size_t when_shrunk(std::size_t variable);

  /// Several offsets become their sum.
  void add_offset(const Syntax& call);
  [[nodiscard]] bool has_offset() const { return offset_.is_offset; }

  /// True for a removal that has been carried out already, by not reading its columns.
  [[nodiscard]] bool leaves_unread(const Syntax& removed) const;

  /// The schema of the variables that these parts use. Their inputs are numbered anew to suit it.
  Schema schema_for(std::vector<PartRequest>& parts) const;

 private:
  /// Where a piece stands.
  enum class Context {
    summand,
    in_product,
    in_basis,
    in_arithmetic,
    in_factor,
    in_shrink,
    removed,
    removed_from_some  ///< From one dot of several, or from none.
  };

  void collect(const Syntax& piece, Context context);
  [[nodiscard]] bool is_dot(const Syntax& piece) const;
  [[nodiscard]] const Syntax* constant_as_column(const Syntax& call) const;
  [[nodiscard]] std::string column_word(const Syntax& piece) const;
  [[nodiscard]] std::vector<std::size_t> dot(bool is_basis) const;
  [[nodiscard]] std::vector<std::size_t> columns(const Syntax& piece) const;
  void collect_uses(const Syntax& piece, bool is_in_number, bool is_in_calendar,
                    ColumnChoice& choice) const;
  [[nodiscard]] std::size_t sole_input(const Syntax& column) const;
  [[nodiscard]] bool has_date(const Expression& expression) const;
  /// So many steps earlier.
  Expression expression(const Syntax& piece, std::int64_t back = 0);
  Expression lagged(const Syntax& call, std::int64_t back);
  std::size_t lag_of(const Syntax& column, std::int64_t first, std::int64_t last);
  Expression event(const Syntax& call, const std::string& name, std::int64_t back);
  /// One for each step of a lag, or for each name of an event.
  std::vector<std::size_t> each_of(const Syntax& call);
  Expression level_test(const Syntax& comparison);
  void read_dates(const Syntax& piece, Expression& result) const;
  void read_clocks(const Expression& of_calendar);
  Input derived(const Syntax& piece);
  std::size_t factor(const Syntax& piece);
  std::size_t add(Input input);

  const Formula& formula_;
  Table& table_;
  Schema schema_;
  Input offset_;
  std::vector<std::string> named_;  ///< The words for columns, in the order written.
  // Sets of the table's columns.
  std::set<std::size_t> as_read_, as_factors_, with_basis_, removed_, unread_, only_by_name_,
      shrunk_, lagged_;
  bool has_dot_ = false, dot_in_product_ = false, dot_in_basis_ = false;
  std::map<std::size_t, std::size_t> variable_of_column_;
  std::map<std::size_t, std::string> written_events_;
  std::map<std::string, std::size_t> variable_of_name_;  ///< Of those that are not plain columns.
};

/// Without backticks, and without the spaces outside them and outside quotes.
std::string compact_name(std::string_view text);

}  // namespace basisfit
