#include "cli/search_flags.h"

#include <cmath>

#include "cli/data_flags.h"
#include "fit/grid.h"
#include "support/text.h"

namespace basisfit {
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
  if (!arguments.has("--lambda")) return lambdas;
  for (const std::string& item : split_list(*arguments.text("--lambda"))) {
    const std::vector<double> more = lambdas_in(item);
    if (more.empty()) {
      arguments.reject("--lambda", "a number of 0 or more, a list, or a range",
                       "write 0.5, or 0,0.1,1, or FROM:TO:COUNT with both ends above 0, as in "
                       "1e-3:1e3:50");
    }
    lambdas.insert(lambdas.end(), more.begin(), more.end());
  }
  return lambdas;
}

}  // namespace

FlagGroup search_flags(bool for_path) {
  FlagGroup group{
      "Choosing λ (and --degree, --count or --width, if one is a list)",
      {{"--lambda", "VALUES", "0.5, or 0,0.1,1, or 1e-3:1e3:50 (default: a grid)"},
       {"--select",
        "RULE",
        for_path ? "Score by cv, cv1se, loo, aic or bic" : "cv (default), cv1se, loo, aic or bic",
        {"cv", "cv1se", "loo", "aic", "bic"}},
       {"--cv", "K",
        for_path ? "Cross-validate in K folds" : "Folds to cross-validate in (default: 10)"},
       fold_column_flag(),
       seed_flag()}};
  if (for_path) group.flags.push_back({"--knots", "", "The lasso's breakpoints, not a grid"});
  return group;
}

Search search_from(const Arguments& arguments, const Objective& objective, bool sweeps,
                   bool must_choose) {
  arguments.exclude("--knots", {"--lambda"});
  if (objective.penalty->knot_finder() == nullptr)
    arguments.refuse({"--knots"}, "needs --solver lasso");
  Search search;
  search.lambdas = lambdas_from(arguments);
  search.knots = arguments.has("--knots");
  search.criterion = arguments.choice<Criterion>("--select");

  const bool several =
      sweeps || (objective.is_penalized() && !objective.prior && search.lambdas.size() != 1);
  if (several && must_choose && !search.criterion) search.criterion = Criterion::cv;
  if (!several && search.criterion >= Criterion::aic) {
    arguments.refuse({"--select"}, "has nothing to choose from",
                     "aic and bic are in the statistics of every fit");
  }
  if (search.criterion == Criterion::loo &&
      (objective.nonnegative || !objective.penalty->is_linear_smoother())) {
    throw UsageError("--select loo is exact only for ols and ridge, without --nonnegative",
                     "use --select cv; with --cv equal to the number of rows it leaves one out");
  }
  search.cross_validate = search.criterion == Criterion::cv ||
                          search.criterion == Criterion::cv1se || arguments.has("--cv") ||
                          arguments.has("--fold-column");
  return search;
}

}  // namespace basisfit
