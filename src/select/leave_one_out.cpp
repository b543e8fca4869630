#include "select/leave_one_out.h"

#include <algorithm>
#include <deque>

#include "design/scan.h"
#include "estimate/rounding.h"
#include "select/cross_validation.h"
#include "summary/summarize.h"

namespace basisfit {
namespace {

/// Below this, 1 − h has lost too many digits.
constexpr double kLeastSlack = 1e-4;

struct LooSums {
  std::vector<Wide> squares;            ///< Per λ.
  std::vector<std::uint64_t> to_refit;  ///< The numbers of the rows that are not in the sums.

  void operator+=(const LooSums& more) {
    for (std::size_t k = 0; k < squares.size(); ++k) squares[k] += more.squares[k];
    to_refit.insert(to_refit.end(), more.to_refit.begin(), more.to_refit.end());
  }
};

/// The hat matrix U·diag(s²/(s² + λ))·Uᵀ of one estimator, for λ that are all 0 or all positive.
class HatMatrix {
 public:
  HatMatrix(Estimator& estimator, std::vector<double> its_lambdas)
      : spec(estimator.spec()), lambdas(std::move(its_lambdas)) {
    const bool plain = lambdas.front() == 0;
    if (!plain) scaling = &estimator.penalized().scaling();
    const Coordinates& coordinates = estimator.coordinates(lambdas.front());
    const Axes axes = estimator.axes(lambdas.front());
    levels_ = estimator.level_effects();
    directions_ = coordinates.working(axes.directions).t();
    directions_.resize(directions_.n_rows, directions_.n_cols + 1);  // The target has no part.
    anchor_ = *coordinates.anchor();
    s_ = axes.s;
    projection_ = axes.projection;

    // rᵢ/(1 − hᵢ) has the error of the leverage, divided by 1 − hᵢ.
    const Factor& factor = coordinates.factor();
    const arma::rowvec kept = arma::sqrt(shares(std::vector{std::ranges::min(lambdas)}, true));
    least_slack_ =
        spec.has_priors
            ? kLeastSlack
            : std::max(kLeastSlack, variance_error(factor, axes.directions.each_row() % kept) /
                                        kMostRoundingError);
    saturated_ =
        !plain && !spec.has_priors && s_.n_elem == factor.totals.rows &&
        variance_error(factor, axes.directions) <= std::sqrt(kLeastSlack) * kMostRoundingError;
  }

  void add_errors(LooSums& sums, const DesignBlock& block) const {
    constexpr std::size_t kLambdasAtOnce = 128;
    MixedMatrix z = block.weighted_rows(anchor_);
    const arma::rowvec of_levels = levels_ != nullptr ? levels_->take_from(z, block)
                                                      : arma::rowvec(z.rows(), arma::fill::zeros);
    const arma::mat u = z.transposed_product(directions_);
    const Rows rows{arma::square(u), u.each_col() % projection_, z.dense.tail_cols(1).t(),
                    of_levels};
    arma::uvec formula_holds = is_safe(rows);
    const auto [lone, moves] = lone_levels(block, formula_holds);
    for (arma::uword i = 0; i < z.rows(); ++i) {
      if (formula_holds[i] == 0) sums.to_refit.push_back(block.row_key(i).number);
    }
    const arma::uvec safe = arma::find(formula_holds);
    for (std::size_t first = 0; first < lambdas.size(); first += kLambdasAtOnce) {
      const auto some =
          std::span(lambdas).subspan(first, std::min(kLambdasAtOnce, lambdas.size() - first));
      const auto [slack, residuals] = fitted(rows, some);
      arma::mat errors = residuals / slack;
      // Without row i the weights are w − H⁻¹·zᵢ·errorᵢ, which its moved terms are multiplied by.
      if (!lone.is_empty()) {
        const arma::mat kept = shares(some, true);
        errors.cols(lone) += errors.cols(lone) % (kept * (moves % u.cols(lone))) -
                             kept * (moves.each_col() % projection_);
      }
      for (std::size_t k = 0; k < some.size(); ++k) {
        for (const arma::uword i : safe) {
          const Wide error = errors.at(k, i);
          sums.squares[first + k] += error * error;
        }
      }
    }
  }

  const Specification& spec;
  std::vector<double> lambdas;
  const Scaling* scaling = nullptr;

 private:
  /// A column per row of the data: uᵢ², uᵢ times the target's projection, and the target.
  struct Rows {
    arma::mat squares, parts;
    arma::rowvec target;
    arma::rowvec of_levels;  ///< What a category that is set demeaned adds to the leverage.
  };
  /// 1 − h and the residual, per λ and row.
  struct Fitted {
    arma::mat slack, residuals;
  };

  /// Per λ and direction, what the penalty keeps, s²/(s² + λ), or else what it takes away.
  [[nodiscard]] arma::mat shares(std::span<const double> some, bool kept) const {
    arma::mat result(some.size(), s_.n_elem);
    for (arma::uword k = 0; k < some.size(); ++k) {
      const Wide lambda =
          scaling == nullptr ? 0 : Wide{some[k]} * scaling->conversion.lambda_factor;
      for (arma::uword i = 0; i < s_.n_elem; ++i) {
        const Wide ratio = std::isinf(s_(i)) ? 0 : lambda / s_(i) / s_(i);
        result(k, i) = static_cast<double>(1 / (1 + (kept ? ratio : 1 / ratio)));
      }
    }
    return result;
  }

  [[nodiscard]] Fitted fitted(const Rows& rows, std::span<const double> some) const {
    const arma::mat kept = shares(some, true);
    Fitted fit{1 - kept * rows.squares,
               arma::repmat(rows.target, some.size(), 1) - kept * rows.parts};
    fit.slack.each_row() -= rows.of_levels;
    const arma::uvec tight = arma::find(fit.slack < kLeastSlack);
    // With a direction for every row, both are sums over what the penalty takes away.
    if (saturated_ && !tight.is_empty()) {
      const arma::mat lost = shares(some, false);
      fit.slack(tight) = arma::mat(lost * rows.squares)(tight);
      fit.residuals(tight) = arma::mat(lost * rows.parts)(tight);
    }
    return fit;
  }

  /// The rows that are alone in a level, which the others lack, and how their u changes as they
  /// take the others' mean of each indicator. If that category is in a product, the formula fails.
  [[nodiscard]] std::pair<arma::uvec, arma::mat> lone_levels(const DesignBlock& block,
                                                             arma::uvec& formula_holds) const {
    arma::mat moves(directions_.n_rows, formula_holds.n_elem, arma::fill::zeros);
    for (const PartTerms& part : spec.basis.boundaries()) {
      const PartSpec& whole = spec.basis.specs()[part.spec];
      for (const PartSpec& factor : whole.leaves()) {
        if (!factor.is_category() || whole.is_absorbed() ||
            spec.objective.unseen != Unseen::average)
          continue;
        const Input& input = spec.schema.inputs[factor.inputs.front()];
        if (input.takes_new_levels || input.level_weights.empty()) continue;
        const auto levels = block.inputs.column(factor.inputs.front());
        for (arma::uword i = 0; i < formula_holds.n_elem; ++i) {
          const auto level = static_cast<std::size_t>(levels[i]);
          if (input.level_weights[level] > block.weights[i] * (1 + 1e-9)) continue;
          if (!whole.factors.empty()) formula_holds[i] = 0;
          if (formula_holds[i] == 0) continue;
          arma::vec change(input.level_weights);
          change[level] = 0;
          change /= arma::accu(change);
          change[level] = -1;
          moves.col(i) += std::sqrt(block.weights[i]) *
                          directions_.cols(part.first, part.first + part.count - 1) *
                          change.tail(part.count);
        }
      }
    }
    const arma::uvec lone = arma::find(arma::any(moves, 0));
    return {lone, moves.cols(lone)};
  }

  /// Per row, whether 1 − h has enough digits at the least λ, where it is smallest.
  [[nodiscard]] arma::uvec is_safe(const Rows& rows) const {
    const arma::vec slack = fitted(rows, std::vector{std::ranges::min(lambdas)}).slack.t();
    if (!saturated_) return slack >= least_slack_;
    const arma::vec free_leverage =
        rows.squares.t() * arma::conv_to<arma::vec>::from(s_ == HUGE_VAL);
    return 1 - free_leverage >= kLeastSlack && slack >= std::numeric_limits<double>::min();
  }

  arma::mat directions_;  ///< A row for each.
  arma::vec anchor_, s_, projection_;
  double least_slack_;
  bool saturated_;
  const LevelEffects* levels_;
};

/// Adds the errors of the rows that the formula cannot serve, from a fit without each.
void refit(const Dataset& rows, const HatMatrix& hat, LooSums& sums) {
  const std::vector<std::uint64_t>& alone = sums.to_refit;
  if (alone.empty()) return;
  const auto key_of = [&](const RowKey& row) {
    const auto found = std::ranges::lower_bound(alone, row.number);
    return static_cast<Key>(found != alone.end() && *found == row.number ? found - alone.begin() + 1
                                                                         : 0);
  };
  const Summaries summaries =
      std::move(summarize(rows, {hat.spec.basis}, {.key_of = key_of}).by_basis.front());
  const SplitScores refits =
      CrossValidation(hat.spec, summaries, 1, hat.scaling).score(hat.lambdas).value();
  std::vector<HeldOutScore> scores = refits.pooled();
  for (std::size_t k = 0; k < scores.size(); ++k)
    scores[k].squares = sums.squares[k] += scores[k].squares;
  refits.review(hat.spec, hat.lambdas, scores, "loo_mse", "when a row is left out");
}

/// One pass for all.
std::vector<LooSums> sums_of(const Dataset& rows, const std::vector<HatMatrix>& hats) {
  using Add = std::function<void(LooSums&, const DesignBlock&)>;
  std::deque<RowSums<LooSums, Add>> all;
  std::vector<Accumulator*> accumulators;
  accumulators.reserve(hats.size());
  for (const HatMatrix& hat : hats) {
    accumulators.push_back(&all.emplace_back(hat.spec.basis,
                                             LooSums{std::vector<Wide>(hat.lambdas.size()), {}},
                                             std::bind_front(&HatMatrix::add_errors, &hat)));
  }
  scan_design(rows, accumulators);
  std::vector<LooSums> totals;
  totals.reserve(all.size());
  for (auto& sums : all) totals.push_back(std::move(sums.total));
  return totals;
}

}  // namespace

std::vector<std::vector<Wide>> leave_one_out(const Dataset& rows,
                                             const std::vector<LooRequest>& requests) {
  const Totals& totals = requests.front().estimator.factor().totals;
  if (totals.rows < 2) throw Error(fmt::format("{} loo needs at least two rows", option::kSelect));
  const Phase phase("leave one out");

  std::vector<HatMatrix> hats;
  for (const auto& [estimator, lambdas, messages] : requests) {
    std::vector<double> positive = lambdas;
    if (std::erase(positive, 0.0) > 0) hats.emplace_back(estimator, std::vector{0.0});
    if (!positive.empty()) hats.emplace_back(estimator, std::move(positive));
  }
  std::vector<LooSums> sums = sums_of(rows, hats);

  std::vector<std::vector<Wide>> results;
  std::size_t next = 0;
  for (const LooRequest& request : requests) {
    std::map<double, Wide> by_lambda;
    for (; next < hats.size() && &hats[next].spec == &request.estimator.spec(); ++next) {
      request.messages.capture([&] { refit(rows, hats[next], sums[next]); });
      for (std::size_t k = 0; k < hats[next].lambdas.size(); ++k) {
        by_lambda[hats[next].lambdas[k]] = sums[next].squares[k] / totals.weight;
      }
    }
    std::vector<Wide>& errors = results.emplace_back();
    for (const double lambda : request.lambdas) errors.push_back(by_lambda.at(lambda));
  }
  return results;
}

}  // namespace basisfit
