#include "solver/ridge/marginal_likelihood.h"

#include <boost/math/tools/minima.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace basisfit {
namespace {

using Real = long double;

/// The search covers ln λ this far beyond where the data put it, in steps of `kScanStep`.
constexpr Real kScanMargin = 40;
constexpr Real kScanStep = 0.5;

/// The marginal likelihood as a function of t = ln λ, where λ = σ²/τ². Along the i-th singular
/// direction b has variance σ²·(1 + sᵢ²/λ), and along all others σ².
class Profile {
 public:
  Profile(const Spectrum& spectrum, double observations, double unexplained,
          std::optional<double> noise_sd, std::optional<double> prior_scale)
      : spectrum_(spectrum),
        observations_(observations),
        outside_(square(spectrum.remainder) + square(unexplained)),
        noise_sd_(noise_sd),
        prior_scale_(prior_scale) {}

  struct Point {
    Real variance;  ///< σ²
    Real log_likelihood;
  };

  [[nodiscard]] Point at(Real t) const {
    const Real lambda = std::exp(t);
    Real misfit = outside_;
    Real log_determinant = 0;
    for (arma::uword i = 0; i < spectrum_.s.n_elem; ++i) {
      const Real signal = square(spectrum_.s[i]) / lambda;
      misfit += square(spectrum_.projection[i]) / (1 + signal);
      log_determinant += std::log1p(signal);
    }
    Real variance = std::max(misfit / std::max(observations_, 1.0L), square(kLeastSd));
    if (prior_scale_) variance = lambda * square(*prior_scale_);
    if (noise_sd_) variance = square(*noise_sd_);
    return {variance, -(observations_ * std::log(2 * std::numbers::pi_v<Real> * variance) +
                        log_determinant + misfit / variance) /
                          2};
  }

  /// An interval of t outside which the marginal likelihood has no maximum.
  [[nodiscard]] std::pair<Real, Real> interval() const {
    Real total = outside_;
    for (const double c : spectrum_.projection) total += square(c);
    std::vector<Real> marks;
    for (const double s : spectrum_.s) {
      marks.push_back(square(s));
      // Where the prior alone explains b, and the noise is what was given or what remains.
      marks.push_back(square(s) * (noise_sd_ ? square(*noise_sd_) : outside_) / total);
    }
    if (prior_scale_) {
      for (const Real squares : {total, outside_}) marks.push_back(squares / square(*prior_scale_));
    }
    std::erase_if(marks, [](Real mark) { return !std::isnormal(mark); });
    if (marks.empty()) marks.push_back(1);
    const auto [low, high] = std::ranges::minmax(marks);
    return {std::log(low) - kScanMargin, std::log(high) + kScanMargin};
  }

 private:
  static constexpr double kLeastSd = std::numeric_limits<double>::min();
  static Real square(Real value) { return value * value; }

  const Spectrum& spectrum_;
  Real observations_;
  Real outside_;  ///< The sum of squares that no weights explain.
  std::optional<double> noise_sd_;
  std::optional<double> prior_scale_;
};

/// Comparing values places a minimum to half their digits. A Newton step on the slope does better.
template <class Loss>
Real polished(const Loss& loss, Real t) {
  constexpr Real kStep = 1e-3L;
  const auto rise = [&](Real h) { return loss(t + h) - loss(t - h); };
  const Real slope = (8 * rise(kStep) - rise(2 * kStep)) / (12 * kStep);
  const Real curvature = (loss(t + kStep) - 2 * loss(t) + loss(t - kStep)) / (kStep * kStep);
  return std::abs(slope) < kStep * curvature ? t - slope / curvature : t;
}

/// The marginal likelihood may have several maxima, so a scan finds the highest before it is
/// refined.
Real best_log_lambda(const Profile& profile, bool& at_boundary) {
  const auto loss = [&](Real t) { return -profile.at(t).log_likelihood; };
  const auto [low, high] = profile.interval();
  Real best = high;
  Real least = loss(high);
  for (int i = 1; high - i * kScanStep >= low; ++i) {
    const Real t = high - i * kScanStep;
    if (const Real value = loss(t); value < least) std::tie(best, least) = std::pair(t, value);
  }
  for (const Real end : {high, low}) {
    at_boundary = loss(end) <= least + 1e-12L * (1 + std::abs(least));
    if (at_boundary) return end;
  }
  const auto near_best = [&](Real offset) { return loss(best + offset); };
  return polished(
      loss,
      best + boost::math::tools::brent_find_minima(near_best, -kScanStep, kScanStep, 32).first);
}

}  // namespace

MarginalLikelihood maximize_marginal_likelihood(const Spectrum& spectrum, double observations,
                                                double unexplained, std::optional<double> noise_sd,
                                                std::optional<double> prior_scale) {
  const Profile profile(spectrum, observations, unexplained, noise_sd, prior_scale);
  MarginalLikelihood best;
  const Real t = noise_sd && prior_scale ? 2 * std::log(Real{*noise_sd} / *prior_scale)
                                         : best_log_lambda(profile, best.at_boundary);
  const Profile::Point point = profile.at(t);
  best.noise_sd = noise_sd.value_or(std::sqrt(point.variance));
  best.prior_scale = prior_scale.value_or(std::sqrt(point.variance / std::exp(t)));
  best.log_likelihood = point.log_likelihood;
  return best;
}

}  // namespace basisfit
