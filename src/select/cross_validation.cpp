#include "select/cross_validation.h"

#include <fmt/format.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <mutex>

#include "estimate/accuracy.h"
#include "inference/covariance.h"
#include "support/machine.h"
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

double bytes_for_kept_solvers(double width, double rows, double splits) {
  constexpr double kMostBytes = 64 << 20;
  const double bytes = splits * training_set_bytes(width, rows, 1, 0);
  return bytes <= kMostBytes ? bytes : 0;
}

CrossValidation::CrossValidation(SummarizedDesign design, std::vector<Split> splits,
                                 const Scaling* fixed)
    : design_(design), splits_(std::move(splits)), fixed_(fixed) {}

void CrossValidation::keep_solvers() {
  const auto width = static_cast<double>(design_.spec.size() + 1);
  const auto splits = static_cast<double>(splits_.size());
  double rows = 0;
  for (const auto& [key, summary] : design_.summaries)
    rows += static_cast<double>(summary.totals().rows);
  // On wide data the way down the path is the dear part, and is worth some memory that is spare.
  const double spare = std::min(memory_limit() / 8, 0x1p29);
  const bool has_room = rows < width && splits * training_set_bytes(width, rows, 1, 0) <= spare;
  if (has_room || bytes_for_kept_solvers(width, width, splits) > 0) kept_.resize(splits_.size());
}

std::optional<HeldOutScores> CrossValidation::score(const std::vector<double>& lambdas,
                                                    bool with_fits) {
  HeldOutScores result;
  if (with_fits) result.fits.resize(splits_.size());
  std::mutex dropped_mutex;
  std::vector<SplitScores> scores(splits_.size());
  // A split that learns its own basis learns the scale of a prior too.
  const auto learns_prior = [&](std::size_t k) {
    return splits_[k].own != nullptr && design_.spec.objective.has_gaussian_prior();
  };
  const auto score_split = [&](std::size_t k, Estimator& estimator) {
    const Summary test =
        sum_of((splits_[k].own != nullptr ? *splits_[k].own : design_).summaries, splits_[k].test);
    scores[k] = {std::vector<SplitScores::AtLambda>(lambdas.size()), test.totals().weight};
    std::vector<double> own = lambdas;
    if (learns_prior(k)) own = {lambda_of(estimate_prior(estimator.penalized(), estimator.spec()))};
    estimator.solve(own, Depth::predictor, &test, [&](std::size_t i, const Estimate& fit) {
      if (with_fits && i == 0) {
        result.fits[k] = fit;
        if (const auto* levels = estimator.level_effects())
          result.fits[k].level_effects = levels->of(fit.working);
      }
      const Wide error = fit.held_out > 0 ? fit.held_out_error / fit.held_out : 0;
      scores[k].by_lambda[i] = {fit.held_out, static_cast<float>(fit.optimality),
                                static_cast<float>(std::min(error, 1e30L))};
    });
    const std::scoped_lock lock(dropped_mutex);
    for (const double lambda : {std::ranges::min(lambdas), std::ranges::max(lambdas)}) {
      for (const std::size_t term : estimator.dropped(lambda))
        result.dropped.insert(estimator.spec().names[term]);
    }
  };

  double all_weight = 0;
  for (const Summary* fold : KeySet::training().among(design_.summaries))
    all_weight += fold->totals().weight;
  std::atomic<bool> lost_digits = false;
  const auto fit_split = [&](std::size_t k, Summary training) {
    const Specification& spec = (splits_[k].own != nullptr ? *splits_[k].own : design_).spec;
    std::optional<Factor> factor =
        lost_digits ? std::nullopt : factorize(training, spec.has_priors);
    if (!factor) return lost_digits.store(true);
    training = training.blank();  // The solver may need its room.
    const double share = learns_prior(k) ? 1 : factor->totals.weight / all_weight;
    // A huge solver leaves holes in the heap, which the next would not all find again.
    constexpr double kHugeFactor = 1 << 25;
    const bool is_huge = !factor->is_triangular &&
                         static_cast<double>(factor->r.n_rows * factor->r.n_cols) > kHugeFactor;
    auto estimator =
        std::make_unique<Estimator>(spec, std::move(*factor), ScalingRule{share, fixed_});
    score_split(k, *estimator);
    if (!kept_.empty()) kept_[k] = std::move(estimator);
    estimator.reset();
    if (is_huge) release_free_memory(SIZE_MAX);
  };
  if (!kept_.empty() && std::count(kept_.begin(), kept_.end(), nullptr) == 0) {
    tbb::parallel_for(std::size_t{0}, kept_.size(), [&](std::size_t k) {
      tbb::this_task_arena::isolate([&] { score_split(k, *kept_[k]); });
    });
  } else {
    for_each_training_set(design_.summaries, splits_, fit_split);
  }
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
