#include "model/predict/caveats.h"

#include <fmt/format.h>

#include "support/messages.h"
#include "support/text.h"

namespace basisfit {
namespace {

/// A forecast lies beyond the training times by its nature.
const Input* input_out_of_range(const Model& model, const double* values) {
  const Schema& schema = model.schema;
  const auto is_time = [&](std::size_t j) {
    return schema.inputs[j].name == model.timeline.value().column;
  };
  for (const Input& input : schema.inputs) {
    const double value = *values++;
    if (!(value < input.extent.low || value > input.extent.high) || input.is_category() ||
        is_lag_of_target(input, schema))
      continue;
    const bool follows_time =
        model.timeline &&
        (input.is_derived() ? std::ranges::any_of(input.expression->inputs(), is_time)
                            : input.name == model.timeline->column);
    if (!follows_time) return &input;
  }
  return nullptr;
}

std::string why_no_interval(const Model& model) {
  if (model.schema.error_column) {
    return fmt::format("a prediction interval needs the row's own {}; {} confidence does not",
                       in_quotes(*model.schema.error_column), option::kInterval);
  }
  if (model.uncertainty &&
      (model.uncertainty->blind > 0 || arma::any(arma::vec(model.uncertainty->independent) < 0)))
    return "a single cluster or row determines the fit there";
  if (model.uncertainty && model.uncertainty->subtracted > 0)
    return "two-way clusters give a negative variance there";
  return fmt::format("rounding errors would swamp it; use fewer terms than rows, or {}",
                     option::kStandardize);
}

}  // namespace

void Caveats::add(const Predictor& predictor, const double* inputs, const Prediction& prediction) {
  outside.add(input_out_of_range(predictor.model(), inputs));
  broken.add(prediction.broken);
  if (prediction.is_past_horizon) ++past_horizon;
  if (std::isnan(prediction.value)) {
    if (prediction.broken == nullptr) ++undefined;
  } else if (predictor.interval() && std::isnan(prediction.upper) && !prediction.is_past_horizon) {
    ++without_interval;
  }
}

void Caveats::add(const Caveats& more) {
  outside.add(more.outside.first, more.outside.rows);
  broken.add(more.broken.first, more.broken.rows);
  without_interval += more.without_interval;
  undefined += more.undefined;
  past_horizon += more.past_horizon;
  without_fit += more.without_fit;
  add_unseen(absent, more.absent);
  if (new_groups.count == 0) new_groups.first = more.new_groups.first;
  new_groups.count += more.new_groups.count;
}

void Caveats::tell(const Model& model, const std::string& source, std::string_view noun) const {
  const auto some = [&](std::uint64_t count) { return source + ": " + counted(count, noun); };
  if (outside.rows > 0) {
    note(fmt::format("{} outside the range of the training rows, first in {}", some(outside.rows),
                     in_quotes(outside.first->name)));
  }
  if (broken.rows > 0) {
    warn(broken_dependence(
        some(broken.rows), model, *broken.first,
        mean_is_broken ? fmt::format("that term counts as 0; an input's mean is a value "
                                     "that no row has, and {} sets another",
                                     option::kAt)
                       : "predictions are left empty, and any scores count that term as 0"));
  }
  if (without_fit > 0)
    warn(some(without_fit) + " without a prediction, as the fit of their group failed");
  if (undefined > 0) warn(some(undefined) + " without a prediction, as a term has no value there");
  if (without_interval > 0)
    warn(some(without_interval) + " without an interval, as " + why_no_interval(model));
  if (past_horizon > 0) {
    warn(
        fmt::format("{} further ahead than the backtest's horizon of {:g}, and so without a band; "
                    "fit with a longer {}",
                    some(past_horizon), model.timeline.value_or(Timeline()).horizon.value_or(NAN),
                    option::kHorizon));
  }
}

std::string broken_dependence(const std::string& rows, const Model& model,
                              const Dependence& dependence, std::string_view outcome) {
  if (!dependence.separated.empty()) {
    return fmt::format(
        "{} without a prediction or a score, as an infinite weight on {} would decide it; {} ridge "
        "gives one",
        rows, dependence.separated, option::kSolver);
  }
  return fmt::format(
      "{} in which {} does not follow from the other terms as it did in every training row; the "
      "data cannot tell what to predict there, so {}",
      rows, in_quotes(model.basis.names(model.schema)[dependence.term - 1]), outcome);
}

}  // namespace basisfit
