#include "inference/huber.h"

#include <cmath>

#include "design/scan.h"
#include "inference/order_statistic.h"
#include "inference/residuals.h"

namespace basisfit {
namespace {

constexpr double kHuberCorner = 1.345, kMedianOfNormal = 0.6745;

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

HuberWeights::HuberWeights(const Dataset& rows, Model model, const HuberWeights* before)
    : model_(std::move(model)) {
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

arma::vec HuberWeights::of(const DesignBlock& block) const {
  arma::vec weights = WeightedResiduals(model_, block).residuals;
  for (arma::uword i = 0; i < weights.n_elem; ++i) {
    const double size = std::abs(weights[i]), corner = kHuberCorner * scale_;
    weights[i] = block.row_key(i).role != Role::training
                     ? NAN
                     : (size > corner && corner > 0 ? corner / size : 1);
  }
  return weights;
}

std::vector<double> HuberWeights::of(const Batch& batch) const {
  std::vector<double> factors(batch.rows(), 1);
  for_each_training_block(batch, model_.basis, [&](const DesignBlock& block) {
    const arma::vec weights = of(block);
    for (arma::uword i = 0; i < weights.n_elem; ++i) factors[block.inputs.rows[i]] = weights[i];
  });
  return factors;
}

void HuberWeights::Sums::operator+=(const Sums& more) {
  rows += more.rows;
  turned_down += more.turned_down;
  weights += more.weights;
  squares += more.squares;
}

// Huber (1981), section 7.6. Only the rows that keep their weight hold the fit, and the second
// factor allows for their count being random.
double HuberWeights::Sums::sigma(double df) const {
  const double kept = 1 - turned_down / rows;
  return static_cast<double>(std::sqrt(squares / (rows - df))) / kept *
         (1 + df / (rows - 1) * (1 - kept) / kept);
}

HuberWeights::Sums HuberWeights::sums(const Dataset& rows) const {
  return sum_over_rows(rows, model_.basis, Sums(), [&](Sums& sums, const DesignBlock& block) {
    const arma::vec weights = of(block);
    const Wide norm = arma::norm(weights % WeightedResiduals(model_, block).residuals);
    sums += {static_cast<double>(weights.n_elem), static_cast<double>(arma::accu(weights < 1)),
             arma::accu(weights), norm * norm};
  });
}

}  // namespace basisfit
