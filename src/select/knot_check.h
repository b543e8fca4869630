#pragma once

#include <map>
#include <set>

#include "basis/request.h"
#include "dataset/dataset.h"
#include "model/model.h"

namespace basisfit {

/// By input, a higher count for each smooth that states none, and whose count binds: it is among
/// the inputs `at_count`, or the residuals still vary along it between its knots. `rows` counts the
/// training rows.
std::map<std::size_t, double> higher_counts(const Dataset& dataset, const Model& model,
                                            const BasisRequest& request,
                                            const std::set<std::size_t>& at_count,
                                            std::uint64_t rows);

/// True if it has a smooth that states no count.
bool has_open_counts(const BasisRequest& request);

}  // namespace basisfit
