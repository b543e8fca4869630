#include "select/split_scores.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "estimate/absent_levels.h"
#include "estimate/accuracy.h"
#include "support/messages.h"
#include "support/text.h"

namespace basisfit {

void BareFit::keep_model(Model fitted) {
  fitted.schema.inputs = std::vector<Input>();  // Thousands of folds would each hold all levels.
  model = std::make_shared<Model>(std::move(fitted));
}

BareFit fit_bare(Estimator& estimator, TestRows test, const std::vector<double>& lambdas,
                 bool with_model, const std::function<void(std::size_t, const Estimate&)>& visit) {
  BareFit bare{std::vector<BareFit::AtLambda>(lambdas.size()),
               test.summary != nullptr ? test.summary->totals().weight : 0};
  estimator.solve(lambdas, Outputs::predictor, test, [&](std::size_t k, const Estimate& estimate) {
    const Wide error = estimate.held_out > 0 ? estimate.held_out_error / estimate.held_out : 0;
    bare.by_lambda[k] = {estimate.held_out, static_cast<float>(estimate.optimality),
                         static_cast<float>(std::min(error, 1e30L))};
    if (visit) visit(k, estimate);
    if (!with_model || k > 0) return;
    Estimate filled = estimate;
    if (test.absent != nullptr) test.absent->fill_in(filled.working, *filled.anchor);
    bare.keep_model(estimator.model_of(filled));
  });
  for (const double lambda : std::set{std::ranges::min(lambdas), std::ranges::max(lambdas)}) {
    for (const std::size_t term : estimator.dropped(lambda)) {
      if (test.absent == nullptr || !test.absent->concern(term))
        bare.dropped.push_back(estimator.spec().names()[term]);
    }
  }
  return bare;
}

void SplitScores::add(std::size_t split, BareFit fit) {
  for (std::string& term : std::exchange(fit.dropped, {})) dropped.insert(std::move(term));
  fits[split] = std::move(fit);
}

std::vector<HeldOutScore> SplitScores::pooled() const {
  std::vector<HeldOutScore> scores(fits.front().by_lambda.size());
  for (std::size_t k = 0; k < scores.size(); ++k) {
    HeldOutScore& score = scores[k];
    const auto loss_of = [&](const BareFit& fit) {
      return fit.losses.empty() ? fit.by_lambda[k].squares : fit.losses[k];
    };
    double weight = 0;
    Wide loss = 0;
    for (const BareFit& fit : fits) {
      const auto [squares, optimality, relative_error, removable] = fit.by_lambda[k];
      weight += fit.test_weight;
      score.squares += squares;
      loss += loss_of(fit);
      score.rounding_error += relative_error * squares;
      if (!(optimality <= score.optimality)) score.optimality = optimality;
    }
    score.mse = score.squares / weight;
    if (!fits.front().losses.empty()) score.loss = loss / weight;
    Wide spread = 0;
    for (const BareFit& fit : fits) {
      const Wide deviation = loss_of(fit) / fit.test_weight - loss / weight;
      if (fit.test_weight > 0) spread += fit.test_weight * deviation * deviation;
    }
    score.se = std::sqrt(spread / weight / static_cast<Wide>(fits.size() - 1));
  }
  return scores;
}

void SplitScores::review(const Specification& spec, const std::vector<double>& lambdas,
                         std::span<const HeldOutScore> scores, const std::string& what,
                         const std::string& when) const {
  Accuracy accuracy;
  for (std::size_t k = 0; k < lambdas.size(); ++k) {
    const Wide error =
        scores[k].rounding_error > 0 ? scores[k].rounding_error / scores[k].squares : 0;
    accuracy.add(lambdas[k], scores[k].optimality, static_cast<double>(error));
  }
  accuracy.review(spec, what);
  if (lack_levels)
    note(fmt::format(
        "{}, a level that the other rows lack counts as {}", when,
        spec.objective.unseen == Unseen::baseline ? "their baseline" : "the average of theirs"));
  if (dropped.empty()) return;
  warn(fmt::format("{}, the other rows do not determine these terms, which then get weight 0: {}",
                   when, listed(std::vector(dropped.begin(), dropped.end()), 8)));
}

}  // namespace basisfit
