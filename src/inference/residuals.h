#pragma once

#include "design/scan.h"
#include "model/model.h"

namespace basisfit {

/// Rows of the design as a fitted model sees them, each times the root of its weight. A family's
/// are its working rows, whose residuals are Pearson's.
struct WeightedResiduals {
  /// The block must have the rows' own targets, if the model is of a family.
  WeightedResiduals(const Model& model, const DesignBlock& block)
      : WeightedResiduals(model, block, Anchoring(model.basis, model.anchor)) {}
  WeightedResiduals(const Model& model, const DesignBlock& block, const Anchoring& anchored);

  MixedMatrix z;        ///< (1, working terms − anchor), not weighted.
  arma::vec fitted;     ///< η less the offset and the target's anchor
  arma::vec roots;      ///< √v
  arma::vec residuals;  ///< √v·(y − ŷ)
};

/// The members of `WorkingRow`, for each row of a block. The targets are less their offsets.
struct WorkingRows {
  explicit WorkingRows(arma::uword count)
      : weights(count, arma::fill::value(NAN)), targets(weights), curvatures(weights) {}
  void set(const DesignBlock& block, arma::uword i, const WorkingRow& row) {
    weights[i] = row.weight;
    targets[i] = row.target - block.offset(i);
    curvatures[i] = row.curvature;
  }

  arma::vec weights, targets, curvatures;
};

/// The rows with the working weights and targets that `of` finds from their blocks in this basis.
Dataset with_working_rows(const Dataset& rows, const Basis& basis,
                          std::function<WorkingRows(const DesignBlock&)> of);

/// The rows with the working weights and targets of a family's model, which must outlive them.
Dataset with_working_rows(const Dataset& rows, const Model& model);

/// The same for a first round, in which each row's mean is halfway from its target to `mean`.
Dataset with_first_working_rows(const Dataset& rows, double mean);

}  // namespace basisfit
