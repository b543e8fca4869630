#include "fit/fitting.h"

#include <fmt/format.h>

#include <deque>

#include "fit/cross_validation.h"
#include "fit/grid.h"
#include "fit/leave_one_out.h"
#include "fit/selection.h"
#include "fit/trial.h"
#include "fit/warnings.h"
#include "support/messages.h"
#include "support/text.h"

namespace basisfit {
namespace {

constexpr int kMostExtraDecades = 4;

std::vector<Step> steps_at(const std::vector<double>& lambdas) {
  std::vector<Step> steps(lambdas.size());
  for (std::size_t k = 0; k < steps.size(); ++k) steps[k].statistics.lambda = lambdas[k];
  return steps;
}

/// Scores every basis at every λ, chooses, and fits the choice.
class Fitter {
 public:
  Fitter(const Study& study, const FitRequest& request)
      : study_(study), request_(request), criterion_(request.search.criterion) {
    const Phase phase("factorize");
    for (const Candidate& candidate : study.candidates) {
      Trial& trial = trials_.emplace_back(study, candidate, request.objective);
      require_rows_for_criterion(trial);
      tracks().push_back({trial.design().names, {}, steps_at(trial.lambdas(request.search))});
    }
  }

  Outcome run() {
    check_folds();
    score(0, tracks());
    Choice choice;
    if (criterion_) {
      choice = choose_and_extend();
      announce(choice);
    }
    if (request_.search.cross_validate) {
      for (const Criterion criterion : {Criterion::cv, Criterion::cv1se}) {
        outcome_.paths.choices[criterion] = choose(tracks(), criterion);
      }
    }
    if (request_.search.cross_validate && !criterion_) {
      const Choice best = outcome_.paths.choices[Criterion::cv];
      warn_of_end(tracks()[best.track], best.step);
    }
    if (request_.wants_fit) {
      outcome_.fit = trials_[choice.track].fit(tracks()[choice.track].steps[choice.step]);
      outcome_.fit->track = choice.track;
    }
    return std::move(outcome_);
  }

 private:
  std::vector<Track>& tracks() { return outcome_.paths.tracks; }

  [[nodiscard]] bool uses_likelihood() const {
    return criterion_ == Criterion::aic || criterion_ == Criterion::bic;
  }

  void require_rows_for_criterion(Trial& trial) const {
    const std::uint64_t rows = trial.estimator().factor().totals.rows;
    const std::size_t terms = trial.design().basis.size();
    if (!uses_likelihood() || rows > terms) return;
    throw Error(fmt::format("--select {} needs more rows than terms, and there are {} and {}",
                            name_of(*criterion_), counted(rows, "row"), counted(terms, "term")),
                "use --select cv");
  }

  /// `some` are tracks of the trials from `first` on.
  void score(std::size_t first, std::span<Track> some) {
    std::vector<LooRequest> loo;
    for (std::size_t k = 0; k < some.size(); ++k) {
      Trial& trial = trials_[first + k];
      if (request_.search.cross_validate) add_validation(trial, some[k].steps);
      if (request_.wants_paths || uses_likelihood()) trial.complete(some[k], request_.wants_paths);
      if (criterion_ == Criterion::loo)
        loo.push_back({trial.estimator(), lambdas_of(some[k].steps)});
    }
    if (loo.empty()) return;
    const std::vector<std::vector<Wide>> errors = leave_one_out(*study_.rows, loo);
    for (std::size_t k = 0; k < some.size(); ++k) {
      for (std::size_t i = 0; i < errors[k].size(); ++i) {
        some[k].steps[i].statistics.loo_mse = errors[k][i];
      }
    }
  }

  static void add_validation(const Trial& trial, std::vector<Step>& steps) {
    const std::vector<double> lambdas = lambdas_of(steps);
    const std::vector<Validation> results = cross_validate(trial.design(), trial.folds(), lambdas);
    std::vector<double> optimality;
    for (std::size_t k = 0; k < steps.size(); ++k) {
      steps[k].statistics.cv_mse = results[k].mse;
      steps[k].statistics.cv_se = results[k].se;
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
    std::vector<int> decades(tracks().size());
    for (Choice best = choose(tracks(), best_by); extensible; best = choose(tracks(), best_by)) {
      std::vector<Step>& steps = tracks()[best.track].steps;
      if (best.step == 0 || best.step + 1 < steps.size()) break;
      if (decades[best.track] == kMostExtraDecades) break;
      decades[best.track] += stride;
      Track more{{}, {}, steps_at(continued(lambdas_of(steps), stride))};
      score(best.track, {&more, 1});
      steps.insert(steps.end(), more.steps.begin(), more.steps.end());
    }
    return outcome_.paths.choices[*criterion_] = choose(tracks(), *criterion_);
  }

  void announce(Choice choice) {
    const Track& track = tracks()[choice.track];
    if (tracks().size() == 1 && track.steps.size() == 1) return;
    const Statistics& statistics = track.steps[choice.step].statistics;
    std::string chosen;
    if (tracks().size() > 1) {
      chosen = fmt::format(" --{} {}", request_.sweep.key, request_.sweep.values[choice.track]);
    }
    if (track.steps.size() > 1) chosen += fmt::format(" --lambda {}", statistics.lambda);
    const bool by_folds = criterion_ == Criterion::cv || criterion_ == Criterion::cv1se;
    note(fmt::format("{}{} chose{} ({} {:.6g})", name_of(*criterion_),
                     by_folds ? " over " + counted(folds(), "fold") : "", chosen,
                     score_name(*criterion_), score_of(statistics, *criterion_)));
    warn_of_end(track, choice.step);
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

  const Study& study_;
  const FitRequest& request_;
  std::optional<Criterion> criterion_;
  std::deque<Trial> trials_;
  Outcome outcome_;
};

Outcome fit_study(const Study& study, const FitRequest& request) {
  return Fitter(study, request).run();
}

}  // namespace

Outcome fit_rows(const Data& data, const FitRequest& request) {
  if (!data.dataset().table().is_small()) {
    try {
      return fit_study(study_of(data, Route::cross_products), request);
    } catch (const Doubt&) {
      detail("cross products would keep too few digits of these data; starting again with QR");
    }
  }
  return fit_study(study_of(data, Route::qr), request);
}

Outcome fit_summaries(const Sources& summaries, const FitRequest& request) {
  return fit_study(study_of(summaries, request.objective.intercept, request.folds), request);
}

}  // namespace basisfit
