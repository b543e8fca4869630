#pragma once

#include <deque>
#include "fit/losses/minimizer.h"
#include "inference/loss_sums.h"
#include "model/predict/ranking.h"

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
  void rank_fold(const arma::vec& weights, Key fold, Ranking& ranking) const;

  /// Some rows of one fold, filled up with rows of weight 0.
  struct Piece {
    Key fold;
    arma::mat z;
    arma::vec targets, offsets, weights;
  };

 private:
  /// Weights, a column for each fit, without the rows that are all 0.
  struct SparseWeights {
    explicit SparseWeights(const arma::mat& weights);
    /// A column of η for each fit.
    [[nodiscard]] arma::mat etas(const Piece& piece) const;

    std::vector<std::uint32_t> columns;
    arma::mat transposed;
  };

  /// `add(sum, piece)` for each piece, on any thread.
  arma::mat sum_over_pieces(arma::SizeMat size,
                            const std::function<void(arma::mat&, const Piece&)>& add) const;

  const Loss& loss_;
  arma::vec units_;
  std::deque<Piece> pieces_;
};

}  // namespace basisfit
