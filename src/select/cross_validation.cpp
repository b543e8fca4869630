#include "select/cross_validation.h"

#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>

#include <fmt/format.h>
#include "estimate/absent_levels.h"
#include "select/turn.h"
#include "support/memory.h"
#include "support/messages.h"
#include "support/text.h"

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

/// One at a time to each thread, which takes up no other while it waits.
void for_each_fold(std::size_t folds, const std::function<void(std::size_t)>& visit) {
  tbb::parallel_for(
      std::size_t{0}, folds,
      [&](std::size_t k) { tbb::this_task_arena::isolate([&] { visit(k); }); },
      tbb::simple_partitioner());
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
  if (first == 0 && fixed == nullptr && trained_on == TrainedOn::all_others)
    level_folds_ = LevelFolds::of(spec, folds_);
}

void CrossValidation::keep_solvers() {
  const auto width = static_cast<double>(spec_.size() + 1),
             rows = static_cast<double>(totals_.rows);
  const auto folds = static_cast<double>(folds_.size());
  // On wide data the way down the path is the dear part, and is worth some memory that is spare.
  const double spare = std::min(free_memory() / 4, rows < width ? 0x1p29 : 0x1p26);
  if (folds * training_set_bytes(width, rows, 1, 0) <= spare) kept_.resize(folds_.size());
}

// Each half adds the other to the sum. Subtracting a fold from the total can cancel.
void CrossValidation::halve(std::size_t first, std::size_t last, Summary others,
                            const std::vector<char>& is_done, const Visit& visit) const {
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
    if (std::count(is_done.data() + from, is_done.data() + to, 0) == 0) return;
    for (std::size_t k = first; k < last; ++k) {
      if (k < from || (k >= to && trained_on_ == TrainedOn::all_others)) sum.add(*folds_[k]);
    }
    halve(from, to, std::move(sum), is_done, visit);
  };
  tbb::parallel_invoke([&] { visit_half(middle, last, for_larger); },
                       [&] { visit_half(first, middle, for_smaller); });
}

std::optional<SplitScores> CrossValidation::score(const std::vector<double>& lambdas,
                                                  bool with_models) {
  SplitScores scores{std::vector<BareFit>(folds_.size())};
  std::mutex mutex;
  Progress progress("folds", folds_.size());
  std::vector<char> is_done(folds_.size());
  const auto add = [&](std::size_t k, BareFit fit, bool lacks_levels) {
    const std::scoped_lock lock(mutex);
    scores.add(k, std::move(fit));
    scores.lack_levels = scores.lack_levels || lacks_levels;
    progress.advance();
  };
  const bool may_stop = stops_past_turn_ && !with_models && !level_folds_;
  const auto score_fold = [&](std::size_t k, Estimator& estimator) {
    const AbsentLevels absent(spec_, estimator.factor());
    const TestRows test{folds_[k], absent.is_empty() ? nullptr : &absent};
    add(k,
        may_stop ? fit_until_turn(estimator, test, lambdas)
                 : fit_bare(estimator, test, lambdas, with_models),
        !absent.is_empty() || lacks_printed_levels(estimator));
  };
  const auto score_without_factoring = [&](std::size_t k) {
    auto scored = level_folds_ ? level_folds_->score(k, lambdas, with_models) : std::nullopt;
    const bool is_kept = !kept_.empty() && kept_[k];
    if (scored) {
      add(k, std::move(scored->fit), scored->lacks_levels);
    } else if (is_kept) {
      score_fold(k, *kept_[k]);
    }
    is_done[k] = scored || is_kept ? 1 : 0;
  };
  for_each_fold(folds_.size(), score_without_factoring);
  if (level_folds_)
    detail(
        fmt::format("{} fitted level by level", counted(std::ranges::count(is_done, 1), "fold")));

  std::atomic<bool> lost_digits = false;
  const Visit fit_fold = [&](std::size_t k, Summary training) {
    std::optional<Factor> factor =
        lost_digits ? std::nullopt : factorize(training, spec_.has_priors);
    if (!factor) return lost_digits.store(true);
    auto source = std::make_shared<const Summary>(std::move(training));
    if (!serves_as_gram_matrix(spec_, *source)) source.reset();  // The solver may need its room.
    const ScalingRule rule{factor->totals.weight / totals_.weight, fixed_};
    // A huge solver leaves holes in the heap, which the next would not all find again.
    constexpr double kHugeFactor = 1 << 25;
    const bool is_huge = !factor->is_triangular &&
                         static_cast<double>(factor->r.n_rows * factor->r.n_cols) > kHugeFactor;
    auto estimator =
        std::make_unique<Estimator>(spec_, std::move(*factor), rule, std::move(source));
    score_fold(k, *estimator);
    if (!kept_.empty()) kept_[k] = std::move(estimator);
    estimator.reset();
    if (is_huge) release_free_memory(SIZE_MAX);
  };
  const auto fit_from_total = [&](std::size_t k) {
    if (is_done[k] != 0 || total_ == nullptr || !folds_[k]->square().is_empty() ||
        totals_.rows - folds_[k]->totals().rows < total_->width())
      return;
    std::optional<Summary> training = total_->without(*folds_[k]);
    is_done[k] = training ? 1 : 0;
    if (training) fit_fold(k, std::move(*training));
  };
  with_room_for(
      training_set_bytes(static_cast<double>(spec_.size() + 1), static_cast<double>(totals_.rows),
                         static_cast<double>(folds_.size()), static_cast<double>(lambdas.size())),
      [&] {
        for_each_fold(folds_.size(), fit_from_total);
        halve(0, folds_.size(), never_held_, is_done, fit_fold);
      });
  if (lost_digits) return {};
  if (!may_stop || cut_at_turn(scores, lambdas.size())) return scores;
  stops_past_turn_ = false;
  return score(lambdas, with_models);
}

}  // namespace basisfit
