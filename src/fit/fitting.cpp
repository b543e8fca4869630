#include "fit/fitting.h"

#include <fmt/format.h>

#include <deque>

#include "estimate/warnings.h"
#include "fit/basis_fit.h"
#include "select/criteria.h"
#include "select/cross_validation.h"
#include "select/grid.h"
#include "select/leave_one_out.h"
#include "support/messages.h"
#include "support/text.h"

namespace basisfit {
namespace {

constexpr int kMostExtraDecades = 4;

std::vector<PathPoint> steps_at(const std::vector<double>& lambdas) {
  std::vector<PathPoint> points(lambdas.size());
  for (std::size_t k = 0; k < points.size(); ++k) points[k].statistics.lambda = lambdas[k];
  return points;
}

/// Scores every basis at every λ, chooses, and fits the choice.
class ModelSearch {
 public:
  ModelSearch(const SummarizedData& study, const FitRequest& request)
      : study_(study), request_(request), criterion_(request.search.criterion) {
    const Phase phase("factorize");
    for (const SummarizedBasis& candidate : study.candidates) {
      BasisFit& trial = trials_.emplace_back(study, candidate, request.objective);
      require_rows_for_criterion(trial);
      by_basis().push_back({trial.design().names, {}, steps_at(trial.lambdas(request.search))});
    }
  }

  FitResults run() {
    check_folds();
    score(0, by_basis());
    Choice choice;
    if (criterion_) {
      choice = choose_and_extend();
      announce(choice);
    }
    if (request_.search.cross_validate) {
      for (const Criterion criterion : {Criterion::cv, Criterion::cv1se}) {
        outcome_.paths.choices[criterion] = choose(by_basis(), criterion);
      }
    }
    if (request_.search.cross_validate && !criterion_) {
      const Choice best = outcome_.paths.choices[Criterion::cv];
      warn_of_end(by_basis()[best.basis], best.point);
    }
    if (request_.wants_fit) {
      outcome_.fit = trials_[choice.basis].fit(by_basis()[choice.basis].points[choice.point]);
      outcome_.fit->basis = choice.basis;
    }
    return std::move(outcome_);
  }

 private:
  std::vector<RegularizationPath>& by_basis() { return outcome_.paths.by_basis; }

  [[nodiscard]] bool uses_likelihood() const {
    return criterion_ == Criterion::aic || criterion_ == Criterion::bic;
  }

  void require_rows_for_criterion(BasisFit& trial) const {
    const std::uint64_t rows = trial.estimator().factor().totals.rows;
    const std::size_t terms = trial.design().basis.size();
    if (!uses_likelihood() || rows > terms) return;
    throw Error(fmt::format("--select {} needs more rows than terms, and there are {} and {}",
                            name_of(*criterion_), counted(rows, "row"), counted(terms, "term")),
                "use --select cv");
  }

  /// `some` are by_basis of the trials from `first` on.
  void score(std::size_t first, std::span<RegularizationPath> some) {
    std::vector<LooRequest> loo;
    for (std::size_t k = 0; k < some.size(); ++k) {
      BasisFit& trial = trials_[first + k];
      if (request_.search.cross_validate) add_validation(trial, some[k].points);
      if (request_.wants_paths || uses_likelihood()) trial.complete(some[k], request_.wants_paths);
      if (criterion_ == Criterion::loo)
        loo.push_back({trial.estimator(), lambdas_of(some[k].points)});
    }
    if (loo.empty()) return;
    const std::vector<std::vector<Wide>> errors = leave_one_out(*study_.rows, loo);
    for (std::size_t k = 0; k < some.size(); ++k) {
      for (std::size_t i = 0; i < errors[k].size(); ++i) {
        some[k].points[i].statistics.loo_mse = errors[k][i];
      }
    }
  }

  static void add_validation(const BasisFit& trial, std::vector<PathPoint>& points) {
    const std::vector<double> lambdas = lambdas_of(points);
    const std::vector<Validation> results = cross_validate(trial.design(), trial.folds(), lambdas);
    std::vector<double> optimality;
    for (std::size_t k = 0; k < points.size(); ++k) {
      points[k].statistics.cv_mse = results[k].mse;
      points[k].statistics.cv_se = results[k].se;
      optimality.push_back(results[k].optimality);
    }
    review_optimality(lambdas, optimality, ", in a fold");
    std::vector<double> rounding;
    std::set<std::size_t> dropped;
    for (const Validation& result : results) {
      rounding.push_back(result.rounding_error);
      dropped.insert(result.dropped.begin(), result.dropped.end());
    }
    review_rounding(trial.design(), "cv_mse", lambdas, rounding);
    review_dropped(trial.design(), dropped, "when a fold is held out");
  }

  Choice choose_and_extend() {
    const Criterion best_by = criterion_ == Criterion::cv1se ? Criterion::cv : *criterion_;
    const bool extensible = request_.wants_fit && request_.search.lambdas.empty();
    const int stride = request_.objective.penalty->has_cheap_lambdas() ? kMostExtraDecades : 1;
    std::vector<int> decades(by_basis().size());
    for (Choice best = choose(by_basis(), best_by); extensible;
         best = choose(by_basis(), best_by)) {
      std::vector<PathPoint>& points = by_basis()[best.basis].points;
      if (best.point == 0 || best.point + 1 < points.size()) break;
      if (decades[best.basis] == kMostExtraDecades) break;
      decades[best.basis] += stride;
      RegularizationPath more{{}, {}, steps_at(continued(lambdas_of(points), stride))};
      score(best.basis, {&more, 1});
      points.insert(points.end(), more.points.begin(), more.points.end());
    }
    return outcome_.paths.choices[*criterion_] = choose(by_basis(), *criterion_);
  }

  void announce(Choice choice) {
    const RegularizationPath& path = by_basis()[choice.basis];
    if (by_basis().size() == 1 && path.points.size() == 1) return;
    const Statistics& statistics = path.points[choice.point].statistics;
    std::string chosen;
    if (by_basis().size() > 1) {
      chosen = fmt::format(" --{} {}", request_.sweep.key, request_.sweep.values[choice.basis]);
    }
    if (path.points.size() > 1) chosen += fmt::format(" --lambda {}", statistics.lambda);
    const bool by_folds = criterion_ == Criterion::cv || criterion_ == Criterion::cv1se;
    note(fmt::format("{}{} chose{} ({} {:.6g})", name_of(*criterion_),
                     by_folds ? " over " + counted(folds(), "fold") : "", chosen,
                     score_name(*criterion_), score_of(statistics, *criterion_)));
    warn_of_end(path, choice.point);
  }

  [[nodiscard]] std::size_t folds() const { return study_.candidates.front().folds.size(); }

  void check_folds() const {
    if (!request_.folds || *request_.folds == folds()) return;
    const std::string text =
        fmt::format("--cv {}: the rows fill {}", *request_.folds, counted(folds(), "fold"));
    if (study_.rows != nullptr && study_.rows->rules().fold_column) {
      throw UsageError(text, "--fold-column sets the folds, so leave --cv out");
    }
    warn(text);
  }

  const SummarizedData& study_;
  const FitRequest& request_;
  std::optional<Criterion> criterion_;
  std::deque<BasisFit> trials_;
  FitResults outcome_;
};

FitResults fit_study(const SummarizedData& study, const FitRequest& request) {
  return ModelSearch(study, request).run();
}

}  // namespace

FitResults fit_rows(const PreparedData& data, const FitRequest& request) {
  if (!data.dataset().table().is_small()) {
    try {
      return fit_study(summarize_data(data, Factorization::cholesky), request);
    } catch (const Doubt&) {
      detail("cross products would keep too few digits of these data; starting again with QR");
    }
  }
  return fit_study(summarize_data(data, Factorization::qr), request);
}

FitResults fit_summaries(const Sources& summaries, const FitRequest& request) {
  return fit_study(summarize_data(summaries, request.objective.intercept, request.folds), request);
}

}  // namespace basisfit
