#include "select/held_out.h"

#include "design/scan.h"

namespace basisfit {
namespace {

class HeldOutPredictor : public Accumulator {
 public:
  HeldOutPredictor(const RowRules& rules, Role role, std::span<const Predictor* const> predictors,
                   const HeldOutVisit& visit)
      : rules_(rules), role_(role), predictors_(predictors), visit_(visit) {}

  [[nodiscard]] const Basis& basis() const override { return predictors_.back()->model().basis; }

  [[nodiscard]] std::size_t key_of(const RowKey& key) const override {
    return key.role == role_ && predictors_[key.fold] != nullptr ? key.fold : kUnwanted;
  }

  Collect add(const DesignChunk& chunk) override {
    std::vector<Prediction> by_row(chunk.batch().rows());
    chunk.for_each_block([&](const DesignBlock& block) {
      const std::vector<Prediction> predictions =
          predictors_[block.key]->predict(block, chunk.batch());
      for (std::size_t i = 0; i < predictions.size(); ++i)
        by_row[block.inputs.rows[i]] = predictions[i];
    });
    return [this, batch = chunk.batch(), by_row = std::move(by_row)] {
      for (std::size_t row = 0; row < batch.rows(); ++row) {
        if (key_of(batch.keys[row]) != kUnwanted)
          visit_({batch, row, by_row[row], batch.time(row) - origin_of(batch.keys[row])});
      }
    };
  }

 private:
  [[nodiscard]] double origin_of(const RowKey& key) const {
    if (!rules_.origins.empty()) return rules_.origins[key.fold - 1];
    return rules_.window ? rules_.window->origin : NAN;
  }

  const RowRules& rules_;
  Role role_;
  std::span<const Predictor* const> predictors_;
  const HeldOutVisit& visit_;
};

}  // namespace

void predict_held_out(const Dataset& rows, Role role, std::span<const Predictor* const> predictors,
                      const HeldOutVisit& visit) {
  HeldOutPredictor predictor(rows.rules(), role, predictors, visit);
  scan_design(role == Role::test && rows.test_file() != nullptr ? *rows.test_file() : rows,
              predictor);
}

}  // namespace basisfit
