#pragma once

#include <vector>
#include "select/split_scores.h"

namespace basisfit {

// The least λ of a lasso's grid cost the most, and are seldom the best. The held-out error has
// *turned* once its rise above the minimum is more than any signal that is yet to enter could win
// back. Two things bound that signal: how far the training error can still fall, and how far the
// minimum lies above the noise that least squares leaves.

/// As `fit_bare`, but it ends well past the turn of these test rows. The λ must fall.
BareFit fit_until_turn(Estimator& estimator, TestRows test, const std::vector<double>& lambdas);

/// Cuts such fits to the λ that all have reached. Returns false if their pooled error has not
/// turned there, and the grid has more.
bool cut_at_turn(SplitScores& scores, std::size_t lambdas);

}  // namespace basisfit
