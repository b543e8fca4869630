#pragma once

#include <optional>
#include <span>
#include <vector>

#include <functional>
#include "basis/basis.h"
#include "basis/request.h"
#include "dataset/dataset.h"

namespace basisfit {

struct Reweighted;
struct SummarizedRows;

/// What one fit is made from: some rows, and the bases that are tried on them. A whole file is one,
/// and so is each group, each target, and each split that learns its own basis.
struct View {
  Dataset rows;
  std::vector<Basis> bases;
  std::span<const BasisRequest> requests;  ///< What each basis was learned from.
  std::optional<Dataset> offered = {};     ///< With all the inputs, if the target chose among them.
  bool is_one_of_many = false;  ///< It then goes without the passes that one small fit affords.

  /// Empty, or gives its summaries from a pass that it shares with other fits, if they can serve
  /// it.
  std::function<std::optional<SummarizedRows>()> shared = {};

  const Reweighted* reweighted = nullptr;  ///< What the rounds of a loss ended with.

  /// With one of its bases.
  [[nodiscard]] View only(std::size_t basis) const {
    View one = *this;
    one.bases = {bases[basis]};
    one.requests = requests.subspan(basis, 1);
    return one;
  }
};

}  // namespace basisfit
