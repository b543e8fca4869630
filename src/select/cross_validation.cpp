#include "select/cross_validation.h"

#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>

#include "estimate/absent_levels.h"
#include "support/memory.h"
#include "support/messages.h"

namespace basisfit {
namespace {

/// The memory that one training set may take while it is fitted at this many λ.
double training_set_bytes(double width, double rows, double folds, double lambdas) {
  constexpr double kCopiesToSolve = 6, kCopiesOfWeights = 5;
  // One for each halving but the first, which starts from nothing.
  const double partial_sums = rows > width ? std::max(std::floor(std::log2(folds)) - 1, 0.0) : 0;
  lambdas = std::min<double>(lambdas, lambdas_at_once(static_cast<std::size_t>(width)));
  return ((kCopiesToSolve + partial_sums) * std::min(rows, width) + kCopiesOfWeights * lambdas) *
         width * sizeof(double);
}

bool lacks_printed_levels(const Estimator& estimator) {
  const auto& demeaned = estimator.spec().basis.demeaned();
  if (!demeaned || demeaned->spec.is_absorbed() || demeaned->spec.is_shrunk()) return false;
  const std::vector<double>& weights =
      estimator.spec().schema.inputs[demeaned->input()].level_weights;
  return estimator.factor().level_rank() + std::ranges::count(weights, 0) < weights.size();
}

}  // namespace

CrossValidation::CrossValidation(const Specification& spec, const Summaries& summaries, Key first,
                                 const Scaling* fixed, TrainedOn trained_on)
    : spec_(spec),
      fixed_(fixed),
      trained_on_(trained_on),
      never_held_(summaries.begin()->second.blank()) {
  for (const auto& [key, summary] : summaries) {
    if (key == kTestKey) continue;
    totals_ += summary.totals();
    key < first ? never_held_.add(summary) : folds_.push_back(&summary);
  }
}

void CrossValidation::keep_solvers() {
  const auto width = static_cast<double>(spec_.size() + 1),
             rows = static_cast<double>(totals_.rows);
  const auto folds = static_cast<double>(folds_.size());
  // On wide data the way down the path is the dear part, and is worth some memory that is spare.
  const double spare = std::min(free_memory() / 4, rows < width ? 0x1p29 : 0x1p26);
  if (folds * training_set_bytes(width, rows, 1, 0) <= spare) kept_.resize(folds_.size());
}

// Each half adds the other to the sum. Subtracting a fold from the total would cancel.
void CrossValidation::halve(std::size_t first, std::size_t last, Summary others,
                            const Visit& visit) const {
  if (last - first == 1) {
    others.finish();
    return tbb::this_task_arena::isolate([&] { visit(first, std::move(others)); });
  }
  const std::size_t middle = first + (last - first) / 2;
  // The sum lives until both halves have copied it. The last task, the smaller, starts first.
  auto for_smaller = std::make_shared<const Summary>(std::move(others));
  auto for_larger = for_smaller;
  const auto visit_half = [&](std::size_t from, std::size_t to, auto& shared) {
    Summary sum = *std::exchange(shared, nullptr);
    for (std::size_t k = first; k < last; ++k) {
      if (k < from || (k >= to && trained_on_ == TrainedOn::all_others)) sum.add(*folds_[k]);
    }
    halve(from, to, std::move(sum), visit);
  };
  tbb::parallel_invoke([&] { visit_half(middle, last, for_larger); },
                       [&] { visit_half(first, middle, for_smaller); });
}

std::optional<SplitScores> CrossValidation::score(const std::vector<double>& lambdas,
                                                  bool with_models) {
  SplitScores scores{std::vector<BareFit>(folds_.size())};
  std::mutex mutex;
  Progress progress("folds", folds_.size());
  const auto score_fold = [&](std::size_t k, Estimator& estimator) {
    const AbsentLevels absent(spec_, estimator.factor());
    BareFit fit = fit_bare(estimator, {folds_[k], absent.is_empty() ? nullptr : &absent}, lambdas,
                           with_models);
    const std::scoped_lock lock(mutex);
    scores.add(k, std::move(fit));
    scores.lack_levels =
        scores.lack_levels || !absent.is_empty() || lacks_printed_levels(estimator);
    progress.advance();
  };
  if (!kept_.empty() && std::count(kept_.begin(), kept_.end(), nullptr) == 0) {
    tbb::parallel_for(std::size_t{0}, kept_.size(), [&](std::size_t k) {
      tbb::this_task_arena::isolate([&] { score_fold(k, *kept_[k]); });
    });
    return scores;
  }

  std::atomic<bool> lost_digits = false;
  const Visit fit_fold = [&](std::size_t k, Summary training) {
    std::optional<Factor> factor =
        lost_digits ? std::nullopt : factorize(training, spec_.has_priors);
    if (!factor) return lost_digits.store(true);
    training = training.blank();  // The solver may need its room.
    const ScalingRule rule{factor->totals.weight / totals_.weight, fixed_};
    // A huge solver leaves holes in the heap, which the next would not all find again.
    constexpr double kHugeFactor = 1 << 25;
    const bool is_huge = !factor->is_triangular &&
                         static_cast<double>(factor->r.n_rows * factor->r.n_cols) > kHugeFactor;
    auto estimator = std::make_unique<Estimator>(spec_, std::move(*factor), rule);
    score_fold(k, *estimator);
    if (!kept_.empty()) kept_[k] = std::move(estimator);
    estimator.reset();
    if (is_huge) release_free_memory(SIZE_MAX);
  };
  with_room_for(
      training_set_bytes(static_cast<double>(spec_.size() + 1), static_cast<double>(totals_.rows),
                         static_cast<double>(folds_.size()), static_cast<double>(lambdas.size())),
      [&] { halve(0, folds_.size(), never_held_, fit_fold); });
  if (lost_digits) return {};
  return scores;
}

}  // namespace basisfit
