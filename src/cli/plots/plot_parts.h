#pragma once

#include "model/predict/points.h"
#include "model/predict/predictors.h"
#include "report/plot/figures.h"

namespace basisfit {

constexpr std::size_t kMostFitPanels = 6, kCurvePoints = 600;

Axis axis_of(const Input& input);
Axis target_axis(const Schema& schema);

/// Gives a curve its value and bounds at the next place of its grid.
void extend(Curve& curve, const Prediction& prediction);
/// A faint curve for each of the columns of `draws` at these points, along one input.
void add_draws(std::vector<Curve>& curves, const RowStatistics& draws, const Model& model,
               const Points& points, std::size_t input);

}  // namespace basisfit
