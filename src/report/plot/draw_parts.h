#pragma once

#include <vector>

#include "report/plot/canvas.h"
#include "report/plot/figures.h"

namespace basisfit {

// What several figures are made of.

inline constexpr Pen kGuide{.colour = colour::kBlack, .size = 1, .dashes = 2, .letter = '.'};

/// Over `range`, padded by `share` of it.
Scale scale_of(const Axis& axis, Range range, double share);

/// A line with its band or, along the levels of a category, a mark and a bar for each. What lies
/// outside `heights` is cut off.
void draw_fitted(Canvas& canvas, const Curve& curve, bool by_level, const Scale& x, const Scale& y,
                 Pen pen, std::string_view band_name = {});

/// The curve that the user has named, across this range. Empty if there is none, or the axis is no
/// numeric input.
Curve known_curve(Canvas& canvas, const Axis& axis, Range across);
/// That, and the faint ones among `curves`.
void draw_background(Canvas& canvas, const Curve& known, std::span<const Curve> curves,
                     const Scale& x, const Scale& y);

}  // namespace basisfit
