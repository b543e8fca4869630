#include "fit/validation.h"

#include <array>
#include <deque>
#include <mutex>
#include <utility>

#include "dataset/fills.h"
#include "fit/data/views.h"
#include "fit/fit.h"
#include "fit/losses/minimize_loss.h"
#include "fit/side_by_side.h"
#include "select/knot_check.h"
#include "summary/summarize.h"

namespace basisfit {

Validation::Validation(const SummarizedData& data, std::size_t basis, const Estimator& whole,
                       const FitRequest& request)
    : whole_(data.view),
      folds_(&data.candidates[basis].folds),
      request_(request.bare({}, false)),
      keeps_models_(request.search.lambdas.size() <= 1 && !request.may_extend_grid() &&
                    (request.inference.is_conformal() || request.inference.wants_scores)) {
  const Specification& spec = whole.spec();
  if (!data.series && folds_->size() < 2) {
    throw Error("cross-validation needs at least two folds, and all rows are in one",
                fmt::format("check {} or {}, or give a single {}", option::kCv, option::kFoldColumn,
                            option::kLambda));
  }
  for (auto fold = folds_->begin(); !data.series && fold != folds_->end(); ++fold)
    numbers_.push_back(fold->first + 1);
  for (std::size_t k = 0; data.series && k < data.series->windows.size(); ++k)
    numbers_.push_back(data.series->windows[k].number);

  // A backtest must not learn its basis from the future, nor a fold from the targets that it tests.
  splits_share_basis_ = whole_ == nullptr || (!data.series && !whole_->offered);
  if (splits_share_basis_ && !request.takes_rounds() && !request.has_instruments) {
    shortcut_.emplace(spec, *folds_);
    shortcut_->subtract_from(whole.source());
    // With fewer, the checks cost more than they save.
    constexpr std::size_t kFewestTermsToStop = 2000;
    if (request.may_extend_grid() && !request.wants_paths && spec.size() > kFewestTermsToStop &&
        (request.search.criterion == Criterion::cv ||
         request.search.criterion == Criterion::cv1se) &&
        spec.objective.penalty->selects_terms() && !spec.objective.is_relaxed)
      shortcut_->stop_past_turn();
  } else if (data.series && windows_share_basis(whole_->only(basis), data.series->windows.back())) {
    RowRules rules = whole_->rows.rules();
    for (const Window& window : data.series->windows) rules.origins.push_back(window.origin);
    std::ranges::reverse(rules.origins);
    by_window_ = whole_->rows.with(std::move(rules));
    windows_ =
        std::move(summarize(*by_window_, {spec.basis}, {data.candidates[basis].factorization()})
                      .by_basis.front());
    windows_.erase(kTestKey);
    shortcut_.emplace(spec, *(folds_ = &windows_), 1, nullptr,
                      CrossValidation::TrainedOn::earlier_ones);
  }
  if (shortcut_) {
    if (request.may_extend_grid()) shortcut_->keep_solvers();
    return;
  }
  request_.objective.is_of_split = true;
  request_.whole_weight = 0;
  std::vector<RowRules> rules;
  for (const auto& [key, fold] : *folds_) {
    *request_.whole_weight += fold.totals().weight;
    if (!data.series) rules.emplace_back(whole_->rows.rules()).held_fold = key;
  }
  for (std::size_t k = 0; data.series && k < data.series->windows.size(); ++k)
    rules.emplace_back(whole_->rows.rules()).window = data.series->windows[k];
  const View one = whole_->only(basis);
  one.offered.value_or(one.rows).keep_rows();
  splits_.resize(rules.size());
  for_each_split([&](std::size_t k) {
    splits_[k] = (splits_share_basis_ ? fold_of : split_of)(one, rules[k]);
  });
}

bool Validation::windows_share_basis(const View& one, const Window& earliest) const {
  const Basis& basis = one.bases.front();
  const Schema& schema = one.rows.schema();
  // Each of these is found anew from a window's targets, or from the means of its inputs.
  if (one.offered || is_recursive(schema) || request_.has_instruments ||
      request_.loss->reweighs() || request_.objective.prior ||
      has_open_counts(one.requests.front()) || !basis.zscores().mean.empty() ||
      !refillable_inputs(schema).empty())
    return false;
  RowRules rules = one.rows.rules();
  rules.window = earliest;
  bool is_same = false;
  Attempt().run([&] {
    const View first = split_of(one, rules);
    const Schema& own = first.rows.schema();
    is_same = first.bases.front().as_named(own).all_specs() == basis.as_named(schema).all_specs() &&
              std::ranges::equal(own.inputs, schema.inputs, [](const Input& a, const Input& b) {
                return a.levels == b.levels && a.fill == b.fill;
              });
  });
  return is_same;
}

void Validation::for_each_split(const std::function<void(std::size_t)>& visit) const {
  std::vector<Attempt> attempts(splits_.size());
  side_by_side(splits_.size(), "folds", whole_->bases.front(),
               [&](std::size_t k) { attempts[k].run([&] { visit(k); }); });
  for (const Attempt& attempt : attempts) {
    attempt.messages.tell();
    if (attempt.fault) std::rethrow_exception(attempt.fault);
  }
}

std::optional<SplitScores> Validation::score(const std::vector<double>& lambdas, bool with_models) {
  const Phase phase("cross-validate");
  if (shortcut_) return shortcut_->score(lambdas, with_models);
  if (kept_) return kept_;
  const FitRequest request = request_.bare(lambdas, with_models || keeps_models_);
  SplitScores scores{std::vector<BareFit>(splits_.size())};
  std::mutex mutex;
  for_each_split([&](std::size_t k) {
    FitResults results = (splits_share_basis_ ? minimize_loss : fit)(*splits_[k], request);
    results.messages.tell();
    const std::scoped_lock lock(mutex);
    scores.add(k, std::move(results.bare));
  });
  if (keeps_models_) kept_ = scores;
  return scores;
}

void Validation::predict(double lambda, const HeldOutVisit& visit) {
  if (!predicting_ || predicting_->first != lambda)
    predicting_.emplace(lambda, score({lambda}, true).value());
  const SplitScores& scores = predicting_->second;
  std::deque<Predictor> predictors;
  for (const BareFit& fit : scores.fits) predictors.emplace_back(*fit.model, std::nullopt);
  for (std::size_t k = 0; k < splits_.size(); ++k)
    predict_held_out(splits_[k]->rows, Role::test, std::array{&std::as_const(predictors[k])},
                     [&](HeldOutRow held) {
                       held.fold = numbers_[k];
                       visit(held);
                     });
  if (!shortcut_) return;
  std::vector<const Predictor*> by_fold(folds_->rbegin()->first + 1);
  auto next = predictors.begin();
  for (const auto& entry : *folds_) {
    if (!by_window_ || entry.first > 0) by_fold[entry.first] = &*next++;
  }
  predict_held_out(by_window_.value_or(whole_->rows), Role::training, by_fold,
                   [&](HeldOutRow held) {
                     held.fold = by_window_ ? numbers_[numbers_.size() - held.fold] : held.fold + 1;
                     visit(held);
                   });
}

}  // namespace basisfit
