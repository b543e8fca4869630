#pragma once

#include <memory>

#include "dataset/fit_names.h"
#include "model/model.h"
#include "support/on_demand.h"

namespace basisfit {

/// The models of one run, or of one file. They read the same inputs, but each may have its own
/// absorbed levels.
struct ModelSet {
  FitNames names;
  OnDemand<Model> models;  ///< Null for a fit that failed; not all are.

  [[nodiscard]] const Model& first() const;
  void for_each(const std::function<void(const Model&)>& visit) const;
  /// True if that holds for one of the models.
  [[nodiscard]] bool any_of(const std::function<bool(const Model&)>& holds) const;

  /// The inputs of which each group has its own levels.
  [[nodiscard]] std::vector<std::size_t> own_level_inputs() const;

  /// What reads the rows for all of them: it has every target, and lacks no level.
  [[nodiscard]] Schema shared_schema() const;
  /// They have, unless --basis auto chose for each. Their degrees and counts may still differ.
  [[nodiscard]] bool have_same_parts() const;
  [[nodiscard]] bool has_first_parts(const Model& model) const;
  /// True if it also prints as many terms in each.
  [[nodiscard]] bool has_first_terms(const Model& model) const;

  /// The only model. If there are several, a usage error says that `what` needs one.
  [[nodiscard]] const Model& only(const std::string& what) const;
};

}  // namespace basisfit
