#pragma once

#include "fit/losses/minimizer.h"
#include "inference/loss_sums.h"

namespace basisfit {

/// A family's training rows in memory, fold by fold, in the columns that a penalty acts on. The
/// columns have a size near 1. Sums over the rows have the same bits for any number of threads.
class HeldDesign {
 public:
  /// Takes a pass.
  explicit HeldDesign(const LossProblem& problem);

  /// By column, what a weight here is multiplied by to be one of the problem's coordinates.
  [[nodiscard]] const arma::vec& units() const { return units_; }

  /// For each column of weights, Σ v·score·z over the rows of all folds but its `held_out` one.
  [[nodiscard]] arma::mat gradients(const arma::mat& weights, std::span<const Key> held_out) const;
  /// Σ v·W·z·zᵀ over those rows, in some columns.
  [[nodiscard]] arma::mat hessian(const arma::vec& weights, Key held_out,
                                  const arma::uvec& columns) const;
  [[nodiscard]] LossSums sums_of_fold(const arma::vec& weights, Key fold) const;

  struct Piece {
    Key fold;
    std::vector<double> z = {}, targets = {}, offsets = {}, weights = {};  ///< Row by row.
  };

 private:
  [[nodiscard]] arma::mat rows_of(const Piece& piece) const;
  [[nodiscard]] arma::vec etas(const Piece& piece, const arma::vec& weights) const;
  /// `add(sum, piece)` for each piece, on any thread.
  arma::mat sum_over_pieces(arma::SizeMat size,
                            const std::function<void(arma::mat&, const Piece&)>& add) const;

  const Loss& loss_;
  arma::vec units_;
  std::vector<Piece> pieces_;
};

}  // namespace basisfit
