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

/// One call of `score`. Each fold is fitted in the first of these ways that serves it, on any
/// thread.
class CrossValidation::Scoring {
 public:
  Scoring(CrossValidation& validation, const std::vector<double>& lambdas, bool with_models)
      : scores{std::vector<BareFit>(validation.folds_.size())},
        is_done(validation.folds_.size()),
        may_stop(validation.stops_past_turn_ && !with_models && !validation.level_folds_),
        all_(validation),
        lambdas_(lambdas),
        with_models_(with_models),
        progress_("folds", validation.folds_.size()) {}

  void fit_without_factoring(std::size_t k) {
    auto scored =
        all_.level_folds_ ? all_.level_folds_->score(k, lambdas_, with_models_) : std::nullopt;
    const bool is_kept = !all_.kept_.empty() && all_.kept_[k];
    if (scored) {
      add(k, std::move(scored->fit), scored->lacks_levels);
    } else if (is_kept) {
      score_fold(k, *all_.kept_[k]);
    }
    is_done[k] = scored || is_kept ? 1 : 0;
  }

  void fit_from_total(std::size_t k) {
    const Summary& fold = *all_.folds_[k];
    if (is_done[k] != 0 || all_.total_ == nullptr || !fold.square().is_empty() ||
        all_.totals_.rows - fold.totals().rows < all_.total_->width())
      return;
    std::optional<Summary> training = all_.total_->without(fold);
    is_done[k] = training ? 1 : 0;
    if (training) fit_from(k, std::move(*training));
  }

  void fit_from(std::size_t k, Summary training) {
    const Specification& spec = all_.spec_;
    std::optional<Factor> factor =
        lost_digits ? std::nullopt : factorize(training, spec.has_priors);
    if (!factor) return lost_digits.store(true);
    auto source = std::make_shared<const Summary>(std::move(training));
    if (!serves_as_gram_matrix(spec, *source)) source.reset();  // The solver may need its room.
    const ScalingRule rule{factor->totals.weight / all_.totals_.weight, all_.fixed_};
    // A huge solver leaves holes in the heap, which the next would not all find again.
    constexpr double kHugeFactor = 1 << 25;
    const bool is_huge = !factor->is_triangular &&
                         static_cast<double>(factor->r.n_rows * factor->r.n_cols) > kHugeFactor;
    auto estimator = std::make_unique<Estimator>(spec, std::move(*factor), rule, std::move(source));
    score_fold(k, *estimator);
    if (!all_.kept_.empty()) all_.kept_[k] = std::move(estimator);
    estimator.reset();
    if (is_huge) release_free_memory(SIZE_MAX);
  }

  SplitScores scores;
  std::vector<char> is_done;
  const bool may_stop;
  std::atomic<bool> lost_digits = false;

 private:
  void score_fold(std::size_t k, Estimator& estimator) {
    const AbsentLevels absent(all_.spec_, estimator.factor());
    const TestRows test{all_.folds_[k], absent.is_empty() ? nullptr : &absent};
    add(k,
        may_stop ? fit_until_turn(estimator, test, lambdas_)
                 : fit_bare(estimator, test, lambdas_, with_models_),
        !absent.is_empty() || lacks_printed_levels(estimator));
  }

  void add(std::size_t k, BareFit fit, bool lacks_levels) {
    const std::scoped_lock lock(mutex_);
    scores.add(k, std::move(fit));
    scores.lack_levels = scores.lack_levels || lacks_levels;
    progress_.advance();
  }

  CrossValidation& all_;
  const std::vector<double>& lambdas_;
  bool with_models_;
  std::mutex mutex_;
  Progress progress_;
};

std::optional<SplitScores> CrossValidation::score(const std::vector<double>& lambdas,
                                                  bool with_models) {
  Scoring scoring(*this, lambdas, with_models);
  for_each_fold(folds_.size(), [&](std::size_t k) { scoring.fit_without_factoring(k); });
  if (level_folds_)
    detail(fmt::format("{} fitted level by level",
                       counted(std::ranges::count(scoring.is_done, 1), "fold")));
  with_room_for(
      training_set_bytes(static_cast<double>(spec_.size() + 1), static_cast<double>(totals_.rows),
                         static_cast<double>(folds_.size()), static_cast<double>(lambdas.size())),
      [&] {
        for_each_fold(folds_.size(), [&](std::size_t k) { scoring.fit_from_total(k); });
        halve(0, folds_.size(), never_held_, scoring.is_done,
              std::bind_front(&Scoring::fit_from, &scoring));
      });
  if (scoring.lost_digits) return {};
  if (!scoring.may_stop || cut_at_turn(scoring.scores, lambdas.size()))
    return std::move(scoring.scores);
  stops_past_turn_ = false;
  return score(lambdas, with_models);
}

}  // namespace basisfit
