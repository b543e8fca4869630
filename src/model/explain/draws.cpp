#include "model/explain/draws.h"

#include <fmt/format.h>
#include <cmath>
#include <numbers>
#include "support/error.h"
#include "support/option.h"

namespace basisfit {
namespace {

/// By Box and Muller's method.
double normal_draw(Random& random) {
  const double radius = std::sqrt(-2 * std::log(1 - random.fraction()));
  return radius * std::cos(2 * std::numbers::pi * random.fraction());
}

CovarianceRoot root_to_draw_from(const Model& model) {
  if (model.uncertainty && !model.uncertainty->is_of_weights_only && !model.weak) {
    CovarianceRoot root = working_covariance(model);
    if (arma::all(root.signs > 0) && arma::all(root.independent >= 0)) return root;
  }
  throw UsageError(
      fmt::format("{} needs a covariance of all weights, and this model has none", option::kDraws),
      fmt::format("fit with {} gaussian, with smooth parts, or by plain least squares",
                  option::kPrior));
}

}  // namespace

RowStatistics draws_of(const Model& model, std::size_t count, Random& random) {
  const CovarianceRoot root = root_to_draw_from(model);
  const auto noise = [&](arma::uword size) {
    return arma::vec(size).imbue([&] { return normal_draw(random); }).eval();
  };
  RowStatistics columns;
  arma::mat weights(count, model.working_weights.size());
  for (std::size_t k = 0; k < count; ++k) {
    columns.names.push_back(fmt::format("draw{}", k + 1));
    arma::vec drawn = arma::vec(model.working_weights) + root.factor * noise(root.factor.n_cols);
    if (!root.independent.is_empty()) drawn += root.independent % noise(drawn.n_elem);
    weights.row(k) = drawn.t();
  }
  columns.of = [&model, weights,
                anchored = Anchoring(model.basis, model.anchor)](const DesignBlock& block) {
    arma::mat values = anchored(block.terms).transposed_product(weights).t() + model.anchor.back();
    if (!block.offsets.is_empty()) values.each_col() += block.offsets;
    values.transform([&](double fitted) { return in_units_of_target(model.schema, fitted); });
    return values;
  };
  return columns;
}

}  // namespace basisfit
