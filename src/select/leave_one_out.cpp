#include "select/leave_one_out.h"

#include <algorithm>

#include "estimate/rounding.h"
#include "estimate/warnings.h"
#include "select/splits.h"
#include "summary/summarize.h"
#include "support/messages.h"

namespace basisfit {
namespace {

/// Below this, 1 − h has lost too many digits.
constexpr double kLeastSlack = 1e-4;
constexpr std::size_t kRowsPerProduct = 256;

struct LooSums {
  std::vector<Wide> squares;           ///< Per λ.
  std::vector<std::uint64_t> awkward;  ///< The rows that are not in the sums.

  void add(const LooSums& more) {
    for (std::size_t k = 0; k < squares.size(); ++k) squares[k] += more.squares[k];
    awkward.insert(awkward.end(), more.awkward.begin(), more.awkward.end());
  }
};

/// The hat matrix U·diag(s²/(s² + λ))·Uᵀ of one estimator, for λ that are all 0 or all positive.
class Smoother {
 public:
  Smoother(Estimator& estimator, std::vector<double> lambdas)
      : design_(estimator.design()), lambdas_(std::move(lambdas)) {
    const bool plain = lambdas_.front() == 0;
    if (!plain) scaling_ = &estimator.penalized().scaling();
    const Coordinates& coordinates =
        plain ? estimator.least_squares().coordinates() : estimator.penalized().coordinates();
    Axes axes = plain ? estimator.least_squares().axes() : estimator.penalized().axes();
    directions_ = coordinates.working(axes.directions);
    anchor_ = *coordinates.anchor();
    projection_ = axes.projection;
    free_ = arma::accu(axes.s == HUGE_VAL);
    saturated_ = !plain && axes.s.n_elem == estimator.factor().totals.rows;

    kept_.set_size(axes.s.n_elem, lambdas_.size());
    lost_.set_size(arma::size(kept_));
    for (arma::uword k = 0; k < lambdas_.size(); ++k) {
      const Wide lambda = plain ? 0 : Wide{lambdas_[k]} * scaling_->conversion.lambda_factor;
      for (arma::uword i = 0; i < axes.s.n_elem; ++i) {
        const Wide ratio = std::isinf(axes.s(i)) ? 0 : lambda / axes.s(i) / axes.s(i);
        kept_(i, k) = static_cast<double>(1 / (1 + ratio));
        lost_(i, k) = static_cast<double>(1 / (1 + 1 / ratio));
      }
    }
    // rᵢ/(1 − hᵢ) has the error of the leverage, divided by 1 − hᵢ.
    const arma::vec most_kept = arma::max(kept_, 1);
    const double leverage_error = variance_error(
        coordinates.factor(), axes.directions.each_row() % arma::sqrt(most_kept).t());
    least_slack_ = std::max(kLeastSlack, leverage_error / kMostRoundingError);
    saturated_ = saturated_ && variance_error(coordinates.factor(), axes.directions) <=
                                   std::sqrt(kLeastSlack) * kMostRoundingError;
  }

  [[nodiscard]] LooSums blank() const { return {std::vector<Wide>(lambdas_.size()), {}}; }

  void add_rows(const Batch& batch, std::span<const std::size_t> rows, LooSums& sums) const {
    arma::mat z(anchor_.n_elem, rows.size(), arma::fill::none);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      shifted_row(batch, rows[i], design_.basis, anchor_, z.colptr(i));
      z.col(i) *= std::sqrt(batch.weight(rows[i]));
    }
    const arma::mat u = directions_.t() * z.head_rows(z.n_rows - 1);
    const arma::mat squares = arma::square(u);
    const arma::mat parts = u.each_col() % projection_;
    arma::mat slack = 1 - kept_.t() * squares;
    arma::mat residuals = arma::repmat(z.tail_rows(1), lambdas_.size(), 1) - kept_.t() * parts;
    const arma::uvec tight = arma::find(slack < kLeastSlack);
    const arma::rowvec free_leverage = arma::sum(squares.head_rows(free_));
    // With a direction for every row, both are sums over what the penalty takes away.
    if (saturated_ && !tight.is_empty()) {
      slack(tight) = arma::mat(lost_.t() * squares)(tight);
      residuals(tight) = arma::mat(lost_.t() * parts)(tight);
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const double least = slack.col(i).min();
      if (saturated_ ? 1 - free_leverage(i) < kLeastSlack || !std::isnormal(least)
                     : least < least_slack_) {
        sums.awkward.push_back(batch.first_row + rows[i]);
        continue;
      }
      for (arma::uword k = 0; k < lambdas_.size(); ++k) {
        const Wide error = residuals.at(k, i) / slack.at(k, i);
        sums.squares[k] += error * error;
      }
    }
  }

  /// Adds the awkward rows' errors, from a fit without each.
  void refit(const Dataset& rows, LooSums& sums) const {
    const std::vector<std::uint64_t>& awkward = sums.awkward;
    if (awkward.empty()) return;
    const auto regroup = [&](std::uint64_t row) {
      const auto found = std::ranges::lower_bound(awkward, row);
      return static_cast<Group>(
          found != awkward.end() && *found == row ? found - awkward.begin() + 1 : 0);
    };
    const std::vector<Summary> groups =
        gather(rows, {design_.basis}, Factorization::qr, regroup).by_basis.front().training;
    const auto singles = std::span(groups).subspan(1, awkward.size());
    std::vector<std::vector<Estimate>> fits(singles.size());
    for_each_training_set(singles, groups.front(), [&](std::size_t k, const Summary& others) {
      fits[k] = Estimator(design_, others, {.fixed = scaling_})
                    .solve(lambdas_, Depth::predictor, &singles[k]);
      for (Estimate& estimate : fits[k]) estimate.working = std::vector<double>();
    });
    std::vector<double> rounding(lambdas_.size());
    std::set<std::size_t> dropped;
    for (std::size_t i = 0; i < lambdas_.size(); ++i) {
      Wide error = 0;
      for (const std::vector<Estimate>& fit : fits) {
        sums.squares[i] += fit[i].held_out;
        error += fit[i].held_out_error;
        dropped.insert(fit[i].dropped.begin(), fit[i].dropped.end());
      }
      if (error > 0) rounding[i] = static_cast<double>(error / sums.squares[i]);
    }
    review_rounding(design_, "loo_mse", lambdas_, rounding);
    review_dropped(design_, dropped, "when a row is left out");
  }

 private:
  const Specification& design_;
  std::vector<double> lambdas_;
  const Scaling* scaling_ = nullptr;
  arma::mat directions_;
  arma::vec anchor_, projection_;
  arma::mat kept_, lost_;  ///< s²/(s² + λ) and λ/(s² + λ), per direction and λ.
  arma::uword free_ = 0;
  bool saturated_ = false;
  double least_slack_;
};

std::vector<LooSums> sums_of(const Dataset& rows, const std::vector<Smoother>& smoothers) {
  std::vector<LooSums> blanks;
  blanks.reserve(smoothers.size());
  for (const Smoother& smoother : smoothers) blanks.push_back(smoother.blank());
  std::vector<LooSums> totals = blanks;
  rows.scan({[&](const Batch& batch) -> Collect {
    std::vector<std::size_t> training;
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      if (batch.groups[row] >= 0) training.push_back(row);
    }
    std::vector<LooSums> sums = blanks;
    for (std::span<const std::size_t> left = training; !left.empty();) {
      const auto some = left.first(std::min(left.size(), kRowsPerProduct));
      for (std::size_t k = 0; k < smoothers.size(); ++k)
        smoothers[k].add_rows(batch, some, sums[k]);
      left = left.subspan(some.size());
    }
    return [&totals, sums = std::move(sums)] {
      for (std::size_t k = 0; k < totals.size(); ++k) totals[k].add(sums[k]);
    };
  }});
  for (std::size_t k = 0; k < smoothers.size(); ++k) smoothers[k].refit(rows, totals[k]);
  return totals;
}

}  // namespace

std::vector<std::vector<Wide>> leave_one_out(const Dataset& rows,
                                             const std::vector<LooRequest>& requests) {
  const Totals& totals = requests.front().estimator.factor().totals;
  if (totals.rows < 2) throw Error("--select loo needs at least two rows");
  const Phase phase("leave one out");

  std::vector<Smoother> smoothers;
  for (const auto& [estimator, lambdas] : requests) {
    std::vector<double> positive = lambdas;
    if (std::erase(positive, 0.0) > 0) smoothers.emplace_back(estimator, std::vector{0.0});
    if (!positive.empty()) smoothers.emplace_back(estimator, std::move(positive));
  }
  const std::vector<LooSums> sums = sums_of(rows, smoothers);

  std::vector<std::vector<Wide>> results;
  auto next = sums.begin();
  for (const auto& [estimator, lambdas] : requests) {
    const auto zeros = static_cast<std::size_t>(std::ranges::count(lambdas, 0.0));
    const LooSums* at_zero = zeros > 0 ? &*next++ : nullptr;
    const Wide* above_zero = zeros < lambdas.size() ? (next++)->squares.data() : nullptr;
    std::vector<Wide>& errors = results.emplace_back();
    for (const double lambda : lambdas) {
      errors.push_back((lambda == 0 ? at_zero->squares.front() : *above_zero++) / totals.weight);
    }
  }
  return results;
}

}  // namespace basisfit
