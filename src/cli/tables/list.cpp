#include "cli/tables/list.h"

#include <algorithm>

// A line for each table: the function in its file that returns its FitTable.
#define EACH_TABLE(DO)  \
  DO(weights_table)     \
  DO(statistics_table)  \
  DO(prediction_table)  \
  DO(path_table)        \
  DO(inputs_table)      \
  DO(parts_table)       \
  DO(effects_table)     \
  DO(covariance_table)  \
  DO(diagnostics_table) \
  DO(held_out_table)

namespace basisfit {

#define DECLARE_TABLE(function) FitTable function();
EACH_TABLE(DECLARE_TABLE)

std::vector<FitTable> fit_tables() {
#define LIST_TABLE(function) function(),
  return {EACH_TABLE(LIST_TABLE)};
}

FitTable fit_table(const std::string& name) {
  const std::vector<FitTable> tables = fit_tables();
  return *std::ranges::find(tables, name, &FitTable::name);
}

}  // namespace basisfit
