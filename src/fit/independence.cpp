#include "fit/independence.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "inference/autocorrelation.h"
#include "support/text.h"

namespace basisfit {
namespace {

/// The flags that would mend what this request takes the rows to be independent for.
std::vector<std::string> remedies_for_correlation(const FitRequest& request, const Dataset& rows) {
  const InferenceRequest& asked = request.inference;
  const bool is_series = rows.rules().time_column.has_value();
  const auto is = [&](Interval::Of of) { return asked.interval && asked.interval->of == of; };
  const bool allows_for_it = asked.sandwich && asked.sandwich->kind != SandwichRequest::Kind::white;
  const bool has_errors = request.objective.has_inference() && !allows_for_it &&
                          (asked.shows_errors || is(Interval::Of::confidence));
  const bool may_use_hac = !rows.rules().error_column;
  std::vector<std::string> remedies;
  if (rows.rules().folds > 1) remedies.emplace_back("a backtest in place of random folds");
  if (has_errors && may_use_hac)
    remedies.emplace_back(fmt::format("{} hac for standard errors", option::kSe));
  if (is(Interval::Of::prediction) ||
      (has_errors && !may_use_hac && !is(Interval::Of::conformal)) ||
      (is(Interval::Of::conformal) && !is_series && !rows.rules().fold_column)) {
    remedies.emplace_back(fmt::format("{} conformal for intervals", option::kInterval));
  }
  return remedies;
}

}  // namespace

void check_independence(Fit& fit, const Dataset& rows, std::optional<std::size_t> sorted_by,
                        const FitRequest& request) {
  constexpr std::uint64_t kFewestRows = 50;
  constexpr double kLeastCorrelation = 0.3, kLeastStandardErrors = 3.5;
  Statistics& statistics = fit.statistics;
  const std::vector<std::string> remedies = remedies_for_correlation(request, rows);
  // What a nearly exact fit leaves is rounding error, whose pattern means nothing.
  const bool may_warn =
      !remedies.empty() && statistics.rows >= kFewestRows && statistics.r2 < 1 - 1e-12;
  const bool is_series = rows.rules().time_column.has_value();
  if (is_series || !may_warn) sorted_by.reset();
  if (!sorted_by && !(is_series && (may_warn || request.inference.wants_scores))) return;

  const double correlation = residual_autocorrelation(rows, fit.model);
  if (is_series) statistics.autocorrelation = correlation;
  if (std::isnan(correlation) && statistics.rss > 0) {
    note("the residuals' autocorrelation is not checked: sort the rows by time for that");
  }
  const double plain = kLeastStandardErrors / std::sqrt(static_cast<double>(statistics.rows));
  if (!may_warn || !(correlation > std::max(kLeastCorrelation, plain))) return;
  const std::string advice = fmt::format("{}", fmt::join(remedies, ", and "));
  if (!sorted_by) {
    return warn(fmt::format(
        "successive residuals are correlated ({:.2f}), so the error bars are too narrow; use {}",
        correlation, advice));
  }
  const std::string& name = rows.schema().inputs[*sorted_by].name;
  warn(fmt::format(
      "the residuals are correlated along {} ({:.2f}): the model may miss a curve, such as {} "
      "spline can follow. If the rows are a series, add {} {}, with {}",
      in_quotes(name), correlation, option::kBasis, option::kTime, shell_word(name), advice));
}

}  // namespace basisfit
