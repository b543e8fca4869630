#include "fit/many_levels.h"

#include <algorithm>

#include "estimate/level_effects.h"
#include "estimate/warnings.h"
#include "fit/assessment.h"
#include "inference/covariance.h"
#include "inference/part_records.h"
#include "linalg/triangle.h"
#include "model/covariance_root.h"
#include "model/scores.h"
#include "support/text.h"

namespace basisfit {
namespace {

/// Up to here the ordinary route takes no time either, and it can refine its weights.
constexpr std::size_t kMostOrdinaryLevels = 1000;
/// Up to here it is still within reach.
constexpr std::size_t kMostAffordableLevels = 4000;

/// The largest category that is in no other part.
std::optional<PartTerms> category_to_eliminate(const Basis& basis) {
  std::optional<PartTerms> largest;
  for (const PartTerms& part : basis.boundaries()) {
    const PartSpec& spec = basis.specs()[part.spec];
    if (!spec.is_category() || part.count < (largest ? largest->count : kMostOrdinaryLevels))
      continue;
    const auto uses_it = [&](const PartSpec& other) {
      return std::ranges::count(other.inputs, spec.inputs.front()) > 0;
    };
    if (std::ranges::count_if(basis.specs(), uses_it) == 1) largest = part;
  }
  return largest;
}

bool is_plain_least_squares(const FitRequest& request) {
  const Objective& objective = request.objective;
  return !objective.is_penalized() && !objective.nonnegative &&
         objective.intercept == Intercept::free && !request.wants_paths &&
         !request.search.cross_validate && !request.search.criterion && !request.inference.sandwich;
}

class ManyLevelsFit {
 public:
  ManyLevelsFit(const PreparedData& data, const FitRequest& request, const PartTerms& levels)
      : data_(data),
        request_(request),
        whole_(data.bases().front()),
        levels_(levels),
        category_(whole_.specs()[levels.spec].inputs.front()) {
    std::vector<PartSpec> specs = whole_.specs();
    specs.erase(specs.begin() + static_cast<std::ptrdiff_t>(levels.spec));
    others_ = Basis(data.dataset().schema(), std::move(specs), whole_.zscores());
  }

  std::optional<FitResults> run() {
    constexpr std::size_t kMostTermsForQr = 50;
    std::optional<Factor> factor;
    if (others_.size() > kMostTermsForQr) factor = summarized(Factorization::cholesky);
    if (!factor) factor = summarized(Factorization::qr);
    const Specification spec(rows_->schema, others_, request_.objective);
    Estimator estimator(spec, std::move(factor).value());
    // Of dependent terms the ordinary route drops the later, and that may be a level.
    const std::vector<std::size_t> dropped = estimator.dropped(0);
    if (!dropped.empty() && levels_.count <= kMostAffordableLevels) return {};

    FitResults results;
    results.factorizations = {rows_->within.factorization()};
    if (!dropped.empty()) {
      results.messages.warn(fmt::format(
          "these terms get weight 0, as the levels of {} and earlier terms determine them: {}",
          in_quotes(rows_->schema.inputs[category_].name), names_of(spec, dropped)));
    }
    results.fit = fit(estimator, results.messages);
    for (const std::size_t term : dropped)
      results.fit->std_errors[term < levels_.first ? term : term + levels_.count] = NAN;
    return results;
  }

 private:
  std::optional<Factor> summarized(Factorization factorization) {
    rows_ = summarize_within(data_.dataset(), others_, category_, factorization);
    return factorize(rows_->within);
  }

  Fit fit(Estimator& estimator, Messages& messages) const {
    Estimate estimate;
    estimator.solve({0}, Depth::everything, nullptr,
                    [&](std::size_t, const Estimate& found) { estimate = found; });
    require_finite(estimate);
    Accuracy accuracy;
    accuracy.add(0, estimate.optimality, estimate.rounding_error);
    accuracy.review(estimator.spec(), "the fit", messages);

    const Factor& factor = estimator.factor();
    const double freedom = static_cast<double>(factor.totals.rows) - estimate.df;
    Inference inference =
        rows_->schema.error_column
            ? infer(estimator.least_squares(), 1, std::optional<double>())
            : infer(estimator.least_squares(),
                    static_cast<double>(std::sqrt(estimate.rss / freedom)), freedom);
    const Model within{{},
                       others_,
                       Intercept::free,
                       estimate.printed,
                       estimate.working,
                       converted<double>(*estimate.anchor),
                       std::move(inference.uncertainty)};
    Fit fit{0, with_level_effects(within, *rows_, whole_, levels_), {}, {}};
    fit.std_errors = std_errors_of(fit.model);

    estimate.printed = fit.model.weights;
    estimate.df += static_cast<double>(levels_.count);
    const Wide spread = variation(factor, {{whole_.size() + 1, 1}});
    add_fit_statistics(fit.statistics, request_.objective, rows_->totals, spread, estimate);
    fit.statistics.rows_dropped = rows_->rows_dropped;
    if (request_.inference.wants_parts) record(fit, estimator);
    assess_rows(fit, messages);
    return fit;
  }

  /// √Σ v·(s − mean)² for a sum s of the whole basis's terms and, after them, the target.
  [[nodiscard]] double variation(const Factor& factor, const TermSum& sum) const {
    arma::vec others(factor.r.n_cols, arma::fill::zeros),
        effects(levels_.count + 1, arma::fill::zeros);
    for (const auto& [term, value] : sum) {
      const bool is_level = term >= levels_.first && term < levels_.first + levels_.count;
      (is_level ? effects(term - levels_.first + 1)
                : others(term < levels_.first ? term : term - levels_.count)) =
          static_cast<double>(value);
    }
    effects -= arma::dot(effects, rows_->level_weights) / rows_->totals.weight;
    const arma::vec column = factor.r.times(others);
    const Wide within = length(column.memptr() + 1, column.n_elem - 1);
    return static_cast<double>(std::sqrt(within * within + rows_->between(others, effects)));
  }

  void record(Fit& fit, Estimator& estimator) const {
    const Factor& factor = estimator.factor();
    const double weight = rows_->totals.weight;
    std::vector<double> means =
        converted<double>(arma::vec(factor.r.first_row() / factor.root_weight()));
    means.pop_back();
    fit.model.term_means = with_levels_inserted(std::move(means), levels_,
                                                rows_->level_weights.tail(levels_.count) / weight);
    std::vector<double> kept(others_.size() + 1);
    for (const std::size_t term : estimator.least_squares().elimination().kept()) kept[term] = 1;
    record_importances(
        fit.model, with_levels_inserted(kept, levels_, arma::ones(levels_.count)),
        [&](const TermSum& sum) { return variation(factor, sum) / std::sqrt(weight); });
    for (PartRecord& part : fit.model.parts) part.is_testable = estimator.dropped(0).empty();
  }

  void assess_rows(Fit& fit, Messages& messages) const {
    const Dataset& dataset = data_.dataset();
    SummarizedData rows{{}, {}, 0, &dataset, false, data_.test_file()};
    if (dataset.rules().time_column) rows.series = plan_backtest(dataset, 0, {});
    if (data_.has_test_set()) {
      fit.statistics.test_mse =
          score_test_rows(rows.test_file != nullptr ? *rows.test_file : dataset,
                          Predictor(fit.model, {}))
              .mse;
    }
    assess(fit, rows_->totals, rows, request_, messages);
  }

  const PreparedData& data_;
  const FitRequest& request_;
  const Basis& whole_;
  PartTerms levels_;
  std::size_t category_;
  Basis others_;
  std::optional<WithinLevels> rows_;
};

}  // namespace

std::optional<FitResults> fit_many_levels(const PreparedData& data, const FitRequest& request) {
  if (data.bases().size() > 1 || !is_plain_least_squares(request)) return {};
  const std::optional<PartTerms> levels = category_to_eliminate(data.bases().front());
  if (!levels) return {};
  return ManyLevelsFit(data, request, *levels).run();
}

}  // namespace basisfit
