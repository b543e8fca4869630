#include "solver/reml.h"

#include <algorithm>
#include <cmath>

#include "linalg/triangle.h"
#include "support/error.h"

namespace basisfit {
namespace {

/// The search is over ρ = ln λ. With H = ZᵀZ + S and D = RSS + uᵀSu at the best u, it minimizes
///
///     −2·ln likelihood = freedom·ln D + ln|H| − ln|S| + constant,
///
/// or D/σ² in place of the first term if σ is known. A level of weight n and mean m is integrated
/// out: it adds n·λ/(n + λ)·m·mᵀ to the products, and ln(1 + n/λ) to the determinants.
class ScaleSearch {
 public:
  explicit ScaleSearch(const MixedProblem& problem)
      : problem_(problem),
        means_(problem.level_means),
        terms_(problem.products.n_rows - 1),
        has_levels_(!problem.level_weights.is_empty()),
        count_(problem.scales.size() + (has_levels_ ? 1 : 0)),
        low_(count_),
        high_(count_) {}

  MixedSolution run(double tolerance) {
    constexpr int kMostScaleSteps = 200, kFixedPointSteps = 3;
    Point point = at(start());
    if (!std::isfinite(point.value))
      throw Error("the terms with priors are beyond the range of double precision",
                  "rescale the data");
    Slopes slopes = slopes_at(point);
    for (int count = 0; count < kMostScaleSteps; ++count) {
      const arma::vec step = newton_step(point, slopes);
      // The criterion's own rounding error, which is large if the fit is nearly exact.
      const double noise = 1e-14 * weight_of_squares(point) + 1e-13 * std::abs(point.value);
      const double gain = -arma::dot(step, slopes.gradient);
      if (gain <= tolerance + noise) return solution(point, slopes, true);
      const bool is_far = count < kFixedPointSteps && arma::abs(step).max() > 1;
      const bool has_moved = (is_far && descend(point, fixed_point_step(slopes), 1)) ||
                             descend(point, hastened(step, slopes), 1) ||
                             descend(point, step, 12) ||
                             descend(point, fixed_point_step(slopes), 12);
      if (!has_moved) return solution(point, slopes, gain <= 1e-3 + 100 * noise);
      slopes = slopes_at(point);
    }
    return solution(point, slopes, false);
  }

 private:
  static constexpr double kLongestStep = 4;

  struct Point {
    arma::vec rho, precisions;
    arma::mat factor = {};  ///< Cholesky's, of H, in the upper triangle.
    arma::vec weights = {};
    double squares = 0, value = HUGE_VAL;
  };

  /// The gradient is `fit` less `df`: per scale, its penalty over σ², and the df that it governs.
  struct Slopes {
    arma::mat root, covariance;
    arma::vec fit, df, gradient;
    arma::mat hessian;
  };

  [[nodiscard]] arma::span terms_of(std::size_t k) const {
    const MixedProblem::Scale& scale = problem_.scales[k];
    return arma::span(scale.first, scale.first + scale.precisions.n_elem - 1);
  }

  /// Where each prior is as strong as the data for a typical term. It also sets the bounds.
  arma::vec start() {
    constexpr double kReach = 20;
    arma::vec rho(count_);
    const arma::vec sizes = products_at(HUGE_VAL).diag();
    for (std::size_t k = 0; k < count_; ++k) {
      arma::vec ratios = problem_.level_weights;
      if (k < problem_.scales.size()) {
        const arma::vec own = sizes(terms_of(k)), &precisions = problem_.scales[k].precisions;
        ratios =
            arma::vec((own + 1e-6 * own.max() + 1e-100) / precisions)(arma::find(precisions > 0));
      }
      rho[k] = arma::mean(arma::log(ratios));
      low_[k] = rho[k] - kReach;
      high_[k] = std::log(ratios.max()) + kReach;
    }
    return problem_.start.n_elem == count_ ? problem_.start : rho;
  }

  /// The products once the levels are integrated out at their λ. Only the upper triangle counts.
  [[nodiscard]] arma::mat products_at(double lambda) const {
    arma::mat all = problem_.products;
    if (has_levels_)
      means_.add_outer_products(problem_.level_weights / (1 + problem_.level_weights / lambda),
                                all);
    return all;
  }

  [[nodiscard]] Point at(const arma::vec& rho) const {
    constexpr double kLeastSquares = 1e-14;  // An exact fit would have no logarithm.
    Point point{arma::min(arma::max(rho, low_), high_), arma::zeros(terms_)};
    for (std::size_t k = 0; k < problem_.scales.size(); ++k)
      point.precisions(terms_of(k)) += std::exp(point.rho[k]) * problem_.scales[k].precisions;
    const double level_lambda = has_levels_ ? std::exp(point.rho.back()) : HUGE_VAL;
    arma::mat all = products_at(level_lambda);
    all.diag() += arma::join_cols(point.precisions, arma::vec{kLeastSquares});
    const double determinants = arma::accu(arma::log1p(problem_.level_weights / level_lambda)) -
                                arma::accu(arma::log(arma::nonzeros(point.precisions)));
    if (!all.is_finite() || !factor_in_place(all)) return point;
    point.factor = all.submat(0, 0, arma::size(terms_, terms_));

    point.weights = solve_upper(point.factor, all.col(terms_).head(terms_));
    point.squares = all.back() * all.back();
    point.value = determinants + 2 * arma::accu(arma::log(point.factor.diag())) +
                  (problem_.noise ? point.squares * weight_of_squares(point)
                                  : problem_.freedom * std::log(point.squares));
    return point;
  }

  /// 1/σ², which is the criterion's derivative in D.
  [[nodiscard]] double weight_of_squares(const Point& point) const {
    return problem_.noise ? 1 / (*problem_.noise * *problem_.noise)
                          : problem_.freedom / point.squares;
  }

  // With V = H⁻¹ and e = λₖ·dₖ, the derivatives in ρₖ are Σ e·u² for D, Σ e·Vⱼⱼ for ln|H|, and Σ
  // e/s for ln|S|. The second ones follow from ∂V = −V·diag(e)·V and ∂u = −V·(e∘u).
  [[nodiscard]] Slopes slopes_at(const Point& point) const {
    Slopes s{inverse_of_upper(point.factor), {}, arma::vec(count_), arma::vec(count_), {}, {}};
    s.covariance = upper_times_transposed(s.root);
    const arma::mat& v = s.covariance;
    const arma::vec variances = v.diag();
    const arma::vec inverse = 1 / arma::clamp(point.precisions, 1e-300, HUGE_VAL);
    // A column per scale: e, the change of H times u, V times that, and the diagonal of V·∂H·V.
    arma::mat e(terms_, count_, arma::fill::zeros), pulls = e, moves = e, traces = e;
    for (std::size_t k = 0; k < problem_.scales.size(); ++k) {
      const arma::span own = terms_of(k);
      const arma::vec added = std::exp(point.rho[k]) * problem_.scales[k].precisions;
      e(own, k) = added;
      pulls(own, k) = added % point.weights(own);
      for (arma::uword j = own.a; j <= own.b; ++j) {
        moves.col(k) += pulls(j, k) * v.col(j);
        traces.col(k) += e(j, k) * arma::square(v.col(j));
      }
      s.fit[k] = arma::dot(pulls(own, k), point.weights(own));
      s.df[k] = arma::dot(added, inverse(own) - variances(own));
    }
    arma::vec own_fit = s.fit, own_determinants = -s.df;
    if (has_levels_) {
      const double lambda = std::exp(point.rho.back());
      const arma::vec shares = problem_.level_weights / (problem_.level_weights + lambda);
      const arma::vec first = lambda * arma::square(shares), second = first % (2 * shares - 1);
      const arma::vec residuals =
          means_.transposed_times(arma::join_cols(point.weights, arma::vec{-1}));
      const arma::mat change = means_.premultiplied_outer_products(v, first);
      pulls.col(count_ - 1) = means_.times(first % residuals).head(terms_);
      moves.col(count_ - 1) = v * pulls.col(count_ - 1);
      traces.col(count_ - 1) = arma::sum(change % v, 1);
      s.fit.back() = arma::dot(first, arma::square(residuals));
      s.df.back() = arma::accu(shares) - arma::trace(change);
      own_fit.back() = arma::dot(second, arma::square(residuals));
      own_determinants.back() = arma::dot(shares, 1 - shares) - arma::accu(change % change.t()) +
                                arma::dot(second, means_.quadratic_forms(v));
    }
    const double weight = weight_of_squares(point);
    const arma::mat shares = e.each_col() % inverse;
    s.hessian =
        arma::symmatu(shares.t() * shares - e.t() * traces - 2 * weight * pulls.t() * moves);
    s.hessian.diag() += weight * own_fit + own_determinants;
    s.fit *= weight;
    if (!problem_.noise) s.hessian -= s.fit * s.fit.t() / problem_.freedom;
    s.gradient = s.fit - s.df;
    return s;
  }

  /// Fellner and Schall's, which is safe far from the minimum and slow near it.
  [[nodiscard]] static arma::vec fixed_point_step(const Slopes& slopes) {
    const arma::vec ratios = arma::clamp(slopes.df, 1e-30, HUGE_VAL) / (slopes.fit + 1e-30);
    return arma::clamp(arma::log(ratios), -kLongestStep, kLongestStep);
  }

  /// For the scales that no bound holds. Where the criterion curves downwards, it still descends.
  [[nodiscard]] arma::vec newton_step(const Point& point, const Slopes& slopes) const {
    const arma::uvec free = arma::find(((point.rho < high_) || (slopes.gradient > 0)) &&
                                       ((point.rho > low_) || (slopes.gradient < 0)));
    arma::vec step(count_, arma::fill::zeros), values;
    arma::mat vectors;
    if (free.is_empty()) return step;
    if (!arma::eig_sym(values, vectors, slopes.hessian(free, free)))
      return fixed_point_step(slopes);
    const arma::vec along = vectors.t() * slopes.gradient(free);
    step(free) =
        -vectors * (along / (arma::max(arma::abs(values), arma::abs(along) / kLongestStep) + 1e-9));
    return step;
  }

  /// Newton's method would creep to infinity by 1 a step. A part that has little left, and explains
  /// less than chance would, is sent there at once.
  [[nodiscard]] static arma::vec hastened(arma::vec step, const Slopes& slopes) {
    step(arma::find(slopes.df < 0.2 && slopes.df > slopes.fit % (1 + 2 * slopes.df)))
        .fill(2 * kLongestStep);
    return step;
  }

  /// Halves the step until it lowers the criterion, in this many tries.
  bool descend(Point& point, arma::vec step, int tries) const {
    for (; tries > 0; --tries, step /= 2) {
      Point next = at(point.rho + step);
      if (!(next.value < point.value)) continue;
      point = std::move(next);
      return true;
    }
    return false;
  }

  [[nodiscard]] MixedSolution solution(const Point& point, const Slopes& slopes,
                                       bool has_converged) const {
    MixedSolution found{point.weights, slopes.root, 1 - point.precisions % slopes.covariance.diag(),
                        point.precisions};
    if (has_levels_) {
      found.level_lambda = std::exp(point.rho.back());
      found.level_df = slopes.df.back();
    }
    found.products =
        arma::symmatu(products_at(found.level_lambda).submat(0, 0, arma::size(terms_, terms_)));
    found.squares = point.squares;
    found.has_converged = has_converged;
    found.log_lambdas = point.rho;
    return found;
  }

  const MixedProblem& problem_;
  const CompactMatrix& means_;
  arma::uword terms_;
  bool has_levels_;
  std::size_t count_;
  arma::vec low_, high_;
};

}  // namespace

MixedSolution solve_mixed(const MixedProblem& problem, double tolerance) {
  return ScaleSearch(problem).run(tolerance);
}

}  // namespace basisfit
