#include "fit/search.h"

#include <fmt/format.h>

#include "estimate/warnings.h"
#include "fit/losses/loss_fit.h"
#include "fit/losses/summary_step.h"
#include "fit/record.h"
#include "select/criteria.h"
#include "select/grid.h"
#include "select/leave_one_out.h"
#include "summary/shards/shard.h"
#include "support/text.h"

namespace basisfit {
namespace {

constexpr int kMostExtraDecades = 4;

class ModelSearch {
 public:
  ModelSearch(SummarizedData data, const FitRequest& request)
      : data_(std::move(data)),
        request_(request),
        criterion_(request.search.criterion),
        fits_(data_.candidates.size()),
        messages_(fits_.size()) {}

  FitResults run() {
    check_folds();
    score_all();
    if (request_.is_bare) {
      results_.bare = fits_.front()->bare();
      note_use_of_terms(fits_.front()->estimator());
      messages_.front().tell();
      return std::move(results_);
    }
    const Choice choice = criterion_ ? choose_and_extend() : Choice();
    if (request_.search.cross_validate) {
      for (const Criterion criterion : {Criterion::cv, Criterion::cv1se}) {
        results_.paths.choices[criterion] = choose(paths(), criterion);
      }
    }
    if (criterion_) announce(choice);
    if (criterion_ || request_.search.cross_validate) {
      const Choice best = criterion_ ? choice : results_.paths.choices[Criterion::cv];
      warn_of_end(paths()[best.basis], best.point);
    }
    if (request_.wants_fit) {
      messages_[choice.basis].capture([&] {
        results_.fit = std::make_shared<Fit>(
            fits_[choice.basis]->fit(paths()[choice.basis].points[choice.point]));
      });
      results_.fit->basis = choice.basis;
      results_.fit->model.record =
          record_of(*results_.fit, request_,
                    data_.view != nullptr ? &data_.view->requests[choice.basis] : nullptr);
    }
    note_use_of_terms(fits_.front()->estimator());
    for (std::size_t k = 0; k < fits_.size(); ++k) {
      messages_[k].tell(name_of_basis(k));
      results_.factorizations.push_back(data_.candidates[k].factorization());
    }
    return std::move(results_);
  }

 private:
  std::vector<RegularizationPath>& paths() { return results_.paths.by_basis; }

  void note_use_of_terms(Estimator& estimator) {
    results_.rows = estimator.factor().totals.rows;
    if (!estimator.spec().has_priors) return;
    for (const auto& [part, df] : parts_at_count(estimator)) {
      const std::vector<std::size_t>& inputs = estimator.spec().basis.specs()[part.spec].inputs;
      results_.at_count.insert(inputs.begin(), inputs.end());
    }
  }

  /// Its option and value, or nothing if there is one basis.
  [[nodiscard]] std::string name_of_basis(std::size_t k) const {
    if (fits_.size() == 1) return "";
    return fmt::format("{} {}", Option{request_.sweep.key}, request_.sweep.values[k]);
  }

  /// Returns false if the basis's cross products do not keep enough digits.
  bool score(std::size_t k) {
    fits_[k] = request_.takes_rounds() ? std::make_unique<LossFit>(data_, k, request_)
                                       : std::make_unique<BasisFit>(data_, k, request_);
    std::optional<RegularizationPath> path;
    (messages_[k] = {}).capture([&] { path = fits_[k]->path(); });
    if (!path) fits_[k].reset();
    if (path) paths()[k] = std::move(*path);
    return path.has_value();
  }

  void score_all() {
    paths().resize(fits_.size());
    std::vector<std::size_t> failed;

    for (std::size_t k = 0; k < fits_.size(); ++k) {
      if (score(k)) continue;
      failed.push_back(k);

      data_.candidates[k] = {};
    }
    // Summary files hold QR factors, so only rows can fail.
    if (!failed.empty()) {
      detail("cross products would keep too few digits of these data; starting again with QR");
      View rest = *data_.view;
      rest.rows.keep_rows();  // Such data are likely to need refinement too.
      rest.bases.clear();
      for (const std::size_t k : failed) rest.bases.push_back(data_.view->bases[k]);
      SummarizedData again = summarize_data(rest, true);
      for (std::size_t i = 0; i < failed.size(); ++i) {
        data_.candidates[failed[i]] = std::move(again.candidates[i]);
        score(failed[i]);
      }
    }
    std::vector<std::vector<PathPoint>*> points;
    for (RegularizationPath& path : paths()) points.push_back(&path.points);
    add_leave_one_out(0, points);
  }

  /// `points` belong to the bases from `first` on, which share one pass over the rows.
  void add_leave_one_out(std::size_t first, const std::vector<std::vector<PathPoint>*>& points) {
    if (criterion_ != Criterion::loo) return;
    std::vector<LooRequest> requests;
    for (std::size_t k = 0; k < points.size(); ++k) {
      requests.push_back(
          {fits_[first + k]->estimator(), lambdas_of(*points[k]), messages_[first + k]});
    }
    const std::vector<std::vector<Wide>> errors = leave_one_out(data_.view->rows, requests);
    for (std::size_t k = 0; k < points.size(); ++k) {
      for (std::size_t i = 0; i < errors[k].size(); ++i)
        (*points[k])[i].statistics.loo_mse = errors[k][i];
    }
  }

  /// Carries a default grid further down for as long as its last λ is the best.
  Choice choose_and_extend() {
    const Criterion best_by = criterion_ == Criterion::cv1se ? Criterion::cv : *criterion_;
    const bool extensible = request_.may_extend_grid();
    const int stride = request_.objective.penalty->has_cheap_lambdas() ? kMostExtraDecades : 1;
    std::vector<int> decades(fits_.size());
    for (Choice best = choose(paths(), best_by); extensible; best = choose(paths(), best_by)) {
      std::vector<PathPoint>& points = paths()[best.basis].points;
      if (best.point == 0 || best.point + 1 < points.size()) break;
      if (decades[best.basis] == kMostExtraDecades) break;
      decades[best.basis] += stride;
      std::vector<PathPoint> more;
      messages_[best.basis].capture([&] {
        more = fits_[best.basis]->points_at(continued(lambdas_of(points), stride)).value();
      });
      add_leave_one_out(best.basis, {&more});
      points.insert(points.end(), more.begin(), more.end());
    }
    return results_.paths.choices[*criterion_] = choose(paths(), *criterion_);
  }

  void announce(Choice choice) {
    const std::vector<PathPoint>& points = paths()[choice.basis].points;
    const Statistics& statistics = points[choice.point].statistics;
    std::string chosen = fits_.size() > 1 ? " " + name_of_basis(choice.basis) : "";
    if (points.size() > 1) chosen += fmt::format(" {} {}", option::kLambda, statistics.lambda);
    if (chosen.empty()) return;
    const bool by_folds = criterion_ == Criterion::cv || criterion_ == Criterion::cv1se;
    note(fmt::format(
        "{}{} chose{} ({} {:.6g})", name_of(*criterion_),
        by_folds ? " over " + counted(folds(), data_.series ? "backtest fold" : "fold") : "",
        chosen, score_name(statistics, *criterion_), score_of(statistics, *criterion_)));
  }

  [[nodiscard]] std::size_t folds() const {
    return data_.series ? data_.series->windows.size() : data_.candidates.front().folds.size();
  }

  void check_folds() {
    if (!request_.folds || *request_.folds == folds()) return;
    const std::string text = fmt::format("{} {}: the rows fill {}", option::kCv, *request_.folds,
                                         counted(folds(), "fold"));
    if (data_.view != nullptr && data_.view->rows.rules().fold_column) {
      throw UsageError(text, fmt::format("{} sets the folds, so leave {} out", option::kFoldColumn,
                                         option::kCv));
    }
    warn(text);
  }

  SummarizedData data_;
  const FitRequest& request_;
  std::optional<Criterion> criterion_;
  // Per basis.
  std::vector<std::unique_ptr<BasisFit>> fits_;
  std::vector<Messages> messages_;

  FitResults results_;
};

}  // namespace

FitResults search(const View& view, const FitRequest& request) {
  require_compatible(view.bases.front(), request);
  SummarizedData data = summarize_data(view, false);
  if (view.rows.rules().time_column && !request.is_bare) {
    const std::size_t folds =
        request.search.cross_validate ? request.folds.value_or(kDefaultFolds) : 0;
    data.series = plan_backtest(view.rows, folds, request.inference.horizon, !request.folds);
  }
  if (request.loss->family == nullptr || data.has_inner_targets)
    return ModelSearch(std::move(data), request).run();
  // A yes or a no cannot vary by more or less than its probability says.
  FitRequest of_events = request;
  of_events.objective.has_unit_dispersion = true;
  return ModelSearch(std::move(data), of_events).run();
}

FitResults search(Shard shard, const std::string& file, const FitRequest& request) {
  if (shard.schema.loss->family != nullptr) return take_step(std::move(shard), file, request);
  SummarizedData data = summarize_data(std::move(shard), file, request);
  require_compatible(data.candidates.front().basis, request);
  return ModelSearch(std::move(data), request).run();
}

}  // namespace basisfit
