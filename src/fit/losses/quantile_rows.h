#pragma once

#include "dataset/dataset.h"
#include "design/block.h"
#include "estimate/estimator.h"
#include "solver/quantile.h"

namespace basisfit {

/// The training rows as a quantile's solver takes them: in some columns, and not too many.
///
/// Of many rows, only those near the fit matter one by one (Portnoy and Koenker). The others stay
/// on their side of it, and count through the mean row of each side.
class QuantileRows {
 public:
  /// `columns` has the working weights of each. The arguments must outlive it.
  QuantileRows(const Dataset& rows, Estimator& plain, const arma::mat& columns,
               const arma::vec& anchor);

  using Solve = std::function<QuantileSolution(QuantileProblem)>;
  /// The solution on all rows, from as many on fewer as that takes. `solve` adds any penalty.
  QuantileSolution minimize(const Solve& solve);

 private:
  /// A block with its terms and its targets less their anchors.
  struct Anchored {
    const DesignBlock& block;
    MixedMatrix z;
    arma::vec y;
  };
  /// By row, the weight with which it is kept. Or −1 or −2, to join the mean row above or below.
  using Choose = std::function<arma::vec(const Anchored&)>;

  /// One pass. The columns of the result are (1, working terms − anchor).
  [[nodiscard]] QuantileProblem gather(const Choose& choose) const;
  [[nodiscard]] arma::vec leverages(const Anchored& rows) const;
  void take_sample();

  const Dataset& rows_;
  Estimator& plain_;
  const arma::mat& columns_;
  std::vector<double> anchor_;
  double share_ = 1;      ///< Of the rows, in a sample.
  arma::mat directions_;  ///< In which the rows are orthonormal, a row for each.
  QuantileProblem sample_;
};

}  // namespace basisfit
