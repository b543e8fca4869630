#include "model/predictions.h"

#include <fmt/format.h>

#include <algorithm>

#include "design/scan.h"
#include "support/messages.h"
#include "support/text.h"

namespace basisfit {
namespace {

const Input* input_out_of_range(const Schema& schema, const double* values) {
  for (const Input& input : schema.inputs) {
    const double value = *values++;
    if ((value < input.extent.low || value > input.extent.high) && !input.is_category()) {
      return &input;
    }
  }
  return nullptr;
}

/// How many rows have some fault, and what the first of them shows.
template <class Example>
struct Occurrences {
  std::uint64_t rows = 0;
  const Example* first = nullptr;

  void add(const Example* example, std::uint64_t count = 1) {
    if (example == nullptr) return;
    rows += count;
    if (first == nullptr) first = example;
  }
};

std::string why_no_interval(const Model& model) {
  if (model.schema.error_column) {
    return fmt::format(
        "a prediction interval needs the row's own {}; --interval confidence does not",
        in_quotes(*model.schema.error_column));
  }
  if (model.uncertainty && model.uncertainty->subtracted > 0)
    return "two-way clusters give a negative variance there";
  return "rounding errors would swamp it; use fewer terms than rows, or --standardize";
}

/// The predictions that are in doubt.
struct Caveats {
  Occurrences<Input> outside;
  Occurrences<Dependence> broken;
  std::uint64_t without_interval = 0, undefined = 0, past_horizon = 0;

  void add(const Predictor& predictor, const double* inputs, const Prediction& prediction) {
    outside.add(input_out_of_range(predictor.model().schema, inputs));
    broken.add(prediction.broken);
    if (prediction.is_past_horizon) ++past_horizon;
    if (std::isnan(prediction.value)) {
      ++undefined;
    } else if (predictor.interval() && std::isnan(prediction.upper)) {
      ++without_interval;
    }
  }

  void add(const Caveats& more) {
    outside.add(more.outside.first, more.outside.rows);
    broken.add(more.broken.first, more.broken.rows);
    without_interval += more.without_interval;
    undefined += more.undefined;
    past_horizon += more.past_horizon;
  }

  void tell(const Model& model, const std::string& source, std::string_view noun) const {
    const auto some = [&](std::uint64_t count) { return source + ": " + counted(count, noun); };
    if (outside.rows > 0) {
      note(fmt::format("{} outside the range of the training rows, first in {}", some(outside.rows),
                       in_quotes(outside.first->name)));
    }
    if (broken.rows > 0) warn(broken_dependence(some(broken.rows), model, *broken.first));
    if (undefined > 0)
      warn(some(undefined) + " without a prediction, as a term has no value there");
    if (without_interval > 0)
      warn(some(without_interval) + " without an interval, as " + why_no_interval(model));
    if (past_horizon > 0) {
      warn(
          fmt::format("{} further ahead than the backtest's horizon of {:g}, where the band is too "
                      "narrow; fit with a longer --horizon",
                      some(past_horizon), model.timeline.value().horizon.value()));
    }
  }
};

class RowPredictor : public Accumulator {
 public:
  RowPredictor(const Predictor& predictor, const RowStatistics& statistics,
               const OnPredictions& visit)
      : predictor_(predictor), statistics_(statistics), visit_(visit) {}

  [[nodiscard]] const Basis& basis() const override { return predictor_.model().basis; }
  [[nodiscard]] std::optional<std::size_t> group_of(const RowKey&) const override { return 0; }

  Collect add(const DesignChunk& chunk) override {
    std::vector<Prediction> all(chunk.batch().rows());
    arma::mat statistics(all.size(), statistics_.names.size(), arma::fill::value(NAN));
    Caveats own;
    chunk.for_each_block([&](const DesignBlock& block) {
      const std::vector<Prediction> predictions = predictor_.predict(block, chunk.batch());
      const arma::mat more = statistics_.of ? statistics_.of(block) : arma::mat();
      for (std::size_t i = 0; i < predictions.size(); ++i) {
        const std::uint32_t row = block.inputs.rows[i];
        all[row] = predictions[i];
        if (!more.is_empty()) statistics.row(row) = more.row(i);
        own.add(predictor_, chunk.batch().inputs(row), all[row]);
      }
    });
    return [this, own, collect = visit_(chunk.batch(), all, statistics)] {
      caveats.add(own);
      collect();
    };
  }

  Caveats caveats;

 private:
  const Predictor& predictor_;
  const RowStatistics& statistics_;
  const OnPredictions& visit_;
};

}  // namespace

void predict_rows(const Dataset& dataset, const Predictor& predictor,
                  const std::vector<Field>& extra_fields, const RowStatistics& statistics,
                  const OnPredictions& visit) {
  const Phase phase("predict");
  RowPredictor rows(predictor, statistics, visit);
  scan_design(dataset, std::array<Accumulator*, 1>{&rows}, {.extra_fields = extra_fields});
  rows.caveats.tell(predictor.model(), dataset.table().name(), "row");
}

void predict_grid(const Predictor& predictor, std::span<const double> grid, const std::string& flag,
                  const std::function<void(double, const Prediction&)>& visit) {
  constexpr std::size_t kPointsAtOnce = 512;
  Caveats caveats;
  for (std::size_t first = 0; first < grid.size(); first += kPointsAtOnce) {
    const Points points(predictor.model().schema, 0,
                        grid.subspan(first, std::min(kPointsAtOnce, grid.size() - first)));
    const std::vector<Prediction> predictions = predictor.predict(points);
    for (std::size_t i = 0; i < points.size(); ++i) {
      caveats.add(predictor, points[i], predictions[i]);
      visit(*points[i], predictions[i]);
    }
  }
  caveats.tell(predictor.model(), flag, "point");
}

std::string broken_dependence(const std::string& rows, const Model& model,
                              const Dependence& dependence) {
  return fmt::format(
      "{} in which {} does not follow from the other terms as it did in every training row; the "
      "data cannot tell what to predict there, and that term's weight of 0 is arbitrary",
      rows, in_quotes(model.basis.names(model.schema)[dependence.term - 1]));
}

}  // namespace basisfit
