#pragma once

#include <optional>
#include <span>
#include <vector>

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

  /// The summaries of all targets, if those of this one can be taken from them.
  const SummarizedRows* shared = nullptr;
  std::size_t target = 0;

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
