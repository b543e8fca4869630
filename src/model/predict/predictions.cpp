#include "model/predict/predictions.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include <deque>
#include "dataset/encoder.h"
#include "dataset/fills.h"
#include "design/scan.h"
#include "model/predict/caveats.h"
#include "model/predict/recursion.h"
#include "support/messages.h"
#include "support/text.h"
#include "support/text_index.h"
#include "table/pipeline.h"

namespace basisfit {
namespace {

/// Sends the rows of each batch to the models of their groups.
class Router {
 public:
  Router(const Predictors& predictors, std::span<const RowStatistics> statistics, Unseen unseen,
         OnPredictedBlock on_block = {})
      : predictors_(predictors),
        names_(predictors.models().names),
        statistics_(statistics),
        unseen_(unseen),
        on_block_(std::move(on_block)),
        refillable_(refillable_inputs(predictors.models().first().schema)),
        own_levels_(predictors.models().own_level_inputs()) {
    for (const GroupKey& group : names_.groups) numbers_.add(group);
    for (const RowStatistics& own : statistics) columns_ = std::max(columns_, own.names.size());
  }

  struct Routed {
    std::vector<PredictedBatch> by_target;
    std::vector<std::size_t> groups;
    Caveats caveats = {};
    std::vector<Collect> of_blocks = {};
  };

  [[nodiscard]] Routed predict(const Batch& batch) const {
    const PredictedBatch blank{std::vector<Prediction>(batch.rows()),
                               arma::mat(batch.rows(), columns_, arma::fill::value(NAN))};
    Routed routed{std::vector(names_.targets.size(), blank),
                  std::vector<std::size_t>(batch.rows())};
    if (names_.is_single()) {
      predict_with(0, batch, {}, routed.by_target.front(), routed);
      return routed;
    }
    const std::vector<std::size_t>& fields = batch.field_map->groups;
    std::map<std::size_t, std::vector<std::uint32_t>> rows;
    const std::size_t none = names_.groups.size();
    for (std::uint32_t row = 0; row < batch.rows(); ++row) {
      routed.groups[row] = none;
      if (std::ranges::any_of(
              fields, [&](std::size_t field) { return std::isnan(batch.block->row(row)[field]); }))
        continue;
      routed.groups[row] = group_of(key_of(*batch.block, row, fields), batch, row, routed.caveats);
      if (routed.groups[row] < none || unseen_ == Unseen::average)
        rows[routed.groups[row]].push_back(row);
    }
    for (const auto& [group, some] : rows) {
      for (std::size_t target = 0; target < names_.targets.size(); ++target) {
        if (group == none) {
          average(batch, some, target, routed.by_target[target]);
        } else {
          predict_rows_of(group * names_.targets.size() + target, batch, some,
                          routed.by_target[target], routed);
        }
      }
    }
    return routed;
  }

  void warn_of_new(const Caveats& caveats, const RowRules& rules) const {
    warn_of_unseen(caveats.absent, predictors_.models().first().schema, rules);
    if (caveats.new_groups.count == 0) return;
    const std::string fate =
        unseen_ == Unseen::missing ? "the prediction is left empty"
        : unseen_ == Unseen::average
            ? "taken as the average of the groups' predictions"
            : fmt::format("taken as the first group; {} average is usually nearer the truth",
                          option::kUnseen);
    (rules.purpose == Purpose::predict ? note : warn)(
        fmt::format("{}: {} of a group that the fit has not seen, such as {}: {}", option::kBy,
                    counted(caveats.new_groups.count, "row"), caveats.new_groups.first, fate));
  }

 private:
  std::size_t group_of(const GroupKey& key, const Batch& batch, std::size_t row,
                       Caveats& caveats) const {
    if (const auto found = numbers_.find(key); found != TextIndex::kAbsent) return found;
    if (batch.keys[row].role == Role::left_out) return names_.groups.size();
    const std::string name = FitNames{names_.group_columns, {key}}.name(0);
    if (unseen_ == Unseen::error) {
      throw Error(
          fmt::format("{}: the model has not seen the group {}", batch.block->place(row), name),
          fmt::format("use {} average for the mean of the groups, {} missing for an empty "
                      "prediction, or {} baseline for the first group",
                      option::kUnseen, option::kUnseen, option::kUnseen));
    }
    if (caveats.new_groups.count++ == 0) caveats.new_groups.first = name;
    return unseen_ == Unseen::baseline ? 0 : names_.groups.size();
  }

  /// Row i of `batch` is row `places[i]` of the result, or row i if there are no places.
  void predict_with(std::size_t fit, const Batch& batch, std::span<const std::uint32_t> places,
                    PredictedBatch& result, Routed& routed) const {
    const Predictor& predictor = *predictors_[fit];
    DesignChunk(batch, predictor.model().basis, fit % names_.targets.size())
        .for_each_block([&](const DesignBlock& block) {
          const std::vector<Prediction> predictions = predictor.predict(block, batch);
          const arma::mat more = !statistics_.empty() && statistics_[fit].of
                                     ? statistics_[fit].of(block)
                                     : arma::mat();
          for (std::size_t i = 0; i < predictions.size(); ++i) {
            const std::uint32_t row = block.inputs.rows[i],
                                place = places.empty() ? row : places[row];
            result.predictions[place] = predictions[i];
            if (!more.is_empty()) result.statistics.row(place) = more.row(i);
            routed.caveats.add(predictor, batch.inputs(row), predictions[i]);
          }
          if (on_block_) routed.of_blocks.push_back(on_block_(fit, block, predictions));
        });
  }

  /// Copies the rows into a batch of their own, with this fit's fills. The levels that it lacks are
  /// new.
  void predict_rows_of(std::size_t fit, const Batch& batch, std::span<const std::uint32_t> rows,
                       PredictedBatch& result, Routed& routed) const {
    Caveats& caveats = routed.caveats;
    if (predictors_[fit] == nullptr) {
      caveats.without_fit += rows.size();
      return;
    }
    const Schema& schema = predictors_[fit]->model().schema;
    Batch own{batch.block, {}, {}, batch.field_map, batch.log_target, &schema};
    for (const std::uint32_t row : rows) {
      RowKey& key = own.keys.emplace_back(batch.keys[row]);
      const auto cells = own.encoded.insert(own.encoded.end(), batch.inputs(row),
                                            batch.inputs(row) + batch.block->width);
      refill(schema, refillable_, batch.block->row(row), &*cells);
      if (key.role == Role::training && std::isnan(batch.target(row, fit % names_.targets.size())))
        key.role = Role::left_out;
      for (std::size_t j = 0; key.has_inputs && j < schema.inputs.size(); ++j) {
        if (!schema.inputs[j].is_category()) continue;
        const LevelList& all = batch.schema->inputs[j].levels;
        const auto shared = static_cast<std::size_t>(cells[j]);
        if (std::ranges::count(own_levels_, j) > 0)
          cells[j] = shared < all.size() ? schema.inputs[j].levels.number_of(all[shared])
                                         : schema.inputs[j].new_level();
        if (!std::isnan(cells[j]) && !is_absent(schema, j, cells[j])) continue;
        const std::string& level = all[shared];
        // A model that imputes takes any gap, also if this group had none.
        const bool is_filled = schema.inputs[j].fill && std::isnan(batch.block->row(row)[j]);
        cells[j] = key.role == Role::left_out
                       ? NAN
                       : unseen_level(
                             schema.inputs[j], is_filled ? Unseen::average : unseen_, level, key,
                             [&] { return batch.block->place(row); }, true);
        key.has_inputs = !std::isnan(cells[j]);
        if (key.role != Role::left_out && !is_filled && caveats.absent[j].count++ == 0)
          caveats.absent[j].first = level;
      }
    }
    predict_with(fit, own, rows, result, routed);
  }

  /// Each group counts once. There is no interval for a group that was not seen.
  void average(const Batch& batch, std::span<const std::uint32_t> rows, std::size_t target,
               PredictedBatch& result) const {
    PredictedBatch one = result;
    Routed ignored;
    double count = 0;
    for (std::size_t fit = target; fit < names_.size(); fit += names_.targets.size()) {
      if (predictors_[fit] == nullptr) continue;
      predict_rows_of(fit, batch, rows, one, ignored);
      ++count;
      for (const std::uint32_t row : rows) {
        double& mean = result.predictions[row].value;
        mean = count == 1 ? one.predictions[row].value
                          : std::lerp(mean, one.predictions[row].value, 1 / count);
      }
    }
  }

  const Predictors& predictors_;
  const FitNames& names_;
  std::span<const RowStatistics> statistics_;
  Unseen unseen_;
  OnPredictedBlock on_block_;
  std::vector<std::size_t> refillable_, own_levels_;
  std::size_t columns_ = 0;
  TextIndex numbers_;
};

}  // namespace

namespace {

/// The rows in which, after each model's last time, the lags of the target are forecasts. Rows that
/// are only predicted use the targets that they have, and their lead counts from the last of those.
Dataset with_forecasts(const Dataset& dataset, const Predictors& predictors) {
  const History& history = *dataset.rules().history;
  const ModelSet& models = predictors.models();
  const bool sees_targets = dataset.rules().purpose == Purpose::predict;
  std::deque<Recursion> recursions;
  std::vector<const Model*> their_models;
  std::vector<Recursion*> by_fit(models.names.size());
  std::vector<double> origins(history.groups().size(), HUGE_VAL);
  for (std::size_t fit = 0; fit < by_fit.size(); ++fit) {
    const std::uint32_t group = history.groups().find(models.names.groups[fit]);
    if (group == TextIndex::kAbsent || predictors[fit] == nullptr) continue;
    const Model& model = *their_models.emplace_back(&predictors[fit]->model());
    origins[group] = model.timeline.value().last;
    by_fit[fit] = &recursions.emplace_back(
        dataset.schema(), history, group, origins[group],
        sees_targets ? Recursion::Targets::seen : Recursion::Targets::unseen);
  }
  const auto take = [&](std::size_t fit, const DesignBlock& block, auto) {
    if (by_fit[fit] != nullptr) by_fit[fit]->add(block, *dataset.field_map().place);
    return Collect();
  };
  const Router router(predictors, {}, dataset.rules().unseen, take);
  Messages().capture([&] {
    with_stand_ins(dataset, [&](std::uint32_t group) {
      return origins[group];
    }).scan({.work = [&](const Batch& batch) {
      std::ignore = router.predict(batch);
      return Collect();
    }});
  });
  work_in_order(recursions.size(), 16, [&](std::size_t first, std::size_t end) {
    for (; first < end; ++first) recursions[first].run(*their_models[first]);
    return Collect();
  });
  std::vector<const Recursion*> all;
  all.reserve(recursions.size());
  for (const Recursion& one : recursions) all.push_back(&one);
  return dataset.changing_lags(
      [&history, sees_targets, origins, time = *dataset.field_map().time,
       set_lags = lags_of(all, dataset.schema())](std::uint32_t place, double* cells) {
        set_lags(place, cells);
        const std::uint32_t known = history.known_before(place);
        const double origin = origins[history.group(place)];
        if (sees_targets && known != History::kNowhere && cells[time] > origin)
          cells[time] = origin + (cells[time] - history.time(known));
      });
}

void route(const Dataset& dataset, const Predictors& predictors, const Router& router,
           const std::vector<Field>& extra_fields, const OnPredictions& visit) {
  const Phase phase("predict");
  Caveats caveats;
  const auto work = [&](const Batch& batch) -> Collect {
    Router::Routed routed = router.predict(batch);
    routed.of_blocks.push_back(visit ? visit(batch, routed.by_target, routed.groups) : Collect());
    return [&caveats, collect = in_turn(std::move(routed.of_blocks)),
            own = std::move(routed.caveats)] {
      caveats.add(own);
      collect();
    };
  };
  (is_recursive(dataset.schema()) ? with_forecasts(dataset, predictors) : dataset)
      .scan({.work = work, .extra_fields = extra_fields});
  router.warn_of_new(caveats, dataset.rules());
  caveats.tell(predictors.models().first(), dataset.table().name(),
               predictors.models().names.targets.size() > 1 ? "prediction" : "row");
}

}  // namespace

void predict_rows(const Dataset& dataset, const Predictors& predictors,
                  const std::vector<Field>& extra_fields, std::span<const RowStatistics> statistics,
                  const OnPredictions& visit) {
  route(dataset, predictors, Router(predictors, statistics, dataset.rules().unseen), extra_fields,
        visit);
}

void predict_blocks(const Dataset& dataset, const Predictors& predictors,
                    const OnPredictedBlock& visit) {
  route(dataset, predictors, Router(predictors, {}, dataset.rules().unseen, visit), {}, {});
}

void predict_points(const Predictor& predictor, const RowStatistics& statistics,
                    const std::string& source, const std::function<std::optional<Points>()>& next,
                    const std::function<void(const Points&, const PredictedBatch&)>& visit) {
  Caveats caveats;
  caveats.mean_is_broken =
      predictor.predict(Points(predictor.model().schema, 1)).front().broken != nullptr;
  while (const std::optional<Points> points = next()) {
    PredictedBatch predicted{
        predictor.predict(*points),
        statistics.of ? statistics.of(points->block(predictor.model().basis)) : arma::mat()};
    for (std::size_t i = 0; i < points->size(); ++i) {
      caveats.add(predictor, (*points)[i], predicted.predictions[i]);
      if (caveats.mean_is_broken) predicted.predictions[i].broken = nullptr;
      if (!points->is_defined(i) && statistics.of) predicted.statistics.row(i).fill(NAN);
    }
    visit(*points, predicted);
  }
  caveats.tell(predictor.model(), source, "point");
}

}  // namespace basisfit
