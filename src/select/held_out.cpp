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
        if (key_of(batch.keys[row]) != kUnwanted && batch.keys[row].has_inputs)
          visit_({batch, row, by_row[row], batch.time(row) - origin_of(batch.keys[row]),
                  batch.keys[row].fold});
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
  if (role == Role::training || !is_recursive(rows.schema())) {
    scan_design(role == Role::test && rows.test_file() != nullptr ? *rows.test_file() : rows,
                predictor);
    return;
  }
  const Model& model = predictors.front()->model();
  scan_design(ForecastTest(rows, rows.rules().window ? rows.rules().window->origin
                                                     : model.timeline.value().last)
                  .rows_for(model),
              predictor);
}

ForecastTest::ForecastTest(const Dataset& rows, double origin)
    : rows_(rows.test_file() != nullptr ? *rows.test_file() : rows), origin_(origin) {
  const History& history = *rows_.rules().history;
  const std::size_t field = rows_.field_map().place.value();
  const Basis none;
  const auto work = [&](const Batch& batch) -> Collect {
    return [&, batch] {
      DesignChunk(batch, none, 0).for_each_block([&](const DesignBlock& all) {
        std::vector<std::uint32_t> tested;
        std::ranges::copy_if(all.inputs.rows, std::back_inserter(tested),
                             [&](std::uint32_t row) { return batch.keys[row].role == Role::test; });
        if (tested.empty()) return;
        const auto place_of = [&](std::uint32_t row) {
          return static_cast<std::uint32_t>(batch.inputs(row)[field]);
        };
        if (!recursion_)
          recursion_.emplace(rows_.schema(), history, history.group(place_of(tested.front())),
                             origin, Recursion::Targets::unseen);
        for (const std::uint32_t row : tested)
          has_earlier_rows_ = has_earlier_rows_ || history.time(place_of(row)) <= origin;
        recursion_->add(DesignChunk(batch, none, 0).block_of(tested, 0), field);
      });
    };
  };
  Messages().capture(
      [&] { with_stand_ins(rows_, [=](std::uint32_t) { return origin; }).scan({.work = work}); });
}

Dataset ForecastTest::rows_for(const Model& model) {
  if (!recursion_) return rows_;
  recursion_->run(model);
  return rows_.changing_lags(lags_of(std::array{&std::as_const(*recursion_)}, rows_.schema()));
}

LossSums ForecastTest::sums(const Model& model) {
  LossSums sums;
  const Schema& schema = rows_.schema();
  const auto add = [&](double response, double weight, double fitted) {
    const Loss& loss = *schema.loss;
    const Wide error = std::isinf(fitted) ? fitted : response - mean_at(loss.link(), fitted);
    const Wide own =
        !loss.reweighs() || std::isinf(fitted)
            ? error * error
            : loss.value({response, fitted, response - fitted, model.scale / std::sqrt(weight)});
    if (!std::isnan(error)) sums += {weight, weight * own, weight * error * error};
  };
  if (!recursion_) return sums;
  recursion_->run(model);
  for (const Recursion::Row& row : recursion_->rows()) {
    if (!std::isnan(row.response)) add(row.response, row.weight, row.fitted);
  }
  if (!has_earlier_rows_) return sums;
  const Predictor predictor(model, std::nullopt);
  const History& history = *rows_.rules().history;
  const HeldOutVisit visit = [&](const HeldOutRow& held) {
    if (history.time(static_cast<std::uint32_t>(
            held.batch.inputs(held.row)[*rows_.field_map().place])) <= origin_)
      add(held.batch.response(held.row), held.batch.weight(held.row), held.prediction.fitted);
  };
  const std::array predictors{&predictor};
  HeldOutPredictor earlier(rows_.rules(), Role::test, predictors, visit);
  scan_design(rows_, earlier);
  return sums;
}

}  // namespace basisfit
