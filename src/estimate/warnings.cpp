#include "estimate/warnings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <limits>

#include "basis/margins.h"
#include "support/error.h"
#include "support/messages.h"
#include "support/text.h"

namespace basisfit {
namespace {

std::string cause_of(const Specification& spec, const Coordinates& coordinates,
                     const Dependent& dependent,
                     const std::vector<std::vector<std::size_t>>& factors) {
  // Above this, powers of evenly spread values run together by rounding alone.
  constexpr std::size_t kMostPlainPower = 15;
  const auto is_absorbed = [&](std::size_t term) { return term <= spec.basis.absorbed_terms(); };
  const auto& demeaned = spec.basis.demeaned();
  if (demeaned && coordinates.factor().spread(dependent.column) > 0 &&
      std::ranges::all_of(dependent.on, is_absorbed)) {
    return demeaned->spec.is_absorbed()
               ? "the absorbed levels determine it"
               : fmt::format("the levels of {} determine it",
                             in_quotes(spec.schema.inputs[demeaned->input()].name));
  }
  const std::vector<std::size_t>& own = factors[dependent.column - 1];
  const Input& input = spec.schema.inputs[own.front()];
  const auto of_that_input = [&](std::size_t term) {
    return term == 0 || std::ranges::all_of(factors[term - 1], [&](std::size_t other) {
             return other == own.front();
           });
  };
  if (own.size() > 1 && own.size() <= kMostPlainPower && input.extent.low < input.extent.high &&
      of_that_input(dependent.column) && std::ranges::all_of(dependent.on, of_that_input)) {
    if (!coordinates.columns().is_working[dependent.column]) {
      return fmt::format("to within rounding, it is a combination of lower powers; use a lower {}",
                         option::kDegree);
    }
    return fmt::format("{} has too few distinct values for this degree, or a far outlier",
                       in_quotes(input.name));
  }
  const Factor& factor = coordinates.factor();
  const auto is_category = [&](std::size_t j) { return spec.schema.inputs[j].is_category(); };
  if (factor.size(dependent.column) == 0 && std::ranges::count_if(own, is_category) > 1)
    return "its cell is empty";
  if (factor.variation(dependent.column) == 0) return "it is constant";
  if (dependent.on.empty()) return "it is constant, to within rounding";
  if (dependent.on.size() == 1) {
    return fmt::format("it is a copy of {}, up to scale and offset", names_of(spec, dependent.on));
  }
  return "to within rounding, it is a combination of " + names_of(spec, dependent.on);
}

/// True if the term is of a category that has levels which this group has not.
bool lacks_a_level(const Specification& spec, const std::vector<std::size_t>& inputs) {
  return !spec.schema.group_columns.empty() && std::ranges::any_of(inputs, [&](std::size_t j) {
    return std::ranges::count(spec.schema.inputs[j].level_weights, 0) > 0;
  });
}

bool is_infinite(const Specification& spec, std::size_t term) {
  return std::ranges::count(spec.objective.infinite, spec.names()[term]) > 0;
}

constexpr std::size_t kMostExplained = 100;

/// One line for all these terms. The causes of the first few are details.
void warn_of_determined(const Specification& spec, const std::vector<std::size_t>& terms,
                        const std::vector<std::string>& causes) {
  if (terms.empty()) return;
  const auto explained = [&](std::size_t k) {
    return fmt::format("term {} gets weight 0: {}", in_quotes(spec.names()[terms[k]]), causes[k]);
  };
  if (terms.size() == 1) return warn(explained(0));
  for (std::size_t k = 0; k < causes.size(); ++k) detail(explained(k));
  const bool are_alike = std::ranges::count(causes, causes.front()) == std::ssize(causes);
  warn(fmt::format("{} get weight 0: {}; for {}, {}{}", counted(terms.size(), "term"),
                   names_of(spec, terms), are_alike ? "each" : "the first", causes.front(),
                   are_alike ? "" : fmt::format("; {} gives the other causes", option::kVerbose)));
}

void warn_of_dependent(const Specification& spec, const Coordinates& coordinates,
                       const Elimination& elimination) {
  const Factor& factor = coordinates.factor();
  if (elimination.dependent().empty()) return;
  const std::vector<std::vector<std::size_t>> factors = spec.basis.inputs_by_term();
  std::vector<std::size_t> beyond_rows;
  std::vector<std::size_t> determined;
  std::vector<std::string> causes;
  for (const Dependent& dependent : elimination.dependent()) {
    if (dependent.column <= spec.basis.absorbed_terms() && dependent.column > 0) continue;
    if (is_infinite(spec, dependent.column)) continue;
    if (dependent.column > 0 && lacks_a_level(spec, factors[dependent.column - 1])) {
      note(
          "its rows lack some levels of a category, which count as new ones in its predictions; if "
          "the baseline is one of them, the last level takes its place");
    } else if (dependent.for_lack_of_rows) {
      beyond_rows.push_back(dependent.column);
    } else {
      determined.push_back(dependent.column);
      if (causes.size() < kMostExplained)
        causes.push_back(cause_of(spec, coordinates, dependent, factors));
    }
  }
  warn_of_determined(spec, determined, causes);
  if (!beyond_rows.empty()) {
    warn(fmt::format("{} cannot determine more weights, so these get 0: {}",
                     counted(factor.totals.rows, "row"), names_of(spec, beyond_rows)));
  }
  if (elimination.rank() + elimination.dependent().size() > factor.totals.rows &&
      (!beyond_rows.empty() || spec.schema.group_columns.empty())) {
    warn(fmt::format("there are more terms than rows; use {} ridge or {} lasso, with λ above 0",
                     option::kSolver, option::kSolver));
  }
}

/// The combinations of levels that no row has, among the categories of a product.
std::vector<std::string> empty_cells(const Specification& spec, const Factor& working,
                                     PartSpec cells) {
  constexpr std::size_t kMostCells = 100'000;
  std::erase_if(cells.factors, std::not_fn(&PartSpec::is_category));
  double count = 1;
  for (PartSpec& category : cells.factors) {
    category.constants["first"] = {0};
    count *= category.positive("levels");
  }
  if (cells.factors.size() < 2 || count > kMostCells) return {};
  const auto indicators = Margins(spec.basis.specs()).express(cells.factors);
  if (!indicators) return {};
  const std::vector<std::string> names = Basis(spec.schema, {cells}, {}).names(spec.schema);
  std::vector<std::string> empty;
  for (std::size_t cell = 0; cell < names.size(); ++cell) {
    Wide share = 0;
    for (const auto& [term, value] : (*indicators)[cell])
      share += static_cast<Wide>(value) * (term == 0 ? 1 : working.mean(term));
    if (std::abs(share) < 1e-13L) empty.push_back(names[cell]);
  }
  return empty;
}

void warn_of_empty_cells(const Estimator& estimator, const Elimination& elimination) {
  const Specification& spec = estimator.spec();
  for (const PartTerms& part : spec.basis.boundaries()) {
    const PartSpec& product = spec.basis.specs()[part.spec];
    const auto is_within = [&](const Dependent& one) {
      return one.column >= part.first && one.column < part.first + part.count;
    };
    if (product.factors.empty() || std::ranges::none_of(elimination.dependent(), is_within))
      continue;
    const std::vector<std::string> cells = empty_cells(spec, estimator.factor(), product);
    if (cells.empty()) continue;
    warn(fmt::format("{} has {}, and loses a term for each: no row has {}", in_quotes(product.name),
                     counted(cells.size(), "empty cell"), listed(cells, 5)));
  }
}

std::string remedy_for_cancelling(const Specification& spec) {
  if (!spec.basis.zscores().mean.empty()) return "use fewer terms, or a penalty";
  return spec.to_named ? fmt::format("use {}", option::kZscoreInputs)
                       : fmt::format("use fewer terms, a penalty or {}", option::kZscoreInputs);
}

void warn_of_cancelling(const Estimator& estimator, const std::vector<double>& printed) {
  const std::vector<Wide> sizes = named_sizes(estimator.spec(), estimator.factor());
  Wide parts = 0;
  for (std::size_t j = 0; j < sizes.size(); ++j) parts += std::abs(printed[j]) * sizes[j];
  const Wide rounding = parts * std::numeric_limits<double>::epsilon() / 2;
  if (rounding <= 1e-6L * estimator.factor().size(estimator.factor().target())) return;
  warn(fmt::format(
      "the printed weights cancel so much that they do not give the predictions to 6 digits; "
      "predict from the saved model, or {}",
      remedy_for_cancelling(estimator.spec())));
}

void warn_of_flattened(const Specification& spec, const Penalized& fit) {
  std::vector<std::size_t> terms = fit.flattened();
  if (terms.empty()) return;
  warn("these terms are constant to within rounding, and get weight 0: " + names_of(spec, terms));
}

void warn_of_spreads(const Specification& spec, const Factor& named) {
  if (spec.objective.standardize || spec.objective.standardizes()) return;
  if (!spec.objective.is_penalized() || !spec.objective.factors.empty()) return;
  // Splines, indicators and the like share one unit, and a narrow one is only rarely in use. So
  // the widest of them stands for all.
  using Spread = std::pair<double, std::size_t>;
  std::vector<Spread> spreads;
  Spread unitless{0, 0};
  const std::vector<bool> has_unit = spec.basis.has_unit(spec.schema);
  for (std::size_t j = 1; j < spec.size(); ++j) {
    const Spread spread{named.variation(j), j};
    if (!spec.penalized[j] || spread.first == 0) continue;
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
  warn(fmt::format(
      "{} spreads {:.3g} times as widely as {}, so the penalty treats them unequally; use {}, or "
      "{} to keep it so",
      in_quotes(spec.names()[wide.second]), wide.first / narrow.first,
      in_quotes(spec.names()[narrow.second]), option::kStandardize, option::kNoStandardize));
}

}  // namespace

void require_finite(const Estimate& estimate) {
  const auto is_finite = [](double weight) { return std::isfinite(weight); };
  if (!std::ranges::all_of(estimate.working, is_finite) ||
      !std::ranges::all_of(estimate.printed, is_finite)) {
    throw Error("the weights are beyond the range of double precision",
                fmt::format("rescale the target, or use {}", option::kZscoreInputs));
  }
}

void review_least_squares(Estimator& estimator, const Estimate& estimate) {
  const LeastSquares& fit = estimator.least_squares();
  warn_of_empty_cells(estimator, fit.elimination());
  warn_of_dependent(estimator.spec(), fit.coordinates(), fit.elimination());
  warn_of_cancelling(estimator, estimate.printed);
}

void review_penalty(Estimator& estimator) {
  const Specification& spec = estimator.spec();
  const Factor& named = estimator.penalized().coordinates().factor();
  warn_of_dependent(spec, estimator.penalized().coordinates(),
                    estimator.penalized().reduction().free());
  warn_of_flattened(spec, estimator.penalized());
  warn_of_spreads(spec, named);
  const auto is_spline = [](const PartSpec& part) { return part.kind == "spline"; };
  if (spec.objective.penalty->prior_family() == PriorFamily::gaussian &&
      std::ranges::any_of(spec.basis.specs(), is_spline)) {
    note(
        fmt::format("ridge pulls a spline towards its left end, not towards a smooth curve; {} "
                    "smooth, or smooth(x) in {}, does that and needs no λ",
                    option::kBasis, option::kTerms));
  }
  if (const std::string caveat = spec.objective.penalty->caveat(); !caveat.empty()) note(caveat);
}

std::vector<std::pair<PartTerms, double>> parts_at_count(Estimator& estimator) {
  constexpr double kMostShareInUse = 0.95;
  const Basis& basis = estimator.spec().basis;
  const auto could_grow = [](const PartSpec& factor) {
    return factor.constants.contains("at_count") && !factor.constants.contains("ranks");
  };
  const arma::vec df = estimator.priors().df_by_term();
  std::vector<std::pair<PartTerms, double>> parts;
  for (const PartTerms& part : basis.boundaries()) {
    const double used = arma::accu(df.subvec(part.first, arma::size(part.count, 1)));
    if (used >= kMostShareInUse * part.count &&
        std::ranges::any_of(basis.specs()[part.spec].leaves(), could_grow))
      parts.emplace_back(part, used);
  }
  return parts;
}

void review_priors(Estimator& estimator) {
  const Specification& spec = estimator.spec();
  const Priors& fit = estimator.priors();
  std::vector<std::size_t> dropped = fit.dropped();
  const std::vector<std::vector<std::size_t>> factors = spec.basis.inputs_by_term();
  std::erase_if(dropped, [&](std::size_t term) {
    return term <= spec.basis.absorbed_terms() || spec.is_restrained(term) ||
           is_infinite(spec, term) || lacks_a_level(spec, factors[term - 1]);
  });
  if (!dropped.empty()) {
    warn(fmt::format("these terms get weight 0, as {}earlier ones determine them to 5 digits: {}",
                     spec.basis.absorbs() ? "the absorbed levels and " : "",
                     names_of(spec, dropped)));
  }
  if (!fit.solution().has_converged) {
    warn(
        "the search for the scales of the priors did not converge, so the fit may be too smooth or "
        "too rough; use fewer parts");
  }
  for (const auto& [part, used] : parts_at_count(estimator)) {
    warn(fmt::format("{} uses {:.1f} of its {} degrees of freedom; a higher count may fit better",
                     escaped(spec.basis.spec_of(part, spec.schema).name), used, part.count));
  }
}

void review_prior(const MarginalLikelihood& best, const Prior& prior) {
  if (prior.noise_sd && prior.scale) return;
  note(fmt::format("the evidence is greatest at {} {:.6g} {} {:.6g}", option::kNoiseSd,
                   best.noise_sd, option::kPriorScale, best.prior_scale));
  if (!best.at_boundary) return;
  warn(
      fmt::format("the evidence has no maximum, but grows as the noise or the prior's scale tends "
                  "to 0; give both {} and {}",
                  option::kNoiseSd, option::kPriorScale));
}

std::string names_of(const Specification& spec, const std::vector<std::size_t>& terms) {
  std::vector<std::string> names;
  names.reserve(terms.size());
  for (const std::size_t term : terms) names.push_back(spec.names()[term]);
  return listed(names, 5);
}

}  // namespace basisfit
