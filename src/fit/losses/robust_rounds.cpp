#include "fit/losses/robust_rounds.h"

#include "fit/basis_fit.h"

namespace basisfit {

Minimum RobustRounds::at(double lambda) {
  constexpr int kMostRounds = 200;
  double before = HUGE_VAL;
  for (int count = 1;; ++count) {
    Minimum minimum = solve_round(lambda);
    weights_ = std::make_shared<Reweighting>(counted_rows(), minimum.model, weights_.get());
    const double scale = weights_->scale(), change = weights_->change();
    if (first_scale_ == 0) first_scale_ = scale;
    // Once most rows are fitted exactly, s is rounding error, and the others would get no weight.
    is_exact_ =
        scale <= 1e-13 * std::abs(minimum.model.anchor.back()) || scale < 1e-10 * first_scale_;
    has_settled_ = is_exact_ || change <= tolerance_ ||
                   (change < 1e-6 && change >= std::exchange(before, change));
    if (scale > 0) minimum.model.scale = scale;
    if (has_settled_ || count == kMostRounds) return minimum;
    start_round(weights_->applied_to(rows()));
  }
}

std::optional<Model> RobustRounds::unweighted_model(double lambda) const {
  const Objective& objective = problem_.request.objective;
  if (!objective.has_inference() && (objective.is_constrained() || lambda > 0)) return {};
  FitRequest plain = problem_.request.only_model({lambda});
  plain.loss = losses().front();
  std::optional<Model> model;
  Messages().capture([&] {
    BasisFit fit(problem_.data, problem_.basis, plain);
    model = std::move(fit.fit(fit.path().value().points.front()).model);
  });
  return model;
}

void RobustRounds::review(const Reweighting::Sums& sums) const {
  if (is_exact_) {
    warn(
        fmt::format("{} {}: most rows are fitted exactly, so there is no scale to judge the "
                    "others by, and there are no standard errors",
                    option::kLoss, problem_.request.loss->name));
  } else if (!has_settled_) {
    warn(
        fmt::format("{} {} has not settled: the last round still moved the fit by {:.2g} of the "
                    "residuals' scale",
                    option::kLoss, problem_.request.loss->name, weights_->change()));
  }
  note(fmt::format("{} {} turned down {} of {}, to a mean row weight of {:.2g}", option::kLoss,
                   problem_.request.loss->name, sums.turned_down,
                   counted(static_cast<std::uint64_t>(sums.rows), "row"),
                   sums.turned_down > 0 ? 1 - (sums.rows - sums.weights) / sums.turned_down : 1));
}

Fit RobustRounds::fit(const Minimum& minimum) {
  const Reweighted reweighted{.plain = problem_.plain.factor(),

                              .singletons = singletons(),
                              .weights = weights_.get(),
                              .sums = weights_->sums(counted_rows()),
                              .unweighted = unweighted_model(minimum.lambda)};
  Fit fit = last_round(weights_->applied_to(rows()), reweighted, minimum.lambda);
  fit.model.scale = minimum.model.scale;
  fit.robust_weights = {{"robust_weight"},
                        [weights = weights_](const DesignBlock& block) -> arma::mat {
                          return weights->of(block).weights;
                        }};
  review(reweighted.sums);
  if (is_exact_) leave_out_uncertainty(fit);
  return fit;
}

}  // namespace basisfit
