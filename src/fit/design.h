#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fit/options.h"

namespace basisfit {

/// The terms of a fit and how the objective treats each: what is the same for any set of rows.
/// Terms are numbered from 1, after the intercept's place.
struct Design {
  /// The arguments must outlive it.
  Design(const Schema& its_schema, const Basis& its_basis, const Objective& its_objective);

  [[nodiscard]] std::size_t size() const { return names.size(); }

  const Schema& schema;
  const Basis& basis;
  const Objective& objective;
  Basis named_basis;
  std::vector<std::string> names;
  std::vector<bool> penalized;

  // Both are absent if the working terms are the named ones.
  std::optional<TermMap> to_named;
  std::optional<TermMap> to_working;
};

}  // namespace basisfit
