#pragma once

#include "report/plot/canvas.h"
#include "report/plot/figures.h"

namespace basisfit {

void draw_on(Canvas& canvas, const CurveFigure& figure);
void draw_on(Canvas& canvas, const ResidualFigure& figure);
void draw_on(Canvas& canvas, const BasisFigure& figure);
void draw_on(Canvas& canvas, const PathFigure& figure);
void draw_on(Canvas& canvas, const SweepFigure& figure);
void draw_on(Canvas& canvas, const PanelsFigure& figure);
void draw_on(Canvas& canvas, const WeightsFigure& figure);

}  // namespace basisfit
