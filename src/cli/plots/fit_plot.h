#pragma once

#include "cli/plots/plot_parts.h"
#include "cli/tables/prediction_table.h"
#include "report/plot/plot.h"

namespace basisfit {

/// A statistic per row, by which some rows stand out in a plot.
struct Highlight {
  enum class Kind {
    influential,  ///< Those with the largest values in its last column are labelled.
    turned_down   ///< Those with a weight below 1 are marked.
  };

  Kind kind = Kind::turned_down;
  RowStatistics values = {};  ///< Empty if no row stands out.
};

/// Of several fits, the first few get a panel each. `draws` is empty, or has the columns of drawn
/// curves for each model.
void plot_fit(Plot& plot, const Predictors& predictors, const PredictedRows& rows,
              const Highlight& highlight = {}, std::span<const RowStatistics> draws = {});
/// Those panels, without residuals. Curves run across `across`, or else across their own rows.
PanelsFigure fit_panels(const Predictors& predictors, const PredictedRows& rows,
                        const std::optional<Range>& across,
                        std::span<const RowStatistics> draws = {});

}  // namespace basisfit
