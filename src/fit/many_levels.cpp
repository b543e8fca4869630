#include "fit/many_levels.h"

#include <algorithm>

namespace basisfit {
namespace {

/// Up to here the ordinary route takes no time either, and it can refine its weights.
constexpr std::size_t kMostOrdinaryLevels = 1000;

bool is_plain_least_squares(const FitRequest& request) {
  const Objective& objective = request.objective;
  return !objective.restrains_weights() && objective.intercept == Intercept::free &&
         !request.wants_paths && !request.search.cross_validate && !request.search.criterion &&
         !request.inference.sandwich;
}

}  // namespace

std::optional<Basis> with_many_levels_aside(const Basis& basis, const Schema& schema,
                                            const FitRequest& request) {
  if (!is_plain_least_squares(request) || basis.set_aside() || basis.has_priors()) return {};
  std::vector<PartSpec> specs = basis.specs();
  const auto levels = [&](const PartSpec& spec) -> std::size_t {
    const auto uses_it = [&](const PartSpec& other) { return other.uses(spec.inputs.front()); };
    return spec.is_category() && std::ranges::count_if(specs, uses_it) == 1 ? spec.whole("levels")
                                                                            : 0;
  };
  const auto largest = std::ranges::max_element(specs, {}, levels);
  if (largest == specs.end() || levels(*largest) <= kMostOrdinaryLevels) return {};
  SetAside aside{*largest, static_cast<std::size_t>(largest - specs.begin())};
  specs.erase(largest);
  return Basis(schema, std::move(specs), basis.zscores(), std::move(aside));
}

}  // namespace basisfit
