// Finds a local minimum of ‖b − A·w‖² + λ·Σ|w|^q for q < 1.
//
// The method is the local linear approximation. The penalty lies below its tangents, so a lasso
// that weights each term by its tangent lowers the objective, and is repeated until nothing moves.
// On its own, a term of the unit problem would jump from 0 to a certain size as λ falls. The first
// lasso takes the tangents at those sizes, which gives the global minimum for orthogonal columns,
// and a result that does not depend on other λ.

#include <algorithm>
#include <cmath>

#include "solver/active_set/screened_set.h"
#include "solver/lq/lq_solvers.h"
#include "solver/optimality.h"

namespace basisfit {
namespace {

/// If this is reached, the optimality shows it.
constexpr int kMostReweightings = 20'000;

class ConcaveLq final : public Solver {
 public:
  ConcaveLq(const Problem& problem, const Penalty& penalty, double q)
      : unit_(problem), penalty_(penalty), q_(q), start_(unit_) {
    for (arma::uword term = 0; term < unit_.terms(); ++term) {
      jumps_.push_back(std::pow(2 * strength(term, 1) * (1 - q_), 1 / (2 - q_)));
    }
  }

  // A lone term enters where its correlation is (2 − q)/(2 − 2q) times its jump.
  Range range(double depth) override {
    const arma::vec correlations = unit_.correlations(unit_.b());
    long double largest = 0;
    for (arma::uword term = 0; term < unit_.terms(); ++term) {
      if (unit_.norms()[term] == 0) continue;
      const long double jump = std::abs(correlations[term]) * (2 - 2 * q_) / (2 - q_);
      largest = std::max(largest, std::pow(jump, 2 - q_) / (2 * (1 - q_) * strength(term, 1)));
    }
    return positive_range(largest * (1 + 1e-9L), std::pow(depth, 2 - q_));
  }

  Path solve(const arma::vec& lambdas, bool with_df) override {
    Path path = blank_path(unit_.terms(), lambdas.n_elem);
    for (arma::uword k = 0; k < lambdas.n_elem; ++k) {
      if (std::isinf(lambdas[k])) continue;
      const ActiveSet set = local_minimum(lambdas[k]);
      const arma::vec x = set.values();
      for (arma::uword i = 0; i < x.n_elem; ++i) {
        path.weights.at(set.terms()[i], k) = x[i] * unit_.weight_unit(set.terms()[i]);
      }
      if (with_df) path.df[k] = df(set, lambdas[k]);
    }
    path.optimality = optimality(unit_, penalty_, lambdas, path.weights);
    return path;
  }

 private:
  /// κ, for the term's penalty κ·|x|^q beside ½‖b − A·x‖².
  [[nodiscard]] long double strength(arma::uword term, long double lambda) const {
    return lambda / 2 * std::pow(unit_.weight_unit(term), q_) / (unit_.b_norm() * unit_.b_norm());
  }

  /// The tangents at the jumps.
  [[nodiscard]] Shrinkage first_tangents(long double lambda) const {
    const long double slope_per_jump = std::pow(lambda, 1 / (2 - q_)) * q_ / (2 - 2 * q_);
    Shrinkage tangents{arma::ones(unit_.terms()), {}};
    for (arma::uword term = 0; term < unit_.terms(); ++term) {
      tangents.l1[term] = std::min(jumps_[term] * slope_per_jump, Shrinkage::kLargest);
    }
    return tangents;
  }

  ActiveSet local_minimum(long double lambda) {
    const Shrinkage first = first_tangents(lambda);
    start_.solve(first);
    ActiveSet set = start_.set();
    Shrinkage tangents = first;
    // Terms short of their jump keep its tangent while the others grow. Then they leave.
    for (const bool strict : {false, true}) {
      Terms terms = set.terms();
      std::ranges::sort(terms);
      for (int round = 0; round < (strict ? kMostReweightings : 10); ++round) {
        const double change = reweight(set, first, strict, tangents);
        if (change <= 1e-13) break;
        set.minimize(tangents, strict ? Terms{} : terms);
      }
    }
    return set;
  }

  /// Sets the tangents at the present x, and returns their largest relative change.
  double reweight(const ActiveSet& set, const Shrinkage& first, bool strict,
                  Shrinkage& tangents) const {
    const arma::vec x = arma::abs(set.values());
    const double q = q_;
    double change = 0;
    for (arma::uword i = 0; i < x.n_elem; ++i) {
      const arma::uword term = set.terms()[i];
      const double at_jump = first.l1[term];
      const double jumps = x[i] / (at_jump * (2 - 2 * q) / q);
      double slope = at_jump * std::pow(jumps, q - 1);
      if (jumps < 1) slope = strict ? std::max(2 * at_jump, 1.5 * tangents.l1[term]) : at_jump;
      change = std::max(change, std::abs(slope - tangents.l1[term]) / (slope + 1e-3));
      tangents.l1[term] = slope;
    }
    return change;
  }

  /// trace(G·(G + D)⁻¹) for G = AₛᵀAₛ and the penalty's second derivative D, which is negative.
  [[nodiscard]] double df(const ActiveSet& set, long double lambda) const {
    const arma::vec x = arma::abs(set.values());
    arma::mat curvature(x.n_elem, x.n_elem, arma::fill::zeros);
    for (arma::uword i = 0; i < x.n_elem; ++i) {
      curvature.at(i, i) =
          strength(set.terms()[i], lambda) * q_ * (q_ - 1) * std::pow(x[i], q_ - 2);
    }
    arma::mat inverse;
    const arma::mat sensitivity =
        set.factor().inverse_times(curvature) + arma::eye(x.n_elem, x.n_elem);
    return arma::inv(inverse, sensitivity) ? arma::trace(inverse) : NAN;
  }

  UnitProblem unit_;
  const Penalty& penalty_;
  long double q_;
  ScreenedSet start_;
  std::vector<long double> jumps_;  ///< (2κ(1 − q))^(1/(2 − q)) at λ = 1.
};

}  // namespace

std::unique_ptr<Solver> make_concave_lq_solver(const Problem& problem, const Penalty& penalty,
                                               double q) {
  return std::make_unique<ConcaveLq>(problem, penalty, q);
}

}  // namespace basisfit
