#include "inference/loss_sums.h"

#include "design/scan.h"

namespace basisfit {
namespace {

class LossAccumulator : public Accumulator {
 public:
  LossAccumulator(Role role, std::span<const Model> models)
      : totals(models.size()),
        role_(role),
        models_(models),
        anchored_(basis(), models.front().anchor),
        weights_(models.size(), basis().size() + 1) {
    for (std::size_t k = 0; k < models.size(); ++k)
      weights_.row(k) = weights_about(models[k], models.front().anchor).t();
  }

  [[nodiscard]] const Basis& basis() const final { return models_.front().basis; }
  [[nodiscard]] std::size_t key_of(const RowKey& key) const override {
    return key.role == role_ ? 0 : kUnwanted;
  }

  Collect add(const DesignChunk& chunk) override {
    std::vector<LossSums> own(totals.size());
    chunk.for_each_block([&](const DesignBlock& block) {
      const arma::mat fitted = anchored_(block.terms).transposed_product(weights_).t();
      for (std::size_t k = 0; k < own.size(); ++k)
        own[k] += sums_of(block, fitted.colptr(k), models_[k].scale);
    });
    return [this, own = std::move(own)] {
      for (std::size_t k = 0; k < own.size(); ++k) totals[k] += own[k];
    };
  }

  std::vector<LossSums> totals;

 private:
  [[nodiscard]] LossSums sums_of(const DesignBlock& block, const double* fitted,
                                 double scale) const {
    const Loss& loss = *models_.front().schema.loss;
    const double anchor = models_.front().anchor.back();
    LossSums sums;
    for (arma::uword i = 0; i < block.weights.n_elem; ++i) {
      const double v = block.weights[i], eta = fitted[i] + anchor + block.offset(i),
                   residual = block.targets[i] - anchor - fitted[i];
      const Wide error =
          loss.family != nullptr ? block.response(i) - mean_at(loss.link(), eta) : residual;
      sums += {v, v * Wide{loss.value({block.response(i), eta, residual, scale / std::sqrt(v)})},
               v * error * error};
    }
    return sums;
  }

  Role role_;
  std::span<const Model> models_;
  Anchoring anchored_;
  arma::mat weights_;  ///< A row for each model.
};

}  // namespace

std::vector<LossSums> sum_losses(const Dataset& rows, Role role, std::span<const Model> models) {
  LossAccumulator sums(role, models);
  scan_design(role == Role::test && rows.test_file() != nullptr ? *rows.test_file() : rows, sums);
  return std::move(sums.totals);
}

void TargetSums::operator+=(const TargetSums& more) {
  if (more.weight == 0) return;
  const Wide distance = more.mean - mean, share = more.weight / (weight + more.weight);
  variation += more.variation + distance * distance * weight * share;
  mean += distance * share;
  weight += more.weight;
  of_rows += more.of_rows;
}

TargetSums sum_targets(const Dataset& rows) {
  const Family* const family = rows.schema().loss->family;
  return sum_over_rows(rows, Basis(), TargetSums(),
                       [&](TargetSums& sums, const DesignBlock& block) {
                         for (arma::uword i = 0; i < block.weights.n_elem; ++i) {
                           const double y = block.response(i), v = block.weights[i];
                           sums += {v, y, 0, family != nullptr ? family->of_row(y, v) : 0};
                         }
                       });
}

void set_loss_statistics(Statistics& statistics, const Loss& loss, const LossSums& sums,
                         const TargetSums& targets, Wide penalty, double divisor) {
  Statistics& s = statistics;
  const Wide rows = s.rows;
  s.loss = sums.loss / sums.weight;
  s.deviance = sums.loss;
  s.objective = (sums.loss + penalty) / divisor;
  s.rss = sums.squares;
  s.mse = sums.squares / sums.weight;
  s.r2 = targets.variation > 0 ? 1 - sums.squares / targets.variation : NAN;
  s.adj_r2 = rows > s.df ? 1 - (1 - s.r2) * (rows - 1) / (rows - s.df) : NAN;
  s.sigma = rows > s.df ? std::sqrt(sums.squares / (rows - s.df)) : NAN;
  s.sigma_ml = std::sqrt(sums.squares / rows);
  s.r2_within.reset();
  // A quantile's likelihood is the asymmetric Laplace distribution's, at its best scale.
  s.log_likelihood =
      loss.family != nullptr
          ? targets.of_rows + loss.family->of_fit(sums.loss, sums.weight)
          : rows * (std::log(*loss.quantile * (1 - *loss.quantile) / (sums.loss / rows)) - 1);
  const Wide parameters =
      s.df + (loss.family != nullptr && loss.family->has_noise_parameter ? 1 : 0);
  s.aic = -2 * s.log_likelihood + 2 * parameters;
  s.bic = -2 * s.log_likelihood + std::log(rows) * parameters;
}

}  // namespace basisfit
