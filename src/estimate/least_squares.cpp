#include "estimate/least_squares.h"

#include <algorithm>
#include <numeric>

#include "estimate/refinement.h"
#include "linalg/triangle.h"
#include "support/messages.h"

namespace basisfit {
namespace {

constexpr int kMostRefinements = 5;
/// A share of the target that only 32-digit rounding can explain.
constexpr double kRefinedNoise = 1e-25;

}  // namespace

LeastSquares::LeastSquares(const Specification& spec, std::shared_ptr<const Factor> factor,
                           Eliminated terms)
    : spec_(spec),
      working_factor_(std::move(factor)),
      coordinates_(std::move(terms.coordinates)),
      elimination_(std::move(terms.elimination)) {
  arma::vec b = coordinates_.factor().r.col(coordinates_.factor().target());
  elimination_.reflect(b);
  const std::size_t rank = elimination_.rank();
  projection_ = b.head(rank);
  const Wide residual = length(b.memptr() + rank, b.n_elem - rank);
  rss_ = residual * residual;
  const arma::vec kept = solve_upper(elimination_.r(), projection_);
  u_.resize(spec.size());
  for (std::size_t k = 0; k < rank; ++k) u_[elimination_.kept()[k]] = kept(k);
  optimality_ = optimality();
}

LeastSquares LeastSquares::with_noise(double size, std::uint64_t seed) const {
  return {spec_, working_factor_, {coordinates_.with_noise(size, seed), elimination_.kept()}};
}

double LeastSquares::target_length() const {
  const Factor& factor = coordinates_.factor();
  return length(factor.r.col(factor.target()));
}

/// As `Path::optimality`.
double LeastSquares::optimality() const {
  const LazyMatrix& r = coordinates_.factor().r;
  arma::vec u(converted<double>(u_));
  const arma::vec residual = r.times(arma::join_cols(u, arma::vec{-1}));
  Wide parts = 0;
  Wide worst = 0;
  for (const std::size_t j : elimination_.kept()) {
    const arma::vec column = r.col(j);
    const double norm = length(column);
    parts += Wide{norm} * std::abs(u(j));
    worst = std::max<Wide>(worst, std::abs(arma::dot(arma::vec(column / norm), residual)));
  }
  return worst == 0 ? 0
                    : static_cast<double>(worst / std::max<Wide>(target_length(), 1e-5L * parts));
}

bool LeastSquares::needs_refining() const {
  constexpr double kMostPlainCondition = 1e3;
  if (elimination_.rank() == 0) return false;
  if (std::sqrt(rss_) < 1e-5L * target_length()) return true;
  arma::mat scaled = elimination_.r();
  scaled.each_col([](arma::vec& column) { column /= length(column); });
  return condition_number(scaled, kMostPlainCondition) > kMostPlainCondition;
}

void LeastSquares::refine(const Dataset& rows) {
  const Phase phase("refine in 32 digits");
  rows.keep_rows();
  const std::vector<std::size_t>& kept = elimination_.kept();
  const double unit = Frame::unit_for(target_length());
  const arma::vec& anchor = *coordinates_.anchor();
  std::vector<Quad> before = u_;
  double last_step = HUGE_VAL;
  for (int round = 0; round < kMostRefinements && last_step > kRefinedNoise; ++round) {
    const ResidualSums sums = residual_sums(rows, spec_.basis, {anchor.memptr(), anchor.n_elem},
                                            coordinates_.working(u_), unit);
    const std::vector<Quad> gradient = coordinates_.gradient(sums.gradient);
    arma::vec change(kept.size());
    for (std::size_t k = 0; k < kept.size(); ++k)
      change(k) = static_cast<double>(gradient[kept[k]]);
    change = solve_upper_transposed(elimination_.r(), change);
    const double step = length(change);  // Of the fitted values.
    if (!(step < last_step)) {
      u_ = before;
      return;
    }
    last_step = step;
    before = u_;
    change = solve_upper(elimination_.r(), change);
    for (std::size_t k = 0; k < kept.size(); ++k) u_[kept[k]] += Quad{change(k)} * unit;
    const Wide squares = sums.squares - Wide{step} * step;
    rss_ = squares > kRefinedNoise * kRefinedNoise ? squares * unit * unit : 0;
  }
}

Estimate LeastSquares::estimate(Outputs outputs) const {
  Estimate estimate;
  estimate.anchor = coordinates_.anchor();
  estimate.working = converted<double>(coordinates_.working(u_));
  estimate.optimality = optimality_;
  if (outputs == Outputs::predictor) return estimate;

  estimate.printed = converted<double>(coordinates_.printed(u_));
  const std::vector<Wide> sizes = named_sizes(spec_, *working_factor_);
  const Wide noise = Wide{kRefinedNoise} * target_length();
  for (std::size_t j = 0; j < sizes.size(); ++j) {
    double& weight = estimate.printed[j];
    if (std::abs(weight) * sizes[j] <= noise) weight = 0;
  }
  estimate.df = static_cast<double>(elimination_.rank());
  estimate.rss = elimination_.rank() == working_factor_->rows() ? 0 : rss_;
  estimate.objective = estimate.rss;
  return estimate;
}

Axes LeastSquares::axes() const {
  const std::size_t rank = elimination_.rank();
  Axes axes{arma::zeros(spec_.size(), rank), arma::vec(rank).fill(HUGE_VAL), projection_};
  axes.directions.rows(arma::conv_to<arma::uvec>::from(elimination_.kept())) =
      inverse_of_upper(elimination_.r());
  return axes;
}

}  // namespace basisfit
