#include "solver/penalties/list.h"

#include <algorithm>
#include <stdexcept>

// A line for each penalty: the function in its file that returns its PenaltyType.
#define EACH_PENALTY(DO) \
  DO(ols_type)           \
  DO(ridge_type)         \
  DO(lasso_type)         \
  DO(elastic_net_type)   \
  DO(lq_type)            \
  DO(group_lasso_type)

namespace basisfit {

#define DECLARE_PENALTY(function) PenaltyType function();
EACH_PENALTY(DECLARE_PENALTY)

const std::vector<PenaltyType>& penalty_types() {
#define LIST_PENALTY(function) function(),
  static const std::vector<PenaltyType> types{EACH_PENALTY(LIST_PENALTY)};
  return types;
}

const PenaltyType& penalty_type(std::string_view name) {
  const auto found = std::ranges::find(penalty_types(), name, &PenaltyType::name);
  if (found == penalty_types().end()) throw std::logic_error("no such penalty");
  return *found;
}

}  // namespace basisfit
