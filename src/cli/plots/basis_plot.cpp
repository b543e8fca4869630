#include "cli/plots/basis_plot.h"

#include "cli/plots/plot_parts.h"

namespace basisfit {

void plot_basis(Plot& plot, const Schema& schema, const Basis& basis) {
  const Input& input = schema.inputs.front();
  const Range across = plot.options().x.value_or(Range{input.extent.low, input.extent.high});
  BasisFigure figure{axis_of(input), evenly_spaced(across.low, across.high, kCurvePoints), {}};
  const arma::mat terms = Points(schema, 0, figure.grid).terms(basis).full();
  for (const std::string& name : basis.names(schema)) {
    const arma::uword column = figure.functions.size() + 1;
    figure.functions.push_back({name, {terms.begin_col(column), terms.end_col(column)}});
  }
  plot.draw(figure);
}

}  // namespace basisfit
