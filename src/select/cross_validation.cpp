#include "select/cross_validation.h"

#include <fmt/format.h>

#include <atomic>
#include <mutex>

#include "estimate/accuracy.h"
#include "estimate/estimator.h"
#include "support/text.h"

namespace basisfit {
namespace {

struct SplitScores {
  struct AtLambda {
    Wide squares;
    float optimality, relative_error;
  };
  std::vector<AtLambda> by_lambda;
  double weight = 0;  ///< Of the test rows.
};

HeldOutScore pooled(const std::vector<SplitScores>& splits, std::size_t lambda) {
  HeldOutScore score;
  double weight = 0;
  for (const SplitScores& split : splits) {
    const auto [squares, optimality, relative_error] = split.by_lambda[lambda];
    weight += split.weight;
    score.squares += squares;
    score.rounding_error += relative_error * squares;
    if (!(optimality <= score.optimality)) score.optimality = optimality;
  }
  score.mse = score.squares / weight;
  Wide spread = 0;
  for (const SplitScores& split : splits) {
    const Wide deviation = split.by_lambda[lambda].squares / split.weight - score.mse;
    spread += split.weight * deviation * deviation;
  }
  score.se = std::sqrt(spread / weight / static_cast<Wide>(splits.size() - 1));
  return score;
}

}  // namespace

std::optional<HeldOutScores> cross_validate(const SummarizedDesign& design,
                                            std::span<const Split> splits,
                                            const std::vector<double>& lambdas,
                                            const Scaling* fixed, bool keeps_fits) {
  double all_weight = 0;
  for (const Summary* fold : KeySet::training().among(design.summaries)) {
    all_weight += fold->totals().weight;
  }
  HeldOutScores result;
  if (keeps_fits) result.fits.resize(splits.size());
  std::mutex dropped_mutex;
  std::atomic<bool> lost_digits = false;
  std::vector<SplitScores> scores(splits.size());
  for_each_training_set(design.summaries, splits, [&](std::size_t k, const Summary& training) {
    std::optional<Factor> factor = lost_digits ? std::nullopt : factorize(training);
    if (!factor) return lost_digits.store(true);
    const auto& [spec, summaries] = splits[k].own != nullptr ? *splits[k].own : design;
    Estimator estimator(spec, std::move(*factor), {training.totals().weight / all_weight, fixed});
    const Summary test = sum_of(summaries, splits[k].test);
    scores[k] = {std::vector<SplitScores::AtLambda>(lambdas.size()), test.totals().weight};
    estimator.solve(lambdas, Depth::predictor, &test, [&](std::size_t i, const Estimate& fit) {
      if (keeps_fits && i == 0) result.fits[k] = fit;
      const Wide error = fit.held_out > 0 ? fit.held_out_error / fit.held_out : 0;
      scores[k].by_lambda[i] = {fit.held_out, static_cast<float>(fit.optimality),
                                static_cast<float>(std::min(error, 1e30L))};
    });
    const std::scoped_lock lock(dropped_mutex);
    for (const double lambda : {std::ranges::min(lambdas), std::ranges::max(lambdas)}) {
      for (const std::size_t term : estimator.dropped(lambda))
        result.dropped.insert(spec.names[term]);
    }
  });
  if (lost_digits) return {};
  for (std::size_t i = 0; i < lambdas.size(); ++i) result.by_lambda.push_back(pooled(scores, i));
  return result;
}

void HeldOutScores::review(const Specification& spec, const std::vector<double>& lambdas,
                           const std::string& what, const std::string& when,
                           Messages& messages) const {
  Accuracy accuracy;
  for (std::size_t k = 0; k < lambdas.size(); ++k) {
    const HeldOutScore& score = by_lambda[k];
    const Wide error = score.rounding_error > 0 ? score.rounding_error / score.squares : 0;
    accuracy.add(lambdas[k], score.optimality, static_cast<double>(error));
  }
  accuracy.review(spec, what, messages);
  if (dropped.empty()) return;
  messages.warn(
      fmt::format("{}, the other rows do not determine these terms, which then get weight 0: {}",
                  when, listed(std::vector(dropped.begin(), dropped.end()), 8)));
}

}  // namespace basisfit
