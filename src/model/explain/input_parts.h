#pragma once

#include <span>
#include <string>
#include <vector>
#include "model/model.h"

namespace basisfit {

/// A column of the data, and the parts that depend on it. None of them is absorbed.
struct InputParts {
  std::string column;
  std::vector<std::size_t> parts;  ///< Among the basis's `boundaries`.
  /// Their terms that do not depend on it, as b and b² in poly(a, b). Ascending.
  std::vector<std::size_t> foreign_terms = {};

  [[nodiscard]] bool is_one_part() const { return parts.size() == 1 && foreign_terms.empty(); }
};

/// In the order in which the parts first use them. The lags of a column count as that column.
std::vector<InputParts> parts_by_input(const Model& model);

/// For each of those, the standard deviation of what its parts contribute together. NaN where the
/// model does not record it.
std::vector<double> importance_of(const Model& model, std::span<const InputParts> inputs);

/// So many that a person would rather see the inputs than the parts or the weights.
bool has_many_parts(const Basis& basis);

}  // namespace basisfit
