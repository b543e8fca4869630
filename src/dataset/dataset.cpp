#include "dataset/dataset.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "dataset/encoder.h"
#include "dataset/gap_codes.h"
#include "dataset/grouped_rows.h"
#include "dataset/history.h"
#include "support/messages.h"
#include "support/text.h"

namespace basisfit {

Dataset::Dataset(Table& table, Schema schema, RowRules rules)
    : table_(&table),
      schema_(std::make_shared<Schema>(std::move(schema))),
      rules_(std::make_shared<RowRules>(std::move(rules))),
      field_map_(std::make_shared<FieldMap>(table, *schema_, *rules_)) {}

Dataset Dataset::with_test_file(Dataset rows) const {
  Dataset other = *this;
  other.test_file_ = std::make_shared<Dataset>(std::move(rows));
  return other;
}

Dataset Dataset::with(Schema schema) const {
  Dataset other = test_file_ ? with_test_file(test_file_->with(schema)) : *this;
  other.schema_ = std::make_shared<Schema>(std::move(schema));
  return other;
}

Dataset Dataset::with(RowRules rules) const {
  Dataset other = *this;
  other.rules_ = std::make_shared<RowRules>(std::move(rules));
  other.test_file_.reset();
  return other;
}

Dataset Dataset::without_folds() const {
  RowRules rules = *rules_;
  // With a fold held out, a row's fold decides its role, so the folds must still be dealt.
  if (!rules.held_fold) rules.folds = 1;
  return with(std::move(rules));
}

Dataset Dataset::of_targets(std::size_t first, std::size_t count) const {
  RowRules rules = *rules_;
  rules.has_other_targets = count == 1;
  Schema schema = for_target(*schema_, first);
  const auto own = std::span(schema_->targets.all()).subspan(first, count);
  if (count > 1) schema.targets = std::vector(own.begin(), own.end());
  const Dataset some(*table_, std::move(schema), std::move(rules));
  return test_file_ ? some.with_test_file(test_file_->of_targets(first, count)) : some;
}

Dataset Dataset::of_group(GroupedRows& store, std::size_t group) const {
  Dataset one = *this;
  one.store_ = &store;
  one.group_ = group;
  one.field_map_ = field_map_->of_group;
  one.group_blocks_ = std::make_shared<GroupBlocks>(store, group, one.field_map_->fields);
  one.test_file_.reset();
  const auto tested = test_file_ ? store.of_test_file()->find(store.keys()[group]) : std::nullopt;
  return tested ? one.with_test_file(test_file_->of_group(*store.of_test_file(), *tested)) : one;
}

Dataset Dataset::leaving_out(LeaveOut leave_out) const {
  Dataset other = *this;
  other.leave_out_ = std::move(leave_out);
  return other;
}

Dataset Dataset::changing_lags(ChangeLags change) const {
  Dataset other = *this;
  other.change_lags_ = std::move(change);
  return other;
}

Dataset Dataset::reweighted(Reweigh reweigh) const {
  Dataset other = *this;
  other.reweigh_ = std::move(reweigh);
  return other;
}

bool Dataset::is_shorter_than(std::size_t bytes) const {
  return store_ != nullptr ? store_->bytes(group_) < bytes : table_->is_shorter_than(bytes);
}

bool Dataset::trains_on_every_row() const {
  return store_ == nullptr && !field_map_->place &&
         table_->is_kept_without_gaps(field_map_->fields) &&
         RowAssigner(*schema_, *rules_, *field_map_).trains_on_complete_rows();
}

void Dataset::keep_rows() const {
  if (store_ == nullptr) table_->keep(field_map_->fields);
}

// A group's rows were stored with their lags.
std::shared_ptr<const Block> Dataset::with_lags(std::shared_ptr<const Block> block,
                                                std::uint64_t first_row) const {
  const std::optional<std::size_t> field = field_map_->place;
  if (!field || (store_ != nullptr && !change_lags_)) return block;
  const auto own = std::make_shared<Block>(*block);
  if (store_ == nullptr)
    rules_->history->fill(*own, first_row, rules_->history->lookups(*schema_), *field);
  for (std::size_t at = 0; change_lags_ && at < own->values.size(); at += own->width) {
    const auto place = static_cast<std::uint32_t>(own->values[at + *field]);
    if (place != History::kNowhere) change_lags_(place, &own->values[at]);
  }
  own->find_gaps();
  return own;
}

void Dataset::tell_of_lags(const RowCounts& counts) const {
  if (counts.without_lags == 0 || rules_->is_split() || rules_->purpose == Purpose::test) return;
  const auto some = [&](std::uint64_t count) {
    return fmt::format("{}: {} of {}", table_->name(), count, counted(counts.read, "row"));
  };
  if (counts.without_past > 0) {
    std::vector<std::string> needed = outside_columns(*schema_, schema_->time->name, true);
    if (needed.empty()) needed = {schema_->target};
    warn(fmt::format(
        "{} not forecast, as their series is new, or an earlier step lacks its row or its {}",
        some(counts.without_past), listed(needed)));
  }
  const bool predicts = rules_->purpose == Purpose::predict;
  if (counts.without_lags > counts.without_past && (predicts || !change_lags_))
    note(fmt::format("{} {}, as their lags reach before the start or into a gap",
                     some(counts.without_lags - counts.without_past),
                     predicts ? "not predicted" : "dropped"));
}

RowCounts Dataset::scan(const Pass& pass) const {
  std::vector<Field> fields = field_map_->fields;
  fields.insert(fields.end(), pass.extra_fields.begin(), pass.extra_fields.end());
  const bool is_first =
      store_ == nullptr && rules_->purpose == Purpose::fit && table_->starts_first_pass();
  std::optional<GapCodes> codes;
  if (is_first && schema_->default_missing_words) {
    RowRules unthinned = *rules_;
    unthinned.trial_share.reset();
    codes.emplace(with(std::move(unthinned)));
  }
  const bool encodes = pass.cells == Pass::Cells::encoded;
  RowAssigner assigner(*schema_, *rules_, *field_map_);
  const Encoder encoder(*schema_, rules_->unseen);
  UnseenByInput unseen;
  bool prepared = !pass.prepare;

  const auto admit = [&](const std::shared_ptr<const Block>& read) -> Work {
    const std::shared_ptr<const Block> block = with_lags(read, assigner.counts().read);
    Batch batch{block,        assigner.assign(*block), {}, field_map_.get(), schema_->log_target,
                schema_.get()};
    if (reweigh_) batch.reweigh = &reweigh_;
    if (!prepared && assigner.counts().training + assigner.counts().test > 0) {
      Batch first = batch;
      encoder.encode(first);
      pass.prepare(first);
      prepared = true;
    }
    return [&, batch = std::move(batch)]() mutable -> Collect {
      Collect extents = codes ? codes->add(*batch.block) : Collect();
      if (pass.cells == Pass::Cells::derived) encoder.derive(batch);
      UnseenByInput found = encodes ? encoder.encode(batch) : UnseenByInput();
      if (leave_out_ && encodes) leave_out_(batch);
      return [&unseen, found = std::move(found), extents = std::move(extents),
              collect = pass.work(batch)] {
        add_unseen(unseen, found);
        if (extents) extents();
        if (collect) collect();
      };
    };
  };
  if (store_ == nullptr) {
    table_->scan(fields, admit, pass.most_in_flight, field_map_->place ? 1 : rules_->block_step);
  } else {
    group_blocks_->read(fields,
                        [&](const std::shared_ptr<const Block>& block) { admit(block)()(); });
  }

  RowCounts counts = assigner.counts();
  const bool predicting = rules_->purpose == Purpose::predict;
  if (is_first) refuse_costly_inputs(counts);
  if (!predicting) require_rows(counts);
  if (codes) codes->refuse_any();
  if (counts.dropped > 0) {
    (rules_->expects_gaps ? note : warn)(
        fmt::format("{}: {} of {} {} for missing values: {}", table_->name(), counts.dropped,
                    counted(counts.read, "row"), predicting ? "not predicted" : "dropped",
                    missing_by_column(counts)));
  }
  tell_of_lags(counts);
  counts.dropped += counts.without_lags + (store_ != nullptr ? store_->dropped(group_) : 0);
  if (!rules_->is_split()) warn_of_unseen(unseen, *schema_, *rules_);
  for (const auto& entry : rules_->window ? unseen : UnseenByInput()) {
    note(fmt::format(
        "column {}: in the backtest, a level that has not occurred yet counts as {}",
        in_quotes(schema_->inputs[entry.first].name),
        rules_->unseen == Unseen::baseline ? "the baseline" : "the average of the others"));
  }
  if (pass.with_test_file && test_file_) {
    Pass rest = pass;
    rest.prepare = {};
    test_file_->scan(rest);
  }
  return counts;
}

std::string Dataset::missing_by_column(const RowCounts& counts) const {
  constexpr std::size_t kMostShown = 20;
  std::vector<std::size_t> fields;
  for (std::size_t field = 0; field < counts.missing.size(); ++field) {
    if (counts.missing[field] > 0) fields.push_back(field);
  }
  std::ranges::stable_sort(fields, std::greater(),
                           [&](auto field) { return counts.missing[field]; });
  std::vector<std::string> shown;
  for (std::size_t i = 0; i < std::min(fields.size(), kMostShown); ++i) {
    shown.push_back(fmt::format("{} in {}", counts.missing[fields[i]],
                                in_quotes(field_map_->names[fields[i]])));
  }
  if (fields.size() > kMostShown) {
    shown.push_back("and in " + counted(fields.size() - kMostShown, "more column"));
  }
  return fmt::format("{}", fmt::join(shown, ", "));
}

std::string Dataset::remedy_for_gaps(const RowCounts& counts) const {
  const auto emptiest = std::ranges::max_element(counts.missing) - counts.missing.begin();
  const std::string way = table_->way_to_leave_out(field_map_->fields[emptiest].column);
  const std::string name = in_quotes(field_map_->names[emptiest]);
  return way.empty() ? "fill in the values of " + name
                     : fmt::format("fill {} with {} impute, or {}", name, option::kMissing, way);
}

void Dataset::refuse_costly_inputs(const RowCounts& counts) const {
  const std::uint64_t usable = counts.training + counts.test + counts.dropped_by_default;
  std::vector<std::string> costly;
  for (std::size_t j = 0; j < counts.cost.size(); ++j) {
    if (2 * counts.cost[j] > usable) costly.push_back(field_map_->names[j]);
  }
  if (costly.empty() || rules_->trial_share) return;
  throw Error(
      fmt::format("{}: over half of the {} would be dropped for gaps in {}", table_->name(),
                  counted(usable, "row"), listed(costly)),
      fmt::format(
          "leave {0} out with {3} {1}, fill the gaps with {2} impute, or ask for {0} by name",
          costly.size() > 1 ? "them" : "it", shell_word(fmt::format("{}", fmt::join(costly, ","))),
          option::kMissing, option::kIgnore));
}

void Dataset::require_rows(const RowCounts& counts) const {
  const std::string name = table_->name();
  if (counts.read == 0)
    throw NoRows(name + (table_->is_filtered() ? fmt::format(": no row meets {}", option::kWhere)
                                               : ": there are no rows of data"),
                 "", 0);
  if (counts.training + counts.test == 0) {
    if (counts.without_lags > 0) {
      throw NoRows(
          name + ": no row is left, as the lags of each reach before the start or into a gap",
          fmt::format("use shorter lags; they count in the usual step of {}",
                      in_quotes(schema_->time->name)),
          counts.dropped + counts.without_lags);
    }

    if (counts.dropped == 0)
      throw NoRows(name + ": every row has weight 0", fmt::format("check {}", option::kRowWeights),
                   0);
    throw NoRows(fmt::format("{}: no row is left, as each has a missing value: {}", name,
                             missing_by_column(counts)),
                 remedy_for_gaps(counts), counts.dropped);
  }
  if (store_ != nullptr && rules_->purpose == Purpose::fit && counts.training == 0)
    throw NoRows("it has no training rows", "", 0);
  const bool splits = rules_->has_test_set() && !rules_->trial_share && store_ == nullptr;
  if (splits && (counts.training == 0 || counts.test == 0)) {
    throw Error(
        fmt::format("{}: {} puts {} of the {} in the test set", name,
                    rules_->test_where ? spelled(option::kTestWhere) : spelled(option::kHoldout),
                    counts.test == 0 ? "none" : "all",
                    counted(counts.training + counts.test, "row")),
        rules_->holdout > 0 && !schema_->group_columns.empty()
            ? fmt::format("each group gives its own share, and these are too small for it; raise "
                          "{}, or use {}",
                          option::kHoldout, option::kTestWhere)
            : "both the fit and the test need rows");
  }
}

}  // namespace basisfit
