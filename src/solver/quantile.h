#pragma once

#include "linalg/matrix.h"

namespace basisfit {

/// minimize Σ vᵢ·ρᵢ(bᵢ − aᵢᵀw) + Σ ridgeⱼ·wⱼ², where ρᵢ(r) = r·(shareᵢ − [r < 0])
///
/// An L1 penalty is one more row for each weight, with b = 0 and the share ½.
struct QuantileProblem {
  arma::mat a;
  arma::vec b, v, shares;
  arma::vec ridge;
};

struct QuantileSolution {
  arma::vec weights;
  arma::uvec on_fit;  ///< Per row, whether the fit passes through it.
  double optimality;  ///< The gap to the dual programme, relative to the objective.
};

/// By Mehrotra's primal-dual interior-point method, after which the fit is moved exactly onto its
/// rows. Where many weights are optimal, as for the median of two numbers, it ends between them.
QuantileSolution solve_quantile(QuantileProblem problem);

}  // namespace basisfit
