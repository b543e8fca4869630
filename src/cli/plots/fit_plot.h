#pragma once

#include "cli/tables/prediction_table.h"
#include "report/plot/plot.h"

namespace basisfit {

constexpr std::size_t kMostFitPanels = 6;

/// A statistic per row, by which some rows stand out in a plot.
struct Highlight {
  enum class Kind {
    influential,  ///< Those with the largest values in its last column are labelled.
    turned_down   ///< Those with a weight below 1 are marked.
  };

  Kind kind = Kind::turned_down;
  RowStatistics values = {};  ///< Empty if no row stands out.
};

/// Of several fits, the first few get a panel each.
void plot_fit(Plot& plot, const Predictors& predictors, const PredictedRows& rows,
              const Highlight& highlight = {});

/// Along the grid's first input, with a curve for each combination of the others.
void plot_grid(Plot& plot, const Arguments& arguments, const Predictors& predictors);

/// Requires a single input, with its extent.
void plot_basis(Plot& plot, const Schema& schema, const Basis& basis);

Axis axis_of(const Input& input);
Axis target_axis(const Schema& schema);

}  // namespace basisfit
