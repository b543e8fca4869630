#include "inference/reweighting.h"

#include <cmath>

#include "design/scan.h"
#include "inference/order_statistic.h"
#include "inference/residuals.h"

namespace basisfit {
namespace {

constexpr double kMedianOfNormal = 0.6745;

/// The sizes of the residuals, and how far they are from those of an earlier model.
class ResidualSizes : public Accumulator {
 public:
  ResidualSizes(const Model& model, const Model* before,
                const std::function<void(std::span<const double>)>& show)
      : model_(model), before_(before), show_(show) {}

  [[nodiscard]] const Basis& basis() const override { return model_.basis; }

  Collect add(const DesignChunk& chunk) override {
    arma::vec sizes;
    Wide changes = 0;
    chunk.for_each_block([&](const DesignBlock& block) {
      const arma::vec residuals = WeightedResiduals(model_, block).residuals;
      sizes = arma::join_cols(sizes, arma::abs(residuals));
      if (before_ != nullptr)
        changes +=
            std::pow(Wide{arma::norm(residuals - WeightedResiduals(*before_, block).residuals)}, 2);
    });
    return [this, sizes, changes] {
      show_({sizes.memptr(), sizes.n_elem});
      squared_changes += changes;
    };
  }

  Wide squared_changes = 0;

 private:
  const Model& model_;
  const Model* before_;
  const std::function<void(std::span<const double>)>& show_;
};

}  // namespace

Reweighting::Reweighting(const Loss& loss, const Dataset& rows, Model model,
                         const Reweighting* before)
    : loss_(loss), model_(std::move(model)) {
  const Model* earlier = before != nullptr && before->model_.basis.specs() == model_.basis.specs()
                             ? &before->model_
                             : nullptr;
  Wide mean_square = 0;
  scale_ = median_of([&](const auto& show) {
             ResidualSizes sizes(model_, earlier, show);
             const RowCounts counts = scan_design(rows, sizes);
             mean_square = sizes.squared_changes / counts.training;
           }) /
           kMedianOfNormal;
  if (earlier != nullptr) change_ = static_cast<double>(std::sqrt(mean_square) / scale_);
}

Reweighting::Rows Reweighting::of(const DesignBlock& block) const {
  const WeightedResiduals fitted(model_, block);
  const arma::vec predictions =
      fitted.z.times(model_.working_weights.data()) + model_.anchor.back();
  const arma::vec none(predictions.n_elem, arma::fill::value(NAN));
  Rows rows{none, none, none};
  for (arma::uword i = 0; i < none.n_elem; ++i) {
    if (block.row_key(i).role != Role::training) continue;
    const double root = fitted.roots[i];
    const WorkingRow row =
        loss_.working_row({block.targets[i], predictions[i], fitted.residuals[i] / root,
                           scale_ > 0 ? scale_ / root : HUGE_VAL});
    std::tie(rows.weights[i], rows.targets[i], rows.curvatures[i]) =
        std::tie(row.weight, row.target, row.curvature);
  }
  return rows;
}

Dataset Reweighting::applied_to(const Dataset& rows) const {
  return rows.reweighted([this](Batch& batch) {
    std::vector<double> factors(batch.rows(), 1), targets(batch.rows());
    for (std::size_t row = 0; row < batch.rows(); ++row) targets[row] = batch.response(row);
    for_each_training_block(batch, model_.basis, [&](const DesignBlock& block) {
      const Rows working = of(block);
      for (arma::uword i = 0; i < working.weights.n_elem; ++i) {
        factors[block.inputs.rows[i]] = working.weights[i];
        targets[block.inputs.rows[i]] = working.targets[i];
      }
    });
    batch.factors = std::move(factors);
    batch.working_targets = std::move(targets);
  });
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
    const Wide norm = arma::norm(weights % WeightedResiduals(model_, block).residuals);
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
  uncertainty.independent = unweighted->uncertainty->independent;
  for (std::vector<double>& direction : uncertainty.root_columns) {
    for (std::size_t j = 1; j < direction.size(); ++j)
      direction[0] += direction[j] * (model.anchor[j] - unweighted->anchor[j]);
  }
  return uncertainty;
}

}  // namespace basisfit
