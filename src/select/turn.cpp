#include "select/turn.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <span>
#include "linalg/add_scaled.h"
#include "linalg/triangle.h"
#include "support/messages.h"

namespace basisfit {
namespace {

/// How far the RSS of these weights is above that of least squares, whose root is the factor's
/// corner.
Wide removable_squares(const Factor& factor, const Estimate& estimate) {
  const arma::mat& r = factor.r.whole();
  arma::vec residual = r.col(factor.target()).head(factor.target());
  for (arma::uword j = 0; j < residual.n_elem; ++j) {
    if (estimate.working[j] != 0)
      add_scaled(residual.memptr(), -estimate.working[j], r.colptr(j), j + 1);
  }
  return std::pow(Wide{length(residual)}, 2);
}

struct Errors {
  Wide now = 0, least = 0, removable = 0, noise = 0;

  /// Both signal and noise feed the rise, so its factor must exceed the square of least/noise.
  [[nodiscard]] bool have_turned(Wide margin) const {
    return now - least > margin * removable && now / least > std::pow(least / noise, 2 * margin);
  }
};

}  // namespace

BareFit fit_until_turn(Estimator& estimator, TestRows test, const std::vector<double>& lambdas) {
  constexpr std::size_t kStride = 4;
  constexpr double kMargin = 1.5;  // One fold is noisier than all together.
  const Factor& factor = estimator.factor();
  if (!factor.is_triangular || !estimator.spec().is_free(0))
    return fit_bare(estimator, test, lambdas, false);
  BareFit all{{}, test.summary->totals().weight};
  const Wide share = all.test_weight / factor.totals.weight, rows = factor.totals.rows;
  all.noise = std::pow(Wide{factor.r.whole().back()}, 2) * share * rows /
              std::max<Wide>(rows - factor.target(), 1);
  for (std::span rest(lambdas); !rest.empty();) {
    const std::span some = rest.first(std::min(kStride, rest.size()));
    rest = rest.subspan(some.size());
    Wide removable = 0;
    const BareFit more = fit_bare(estimator, test, {some.begin(), some.end()}, false,
                                  [&](std::size_t k, const Estimate& estimate) {
                                    if (k + 1 == some.size())
                                      removable = removable_squares(factor, estimate);
                                  });
    std::ranges::copy(more.by_lambda, std::back_inserter(all.by_lambda));
    std::ranges::copy(more.dropped, std::back_inserter(all.dropped));
    BareFit::AtLambda& last = all.by_lambda.back();
    last.removable = removable * share;
    const Wide least = std::ranges::min(all.by_lambda, {}, &BareFit::AtLambda::squares).squares;
    if (Errors{last.squares, least, last.removable, all.noise}.have_turned(kMargin)) break;
  }
  return all;
}

bool cut_at_turn(SplitScores& scores, std::size_t lambdas) {
  std::size_t reached = lambdas;
  for (const BareFit& fit : scores.fits) reached = std::min(reached, fit.by_lambda.size());
  if (reached == lambdas) return true;
  Errors errors;
  for (BareFit& fit : scores.fits) {
    fit.by_lambda.resize(reached);
    errors.removable += fit.by_lambda.back().removable;
    errors.noise += fit.noise;
  }
  const std::vector<HeldOutScore> pooled = scores.pooled();
  errors.now = pooled.back().squares;
  errors.least = std::ranges::min(pooled, {}, &HeldOutScore::squares).squares;
  if (!errors.have_turned(1)) return false;
  detail(fmt::format("the held-out error has turned after {} of {} values of λ", reached, lambdas));
  return true;
}

}  // namespace basisfit
