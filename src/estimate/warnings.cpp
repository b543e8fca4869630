#include "estimate/warnings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "estimate/rounding.h"
#include "support/error.h"
#include "support/messages.h"
#include "support/text.h"

namespace basisfit {
namespace {

constexpr std::size_t kMostExplained = 10;

std::string names_of(const Specification& design, const std::vector<std::size_t>& terms) {
  std::vector<std::string> names;
  names.reserve(terms.size());
  for (const std::size_t term : terms) names.push_back(design.names[term]);
  return listed(names, 8);
}

std::string cause_of(const Specification& design, const Coordinates& coordinates,
                     const Dependent& dependent,
                     const std::vector<std::vector<std::size_t>>& factors) {
  // Above this, powers of evenly spread values run together by rounding alone.
  constexpr std::size_t kMostPlainPower = 15;
  const std::vector<std::size_t>& own = factors[dependent.column - 1];
  const Input& input = design.schema.inputs[own.front()];
  const auto of_that_input = [&](std::size_t term) {
    return term == 0 || std::ranges::all_of(factors[term - 1], [&](std::size_t other) {
             return other == own.front();
           });
  };
  if (own.size() > 1 && own.size() <= kMostPlainPower && input.extent.low < input.extent.high &&
      of_that_input(dependent.column) && std::ranges::all_of(dependent.on, of_that_input)) {
    if (!coordinates.columns().is_working[dependent.column]) {
      return "to within rounding, it is a combination of lower powers; use a lower --degree";
    }
    return fmt::format("{} has too few distinct values for this degree, or a far outlier",
                       in_quotes(input.name));
  }
  const Factor& factor = coordinates.factor();
  if (factor.variation(dependent.column) == 0) return "it is constant";
  if (dependent.on.empty()) return "it is constant, to within rounding";
  if (dependent.on.size() == 1) {
    return fmt::format("it is a copy of {}, up to scale and offset",
                       names_of(design, dependent.on));
  }
  return "to within rounding, it is a combination of " + names_of(design, dependent.on);
}

void warn_of_dependent(const Specification& design, const Coordinates& coordinates,
                       const Elimination& elimination) {
  const Factor& factor = coordinates.factor();
  if (elimination.dependent().empty()) return;
  const std::vector<std::vector<std::size_t>> factors = design.basis.factors();
  std::vector<std::size_t> beyond_rows;
  std::vector<std::size_t> unexplained;
  std::size_t explained = 0;
  for (const Dependent& dependent : elimination.dependent()) {
    if (dependent.for_lack_of_rows) {
      beyond_rows.push_back(dependent.column);
    } else if (++explained > kMostExplained) {
      unexplained.push_back(dependent.column);
    } else {
      warn(fmt::format("term {} gets weight 0: {}", in_quotes(design.names[dependent.column]),
                       cause_of(design, coordinates, dependent, factors)));
    }
  }
  if (!unexplained.empty()) {
    warn("these terms too get weight 0, as earlier ones determine them: " +
         names_of(design, unexplained));
  }
  if (!beyond_rows.empty()) {
    warn(fmt::format("{} cannot determine more weights, so these get 0: {}",
                     counted(factor.totals.rows, "row"), names_of(design, beyond_rows)));
  }
  if (elimination.rank() + elimination.dependent().size() > factor.totals.rows) {
    warn("there are more terms than rows; use --solver ridge or --solver lasso, with λ above 0");
  }
}

std::string remedy_for_cancelling(const Specification& design) {
  if (!design.basis.zscores().mean.empty()) return "use fewer terms, or a penalty";
  return design.to_named ? "use --zscore-inputs" : "use fewer terms, a penalty or --zscore-inputs";
}

void warn_of_cancelling(const Estimator& estimator, const std::vector<double>& printed) {
  const std::vector<Wide> sizes = named_sizes(estimator.design(), estimator.factor());
  Wide parts = 0;
  for (std::size_t j = 0; j < sizes.size(); ++j) parts += std::abs(printed[j]) * sizes[j];
  const Wide rounding = parts * std::numeric_limits<double>::epsilon() / 2;
  if (rounding <= 1e-6L * estimator.factor().size(estimator.factor().target())) return;
  warn(fmt::format(
      "the printed weights cancel so much that they do not give the predictions to 6 digits; "
      "predict from the saved model, or {}",
      remedy_for_cancelling(estimator.design())));
}

void warn_of_flattened(const Specification& design, const Penalized& fit) {
  std::vector<std::size_t> terms = fit.flattened();
  if (terms.empty()) return;
  warn("these terms are constant to within rounding, and get weight 0: " + names_of(design, terms));
}

void warn_of_spreads(const Specification& design, const Factor& named) {
  if (design.objective.standardize || design.objective.standardizes()) return;
  if (!design.objective.is_penalized()) return;
  // Splines, indicators and the like share one unit, and a narrow one is only rarely in use. So
  // the widest of them stands for all.
  using Spread = std::pair<double, std::size_t>;
  std::vector<Spread> spreads;
  Spread unitless{0, 0};
  const std::vector<bool> has_unit = design.basis.has_unit(design.schema);
  for (std::size_t j = 1; j < design.size(); ++j) {
    const Spread spread{named.variation(j), j};
    if (!design.penalized[j] || spread.first == 0) continue;
    if (has_unit[j - 1]) {
      spreads.push_back(spread);
    } else {
      unitless = std::max(unitless, spread);
    }
  }
  if (unitless.first > 0) spreads.push_back(unitless);
  if (spreads.empty()) return;
  const auto [narrow, wide] = std::ranges::minmax(spreads);
  if (wide.first <= 10 * narrow.first) return;
  warn(
      fmt::format("{} spreads {:.3g} times as widely as {}, so the penalty treats them unequally; "
                  "use --standardize, or --no-standardize to keep it so",
                  in_quotes(design.names[wide.second]), wide.first / narrow.first,
                  in_quotes(design.names[narrow.second])));
}

/// The λ at which some error is above a tolerance, or is not a number.
struct Excess {
  std::vector<double> lambdas;
  double worst = 0;

  [[nodiscard]] std::string listed() const {
    const std::size_t shown = std::min(lambdas.size(), kMostExplained);
    return fmt::format(
        "{}{}", fmt::join(lambdas.begin(), lambdas.begin() + shown, ", "),
        shown < lambdas.size() ? fmt::format(" and {} more", lambdas.size() - shown) : "");
  }
};

Excess excess_over(double tolerance, const std::vector<double>& lambdas,
                   const std::vector<double>& errors) {
  Excess excess;
  for (std::size_t k = 0; k < lambdas.size(); ++k) {
    if (errors[k] <= tolerance) continue;
    excess.lambdas.push_back(lambdas[k]);
    excess.worst = std::max(excess.worst, errors[k]);
  }
  return excess;
}

}  // namespace

void require_finite(const Estimate& estimate) {
  const auto is_finite = [](double weight) { return std::isfinite(weight); };
  if (!std::ranges::all_of(estimate.working, is_finite) ||
      !std::ranges::all_of(estimate.printed, is_finite)) {
    throw Error("the weights are beyond the range of double precision",
                "rescale the target, or use --zscore-inputs");
  }
}

void review_least_squares(Estimator& estimator, const Estimate& estimate) {
  const LeastSquares& fit = estimator.least_squares();
  warn_of_dependent(estimator.design(), fit.coordinates(), fit.elimination());
  warn_of_cancelling(estimator, estimate.printed);
}

void review_penalty(Estimator& estimator) {
  const Specification& design = estimator.design();
  const Factor& named = estimator.penalized().coordinates().factor();
  warn_of_dependent(design, estimator.penalized().coordinates(),
                    estimator.penalized().reduction().free());
  warn_of_flattened(design, estimator.penalized());
  warn_of_spreads(design, named);
  if (const std::string caveat = design.objective.penalty->caveat(); !caveat.empty()) note(caveat);
}

void review_evidence(const MarginalLikelihood& evidence, const Prior& prior) {
  if (prior.noise_sd && prior.scale) return;
  note(fmt::format("the evidence is greatest at --noise-sd {:.6g} --prior-scale {:.6g}",
                   evidence.noise_sd, evidence.prior_scale));
  if (!evidence.at_boundary) return;
  warn(
      "the evidence has no maximum, but grows as the noise or the prior's scale tends to 0; "
      "give both --noise-sd and --prior-scale");
}

void review_optimality(const std::vector<double>& lambdas, const std::vector<double>& optimality,
                       const std::string& where) {
  constexpr double kTolerance = 1e-9;
  const Excess excess = excess_over(kTolerance, lambdas, optimality);
  if (excess.lambdas.empty()) return;
  warn(fmt::format("the optimality conditions are off by up to {:.2g} at λ = {}{}", excess.worst,
                   excess.listed(), where));
}

void review_rounding(const Specification& design, const std::string& what,
                     const std::vector<double>& lambdas, const std::vector<double>& errors) {
  const Excess excess = excess_over(kMostRoundingError, lambdas, errors);
  if (excess.lambdas.empty()) return;
  const int digits = excess.worst < 1e-3 ? static_cast<int>(-std::log10(excess.worst)) : 0;
  warn(fmt::format(
      "rounding errors may leave {} in {}{}, as the terms nearly depend on each other; look for "
      "far outliers, or {}",
      digits > 0 ? fmt::format("only {} right digits", digits) : "no right digit", what,
      design.objective.is_penalized() ? " at λ = " + excess.listed() : "",
      design.to_named && design.basis.zscores().mean.empty()
          ? "use a lower --degree, --zscore-inputs or a spline"
          : "use fewer terms or a stronger penalty"));
}

void review_dropped(const Specification& design, const std::set<std::size_t>& terms,
                    const std::string& where) {
  if (terms.empty()) return;
  warn(fmt::format("{}, the other rows do not determine these terms, which then get weight 0: {}",
                   where, names_of(design, {terms.begin(), terms.end()})));
}

}  // namespace basisfit
