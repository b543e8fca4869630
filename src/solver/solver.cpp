#include "solver/solver.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "solver/methods.h"

namespace basisfit {
namespace {

/// The same penalty under its plainest name.
Penalty simplified(Penalty penalty) {
  const bool lq = penalty.kind == PenaltyKind::lq;
  const bool net = penalty.kind == PenaltyKind::elastic_net;
  if ((lq && penalty.q == 1) || (net && penalty.l1_ratio == 1)) penalty.kind = PenaltyKind::lasso;
  if ((lq && penalty.q == 2 && !penalty.norm) || (net && penalty.l1_ratio == 0)) {
    penalty.kind = PenaltyKind::ridge;
  }
  return penalty;
}

/// Without a nonzero column there is nothing to fit.
class EmptySolver final : public Solver {
 public:
  explicit EmptySolver(arma::uword terms) : terms_(terms) {}

  Range range(double depth) override { return positive_range(0, depth); }
  Path solve(const arma::vec& lambdas, bool /*with_df*/) override {
    return blank_path(terms_, lambdas.n_elem);
  }

 private:
  arma::uword terms_;
};

}  // namespace

std::unique_ptr<Solver> make_solver(const Problem& problem, const Penalty& penalty) {
  if (problem.a.empty() || problem.a.is_zero(std::numeric_limits<double>::min()))
    return std::make_unique<EmptySolver>(problem.a.n_cols);
  const Penalty plain = simplified(penalty);
  if (plain.kind == PenaltyKind::lq) {
    return plain.q < 1 ? make_concave_lq(problem, plain) : make_convex_lq(problem, plain);
  }
  if (plain.kind == PenaltyKind::ridge && !plain.nonnegative) return make_ridge(problem);
  return make_lasso(problem, plain);
}

Solver::Range positive_range(long double largest, long double depth) {
  if (!(largest > 0)) largest = 1;
  const auto positive = [](long double lambda) {
    if (lambda > std::numeric_limits<double>::max()) return HUGE_VAL;
    return std::max(static_cast<double>(lambda), std::numeric_limits<double>::min());
  };
  return {positive(largest), positive(largest * depth)};
}

}  // namespace basisfit
