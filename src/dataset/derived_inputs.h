#pragma once

#include <functional>
#include <map>

#include "dataset/schema.h"

namespace basisfit {

/// Computes the derived inputs of rows from their other cells.
class DerivedInputs {
 public:
  /// What the numbers in the cells of a category stand for.
  using TextsOf = std::function<const Texts&(std::size_t input)>;

  /// Without `texts_of`, they stand for the schema's levels. The schema must outlive it.
  explicit DerivedInputs(const Schema& schema, const TextsOf& texts_of = {});

  /// Input j's expression as plain arithmetic on the cells of a row.
  [[nodiscard]] const Expression& operator[](std::size_t j) const { return bound_.at(j); }

  /// Sets the derived inputs of a row. What has no value or level becomes NaN.
  void apply(double* row) const;
  void apply(double* row, std::size_t j) const;

 private:
  const Schema& schema_;
  std::map<std::size_t, Expression> bound_;
};

/// The level of a derived category that has this value.
std::string level_of_value(double value);

/// The same expression, but its calendar functions read dates that their UTC offsets have moved.
Expression with_clocks(Expression expression, const Schema& schema);

}  // namespace basisfit
