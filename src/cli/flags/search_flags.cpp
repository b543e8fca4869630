#include "cli/flags/search_flags.h"

#include <cmath>

#include "cli/flags/data_flags.h"
#include "cli/flags/objective_flags.h"
#include "select/grid.h"
#include "support/text.h"

namespace basisfit {
namespace flag {
const Flag kLambda{"--lambda", "VALUES", "0.5, or 0,0.1,1, or 1e-3:1e3:50 (default: a grid)"};
const Flag kKnots{"--knots", "", "The lasso's breakpoints, not a grid"};
const ChoiceFlag<Criterion> kSelect{
    {"--select", "RULE", "cv (default), cv1se, loo, aic, bic or evidence"},
    {{"cv", Criterion::cv},
     {"cv1se", Criterion::cv1se},
     {"loo", Criterion::loo},
     {"aic", Criterion::aic},
     {"bic", Criterion::bic},
     {"evidence", Criterion::evidence}}};
}  // namespace flag

namespace {

/// The values of "0.5" or "1e-3:1e3:50"; none if it is neither.
std::vector<double> lambdas_in(const std::string& item) {
  constexpr std::uint64_t kMostInRange = 100'000;
  const std::vector<std::string> parts = split_list(item, ':');
  const double first = typed_number(parts.front()).value_or(-1);
  if (parts.size() == 1 && first >= 0) return {std::abs(first)};
  if (parts.size() != 3) return {};
  const double last = typed_number(parts[1]).value_or(-1);
  const auto count = typed_whole(parts[2], first == last ? 1 : 2, kMostInRange);
  if (!count || first <= 0 || last <= 0 || std::isinf(first) || std::isinf(last)) return {};
  return log_spaced(first, last, *count);
}

std::vector<double> lambdas_from(const Arguments& arguments) {
  std::vector<double> lambdas;
  if (!arguments.has(flag::kLambda)) return lambdas;
  for (const std::string& item : split_list(*arguments.text(flag::kLambda))) {
    const std::vector<double> more = lambdas_in(item);
    if (more.empty()) {
      arguments.reject(flag::kLambda, "a number of 0 or more, a list, or a range",
                       "write 0.5, or 0,0.1,1, or FROM:TO:COUNT with both ends above 0, as in "
                       "1e-3:1e3:50");
    }
    lambdas.insert(lambdas.end(), more.begin(), more.end());
  }
  return lambdas;
}

}  // namespace

FlagGroup search_flags(bool for_path) {
  const std::string title = "Choosing λ (and --degree, --count or --width, if one is a list)";
  if (!for_path)
    return {title, {flag::kLambda, flag::kSelect, flag::kCv, flag::kFoldColumn, flag::kSeed}};
  return {title,
          {flag::kLambda, flag::kSelect.with_help("Score by cv, cv1se, loo, aic, bic or evidence"),
           flag::kCv.with_help("Cross-validate in K folds"), flag::kFoldColumn, flag::kSeed,
           flag::kKnots}};
}

Search search_from(const Arguments& arguments, const Objective& objective, bool sweeps,
                   bool must_choose) {
  arguments.exclude(flag::kKnots, {flag::kLambda});
  if (!objective.bounds.empty() || objective.is_relaxed)
    arguments.refuse({flag::kKnots}, "cannot go with --bounds or --relax");
  if (objective.penalty->knot_finder() == nullptr)
    arguments.refuse({flag::kKnots}, "needs --solver lasso");
  refuse_without_lambda(arguments, objective, {flag::kLambda, flag::kKnots});
  Search search;
  search.lambdas = lambdas_from(arguments);
  search.knots = arguments.has(flag::kKnots);
  search.criterion = arguments.choice(flag::kSelect);

  const bool several =
      sweeps || (objective.is_penalized() && !objective.prior && search.lambdas.size() != 1);
  if (several && must_choose && !search.criterion) search.criterion = Criterion::cv;
  const bool by_evidence = search.criterion == Criterion::evidence;
  if (by_evidence && !objective.has_gaussian_prior())
    throw UsageError("--select evidence needs --prior gaussian",
                     "without a prior, --select bic is the nearest to it");
  if (!several && (search.uses_likelihood() || by_evidence)) {
    arguments.refuse(
        {flag::kSelect}, "has nothing to choose from",
        "give --degree, --count or --width a list; --print stats has the score of one fit");
  }
  if (search.criterion == Criterion::loo &&
      (objective.is_constrained() || !objective.penalty->is_linear_smoother())) {
    throw UsageError(
        "--select loo is exact only for ols and ridge, without --nonnegative or --bounds",
        "use --select cv; with --cv equal to the number of rows it leaves one out");
  }
  search.cross_validate = search.criterion == Criterion::cv ||
                          search.criterion == Criterion::cv1se || arguments.has(flag::kCv) ||
                          arguments.has(flag::kFoldColumn);
  return search;
}

}  // namespace basisfit
