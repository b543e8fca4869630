#include "solver/active_set/residual_newton.h"

#include <cblas.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "linalg/triangle.h"
#include "solver/active_set/hat_trace.h"

namespace basisfit {
namespace {

constexpr int kMostNewtonSteps = 100;
constexpr int kMostBisections = 60;
constexpr arma::uword kTermsPerProduct = 256;
/// The norm of b − r − A·x at which to stop.
constexpr double kNegligibleGap = 1e-13;

}  // namespace

ResidualNewton::ResidualNewton(const UnitProblem& unit, arma::vec residual)
    : unit_(unit),
      residual_(std::move(residual)),
      correlations_(unit.correlations(residual_)),
      x_(unit.terms(), arma::fill::zeros),
      signs_(unit.terms(), arma::fill::zeros),
      products_(unit.rows(), unit.rows(), arma::fill::zeros) {}

double ResidualNewton::soft_threshold(const Shrinkage& shrinkage, arma::uword term,
                                      double correlation) const {
  const double excess = unit_.descent_rate(term, correlation) - shrinkage.l1[term];
  return excess > 0 ? std::copysign(excess / shrinkage.l2[term], correlation) : 0;
}

std::optional<Solution> ResidualNewton::minimize(const Shrinkage& shrinkage, bool with_hat_trace) {
  // The first step keeps the previous terms, which predicts the solution better than r alone does.
  bool keeps_signs = arma::any(signs_);
  for (const arma::uword term : arma::uvec(arma::find(signs_))) {
    x_[term] = (correlations_[term] - signs_[term] * shrinkage.l1[term]) / shrinkage.l2[term];
  }
  for (int count = 0; count < kMostNewtonSteps; ++count) {
    const bool changed = !keeps_signs && update_signs(shrinkage);
    if ((changed || count == 0) && !factor(shrinkage)) return {};
    arma::vec gap = unit_.b() - residual_;
    for (const arma::uword term : arma::uvec(arma::find(signs_))) unit_.add(term, -x_[term], gap);
    if (!gap.is_finite()) return {};
    if (!keeps_signs && length(gap) <= kNegligibleGap) return solution(with_hat_trace);

    arma::vec step = gap;
    for (const CBLAS_TRANSPOSE operation : {CblasNoTrans, CblasTrans}) {
      cblas_dtrsv(CblasColMajor, CblasLower, operation, CblasNonUnit, step.n_elem, lower_.memptr(),
                  step.n_elem, step.memptr(), 1);
    }
    const arma::vec changes = unit_.correlations(step);
    const double share = changed ? line_search(shrinkage, gap, step, changes) : 1;
    residual_ += share * step;
    correlations_ += share * changes;
    // x follows the changes, since a fresh aⱼᵀr − l1ⱼ would lose most of its digits.
    for (const arma::uword term : arma::uvec(arma::find(signs_))) {
      x_[term] += share * changes[term] / shrinkage.l2[term];
    }
    keeps_signs = false;
  }
  return {};
}

bool ResidualNewton::update_signs(const Shrinkage& shrinkage) {
  const double rounding = 1e-14 * length(residual_);
  Terms entering;
  Terms leaving;
  bool changed = false;
  for (arma::uword term = 0; term < unit_.terms(); ++term) {
    if (signs_[term] * x_[term] > 0) continue;
    const double x = soft_threshold(shrinkage, term, correlations_[term]);
    x_[term] = std::abs(x) * shrinkage.l2[term] > rounding ? x : 0;
    const double sign = arma::sign(x_[term]);
    if (sign == signs_[term]) continue;
    changed = true;
    if (sign == 0) leaving.push_back(term);
    if (signs_[term] == 0) entering.push_back(term);
    signs_[term] = sign;
  }
  add_products(entering, 1);
  add_products(leaving, -1);
  return changed;
}

// l2ⱼ is in proportion to 1/‖aⱼ‖².
void ResidualNewton::add_products(const Terms& terms, double factor) {
  const double largest = unit_.norms().max();
  for (arma::uword first = 0; first < terms.size(); first += kTermsPerProduct) {
    const arma::uvec panel(terms.data() + first,
                           std::min<arma::uword>(kTermsPerProduct, terms.size() - first));
    const arma::mat columns = unit_.original().a.whole().cols(panel) / largest;
    cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, columns.n_rows, columns.n_cols, factor,
                columns.memptr(), columns.n_rows, 1, products_.memptr(), products_.n_rows);
  }
}

bool ResidualNewton::factor(const Shrinkage& shrinkage) {
  lower_ = products_ / shrinkage.l2[unit_.norms().index_max()];
  lower_.diag() += 1;
  return lower_.is_finite() && cholesky(lower_, Half::lower) == lower_.n_rows;
}

// Returns a share of the step at which the dual objective has about stopped rising.
double ResidualNewton::line_search(const Shrinkage& shrinkage, const arma::vec& gap,
                                   const arma::vec& step, const arma::vec& changes) const {
  const double first_slope = arma::dot(step, gap);
  const auto dual_slope = [&](double share) {
    double sum = first_slope - share * arma::dot(step, step);
    for (arma::uword term = 0; term < unit_.terms(); ++term) {
      const double now = correlations_[term];
      sum -= changes[term] * (soft_threshold(shrinkage, term, now + share * changes[term]) -
                              soft_threshold(shrinkage, term, now));
    }
    return sum;
  };
  const double tolerance = first_slope / 10;
  if (dual_slope(1) >= -tolerance) return 1;
  double low = 0;
  double high = 1;
  for (int round = 0; round < kMostBisections; ++round) {
    const double middle = (low + high) / 2;
    const double value = dual_slope(middle);
    if (std::abs(value) <= tolerance) return middle;
    (value > 0 ? low : high) = middle;
  }
  return high;
}

// The hat matrix is I less the inverse of Newton's.
Solution ResidualNewton::solution(bool with_hat_trace) const {
  const arma::uvec terms = arma::find(signs_);
  const double df = with_hat_trace ? hat_trace_of(lower_, arma::ones(unit_.rows())) : 0;
  return {{terms.begin(), terms.end()},  x_(terms), residual_,
          unit_.correlations(residual_), df,        all_terms(unit_.terms())};
}

}  // namespace basisfit
