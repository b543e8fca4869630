#include "fit/request.h"

#include "support/error.h"

namespace basisfit {

void require_compatible(const Basis& basis, const FitRequest& request) {
  const Objective& objective = request.objective;
  if (basis.absorbs() && objective.intercept != Intercept::free) {
    throw UsageError("--absorb cannot go with --no-intercept or --penalize-intercept",
                     "the absorbed levels take the intercept's place");
  }
  if (!basis.has_priors()) return;
  const auto refuse = [](bool is_given, const std::string& flags, const std::string& hint) {
    if (is_given) throw UsageError(flags + " cannot go with smooth or shrunk parts", hint);
  };
  refuse(objective.is_penalized(), objective.prior ? "--prior" : "--solver",
         "each has a prior of its own, and no λ to choose; shrink(PART) gives one to any part");
  refuse(objective.is_constrained(), "--nonnegative and --bounds",
         "smooth(x, increasing) keeps a curve from falling");
  refuse(request.inference.sandwich.has_value(), "--se and --cluster",
         "shrink(COL) gives each cluster an effect of its own; or use --interval conformal");
  const auto is_monotone = [](const PartSpec& spec) {
    return spec.constants.contains("direction");
  };
  if (request.search.criterion == Criterion::loo && std::ranges::any_of(basis.specs(), is_monotone))
    throw UsageError("--select loo cannot go with an increasing or decreasing smooth", "use --cv");
}

}  // namespace basisfit
