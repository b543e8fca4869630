#include "model/scores.h"

#include <array>

#include "design/scan.h"

namespace basisfit {
namespace {

struct ScoreSums {
  std::uint64_t rows = 0, with_interval = 0, covered = 0;
  Wide weight = 0, squares = 0, sizes = 0;
  Wide mean = 0, variation = 0;  ///< Of the target.

  void operator+=(const ScoreSums& more) {
    if (more.rows == 0) return;
    const Wide distance = more.mean - mean;
    const Wide share = more.weight / (weight + more.weight);
    variation += more.variation + distance * distance * weight * share;
    mean += distance * share;
    rows += more.rows;
    with_interval += more.with_interval;
    covered += more.covered;
    weight += more.weight;
    squares += more.squares;
    sizes += more.sizes;
  }
};

class Scorer : public Accumulator {
 public:
  explicit Scorer(const Predictor& predictor) : predictor_(predictor) {}

  [[nodiscard]] const Basis& basis() const override { return predictor_.model().basis; }
  [[nodiscard]] std::optional<std::size_t> group_of(const RowKey& key) const override {
    return key.role == Role::test ? std::optional<std::size_t>(0) : std::nullopt;
  }

  Collect add(const DesignChunk& chunk) override {
    const Batch& batch = chunk.batch();
    ScoreSums sums;
    chunk.for_each_block([&](const DesignBlock& block) {
      const std::vector<Prediction> predictions = predictor_.predict(block, batch);
      for (std::size_t i = 0; i < predictions.size(); ++i) {
        const Prediction& predicted = predictions[i];
        const double target = batch.target(block.inputs.rows[i]);
        const Wide error =
            block.targets[i] - (batch.log_target ? std::log(predicted.value) : predicted.value);
        if (!std::isfinite(block.targets[i])) continue;
        const Wide weight = std::isnan(block.weights[i]) ? 1 : block.weights[i];
        sums += {.rows = 1,
                 .with_interval = std::isnan(predicted.upper) ? 0U : 1U,
                 .covered = predicted.lower <= target && target <= predicted.upper ? 1U : 0U,
                 .weight = weight,
                 .squares = weight * error * error,
                 .sizes = weight * std::abs(error),
                 .mean = block.targets[i]};
      }
    });
    return [this, sums] { total += sums; };
  }

  ScoreSums total;

 private:
  const Predictor& predictor_;
};

}  // namespace

Scores score_test_rows(const Dataset& dataset, const Predictor& predictor) {
  Scorer scorer(predictor);
  scan_design(dataset, std::array<Accumulator*, 1>{&scorer});
  const ScoreSums& sums = scorer.total;
  return {sums.rows, sums.squares / sums.weight, sums.sizes / sums.weight,
          sums.variation > 0 ? 1 - sums.squares / sums.variation : NAN,
          static_cast<Wide>(sums.covered) / sums.with_interval};
}

}  // namespace basisfit
