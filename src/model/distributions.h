#pragma once

#include <optional>

namespace basisfit {

/// The q with P(|T| < q) = level, for Student's t or, without degrees of freedom, the normal.
double critical_value(double level, std::optional<double> freedom);

/// P(|T| > |t|), or NaN if t is. Like the others, it is NaN for 0 degrees of freedom.
double two_sided_p(double t, std::optional<double> freedom);

/// P(F > f) for `count` and `freedom` degrees of freedom. Without the second, the variance is
/// known.
double f_tail(double f, double count, std::optional<double> freedom);

/// The f with P(F < f) = level.
double critical_f(double level, double count, std::optional<double> freedom);

}  // namespace basisfit
