#pragma once

#include "dataset/dataset.h"
#include "inference/statistics.h"
#include "model/model.h"

namespace basisfit {

/// Of one model's predictions for some rows with the weights v.
struct LossSums {
  Wide weight = 0;
  Wide loss = 0;     ///< Σ v·loss
  Wide squares = 0;  ///< Σ v·(y − mean)²
  Wide sizes = 0;    ///< Σ v·|y − mean|, where it is needed

  void operator+=(const LossSums& more) {
    weight += more.weight;
    loss += more.loss;
    squares += more.squares;
    sizes += more.sizes;
  }
};

/// Those of several models with one basis, in one pass over the training rows or the test set.
std::vector<LossSums> sum_losses(const Dataset& rows, Role role, std::span<const Model> models);

/// What the statistics of a loss need of the training rows' targets.
struct TargetSums {
  Wide weight = 0, mean = 0, variation = 0;
  Wide of_rows = 0;  ///< Their share of a family's log-likelihood.

  void operator+=(const TargetSums& more);
};
TargetSums sum_targets(const Dataset& rows);

/// Puts those of a family or a quantile in the place of the statistics of its last round of least
/// squares. The objective is (Σ v·loss + `penalty`)/`divisor`.
void set_loss_statistics(Statistics& statistics, const Loss& loss, const LossSums& sums,
                         const TargetSums& targets, Wide penalty, double divisor);

}  // namespace basisfit
