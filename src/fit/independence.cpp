#include "fit/independence.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "inference/time_order.h"
#include "support/messages.h"
#include "support/text.h"

namespace basisfit {
namespace {

/// What a nearly exact fit leaves is rounding error, whose pattern means nothing.
bool has_noise(const Statistics& statistics) { return statistics.r2 < 1 - 1e-12; }

void advise_of_order(const Fit& fit, const Dataset& rows, const Input& sorted_by,
                     const FitRequest& request) {
  constexpr std::uint64_t kFewestRows = 50;
  constexpr double kLeastCorrelation = 0.3, kLeastStandardErrors = 3.5;
  const InferenceRequest& asked = request.inference;
  const bool allows_for_it =
      asked.is_classical ||
      (asked.sandwich && asked.sandwich->kind != SandwichRequest::Kind::white);
  const bool needs_independence =
      rows.rules().folds > 1 || (request.objective.has_inference() && !allows_for_it &&
                                 (asked.shows_errors || asked.interval));
  if (!needs_independence || fit.statistics.rows < kFewestRows || !has_noise(fit.statistics))
    return;
  const double correlation = residual_series(rows, fit.model).autocorrelation;
  if (!(correlation >
        std::max(kLeastCorrelation, kLeastStandardErrors / std::sqrt(fit.statistics.rows))))
    return;
  warn(
      fmt::format("the residuals are correlated along {} ({:.2f}): the model may miss a curve, "
                  "such as {} spline can follow. If the rows are a series, add {} {}, and errors "
                  "and folds will allow for that",
                  in_quotes(sorted_by.name), correlation, option::kBasis, option::kTime,
                  shell_word(sorted_by.name)));
}

std::optional<SandwichRequest> sandwich_for(const ResidualSeries& series,
                                            const Statistics& statistics) {
  // Below the first, the variance of a mean is off by under a tenth.
  constexpr double kLeastCorrelation = 0.05, kLeastStandardErrors = 2, kManyTimes = 1000;
  const auto& [correlation, times, excess] = series;
  // Independent noise leaves residuals whose autocorrelation is a little below 0.
  const bool lingers = std::abs(correlation) > kLeastCorrelation &&
                       std::abs(correlation + std::min(statistics.df, 2.0) / times) >
                           kLeastStandardErrors / std::sqrt(times);
  const bool is_panel = 1.5 * times < static_cast<double>(statistics.rows);
  const bool is_shared =
      is_panel &&
      excess > 1 + std::max(2 * kLeastCorrelation, kLeastStandardErrors * std::sqrt(2 / times));
  if (times < 4 || (!lingers && !is_shared)) return {};
  note(fmt::format(
      "{}, and the standard errors allow for that; {} classical takes them to be independent",
      lingers ? fmt::format("successive residuals are correlated ({:.2f})", correlation)
              : "residuals that share a time are correlated",
      option::kSe));
  if (!is_panel)
    return SandwichRequest{.kind = SandwichRequest::Kind::autoregressive,
                           .autocorrelation = correlation};
  // Nothing says which series a row is of, so no model of the noise can be fitted.
  SandwichRequest request{SandwichRequest::Kind::newey_west};
  if (lingers)
    request.lag = static_cast<std::uint64_t>(times < kManyTimes ? times / 2 : std::sqrt(times));
  return request;
}

}  // namespace

std::optional<SandwichRequest> check_independence(Fit& fit, const Dataset& rows,
                                                  std::optional<std::size_t> sorted_by,
                                                  const FitRequest& request) {
  if (!rows.rules().time_column) {
    if (sorted_by) advise_of_order(fit, rows, rows.schema().inputs[*sorted_by], request);
    return {};
  }
  const InferenceRequest& asked = request.inference;
  const bool may_change = fit.model.uncertainty && !asked.sandwich && !asked.is_classical &&
                          has_noise(fit.statistics) &&
                          (asked.shows_errors || asked.wants_scores || asked.wants_parts);
  if (!may_change && !asked.wants_scores) return {};
  const ResidualSeries series = residual_series(rows, fit.model);
  // Terms for each time leave its residuals a sum of 0, but for rounding.
  if (!(series.excess > 1e-9)) return {};
  fit.statistics.autocorrelation = series.autocorrelation;
  return may_change ? sandwich_for(series, fit.statistics) : std::nullopt;
}

}  // namespace basisfit
