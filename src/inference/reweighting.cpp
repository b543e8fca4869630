#include "inference/reweighting.h"

#include <cmath>

#include "design/scan.h"
#include "inference/order_statistic.h"
#include "inference/residuals.h"
#include "linalg/add_scaled.h"
#include "linalg/triangle.h"
#include "model/level_directions.h"

namespace basisfit {
Reweighting::Reweighting(const Dataset& rows, Model model, const Reweighting* before,
                         ScaleRule rule)
    : loss_(*model.schema.loss), model_(std::move(model)), anchored_(model_.basis, model_.anchor) {
  const bool compares = before != nullptr && before->model_.basis.specs() == model_.basis.specs();
  if (compares) lengthen_step(*before);
  const arma::vec change = stride_ * step_;
  Wide mean_square = 0;
  scale_ = quantile_of(
               [&](const auto& show) {
                 Wide squares = 0;
                 const RowCounts counts = scan_blocks(
                     rows, model_.basis, [&](const DesignBlock& block, const Batch&) -> Collect {
                       const WeightedResiduals own(model_, block, anchored_);
                       const Wide moved =
                           compares ? length(own.roots % own.z.times(change.memptr())) : 0;
                       return [&, moved,
                               sizes = arma::vec(arma::abs(
                                   loss_.is_gaussian() ? own.residuals
                                                       : arma::vec(own.residuals / own.roots)))] {
                         show({sizes.memptr(), sizes.n_elem});
                         squares += moved * moved;
                       };
                     });
                 mean_square = squares / counts.training;
               },
               rule.share) /
           rule.unit;
  if (compares) change_ = static_cast<double>(std::sqrt(mean_square) / scale_);
}

// Each round leaves about the same share of the way, which two steps show. A round minimizes a
// quadratic bound on the loss, so any stride below 2 still lowers it.
void Reweighting::lengthen_step(const Reweighting& before) {
  constexpr double kLongestStride = 1.8;
  step_ = arma::vec(model_.working_weights) - weights_about(before.model_, model_.anchor);
  if (before.step_.is_empty()) return;
  const double left = arma::dot(step_, before.step_) / arma::dot(before.step_, before.step_);
  if (left < 1) stride_ = std::clamp(before.stride_ / (1 - left), 1.0, kLongestStride);
  add_scaled(model_.working_weights.data(), stride_ - 1, step_.memptr(), step_.n_elem);
}

WorkingRows Reweighting::of(const DesignBlock& block) const {
  const WeightedResiduals fitted(model_, block, anchored_);
  const arma::vec predictions = fitted.fitted + model_.anchor.back();
  WorkingRows rows(predictions.n_elem);
  for (arma::uword i = 0; i < predictions.n_elem; ++i) {
    if (block.row_key(i).role != Role::training) continue;
    const double inverse = 1 / fitted.roots[i];
    const double scale = loss_.is_gaussian() ? scale_ * inverse : scale_;
    rows.set(block, i,
             loss_.working_row({block.response(i), predictions[i] + block.offset(i),
                                fitted.residuals[i] * inverse, scale_ > 0 ? scale : HUGE_VAL}));
  }
  return rows;
}

Dataset Reweighting::applied_to(const Dataset& rows) const {
  return with_working_rows(rows, model_.basis, std::bind_front(&Reweighting::of, this));
}

void Reweighting::Sums::operator+=(const Sums& more) {
  rows += more.rows;
  turned_down += more.turned_down;
  weights += more.weights;
  curvatures += more.curvatures;
  squared_curvatures += more.squared_curvatures;
  own_weights += more.own_weights;
  squares += more.squares;
}

// Huber (1981), section 7.6. The mean curvature holds the fit, and the second factor allows for
// its being random.
double Reweighting::Sums::sigma(double df) const {
  const double mean = curvatures / rows, variance = squared_curvatures / rows - mean * mean;
  return static_cast<double>(std::sqrt(squares / (rows - df))) / mean *
         (1 + df / (rows - 1) * variance / (mean * mean));
}

Reweighting::Sums Reweighting::sums(const Dataset& rows) const {
  return sum_over_rows(rows, model_.basis, Sums(), [&](Sums& sums, DesignBlock block) {
    const auto [weights, targets, bends] = of(block);
    block.targets = targets;
    const Wide norm = arma::norm(weights % WeightedResiduals(model_, block, anchored_).residuals);
    sums += {static_cast<double>(weights.n_elem),
             static_cast<double>(arma::accu(weights < 1)),
             arma::accu(weights),
             arma::accu(bends),
             arma::dot(bends, bends),
             arma::accu(block.weights),
             norm * norm};
  });
}

// Least squares takes the directions of the rows with their own weights. With priors, the weighted
// ones stand for them.
Uncertainty Reweighted::uncertainty_of(const Model& model, double df) const {
  Uncertainty uncertainty = model.uncertainty.value();
  const bool is_plain = uncertainty.freedom && unweighted && unweighted->uncertainty &&
                        unweighted->basis.specs() == model.basis.specs();
  uncertainty.sigma = sums.sigma(df) * (is_plain ? 1 : std::sqrt(sums.weights / sums.rows));
  uncertainty.name = "Huber's, for the reweighting";
  if (!is_plain) return uncertainty;
  uncertainty.root_columns = unweighted->uncertainty->root_columns;
  uncertainty.of_levels = unweighted->uncertainty->of_levels;
  uncertainty.independent = unweighted->uncertainty->independent;
  spell_out_levels(uncertainty);
  for (std::vector<double>& direction : uncertainty.root_columns) {
    for (std::size_t j = 1; j < direction.size(); ++j)
      direction[0] += direction[j] * (model.anchor[j] - unweighted->anchor[j]);
  }
  return uncertainty;
}

}  // namespace basisfit
