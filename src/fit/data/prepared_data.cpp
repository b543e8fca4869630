#include "fit/data/prepared_data.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "basis/learn.h"
#include "basis/plan.h"
#include "dataset/events.h"
#include "dataset/history.h"
#include "fit/data/instrument_inputs.h"
#include "fit/series/series_terms.h"
#include "formula/expansion.h"
#include "formula/parser.h"
#include "model/predict/reading.h"
#include "select/auto_parts.h"
#include "support/messages.h"
#include "support/text.h"

namespace basisfit {

namespace {

/// Each absorbed column becomes one more category, ahead of the inputs that are computed. One that
/// a formula has as a category already stays one input, so that products find it as their margin.
void add_absorbed(Schema& schema, std::vector<BasisRequest>& requests, Table& table,
                  const std::vector<std::string>& lists, bool has_formula) {
  for (BasisRequest& request : requests) request.absorbed.clear();
  for (const std::size_t column : find_columns(table, lists)) {
    const std::span<const Input> read = read_inputs(schema);
    const auto known = std::ranges::find_if(read, [&](const Input& input) {
      return has_formula && input.is_category() && input.column() == table.names()[column];
    });
    const std::size_t place = known - read.begin();
    for (BasisRequest& request : requests) request.absorbed.push_back(place);
    if (known != read.end()) continue;
    Input input;
    input.name = input.source = table.names()[column];
    input.reading = Reading::category;
    input.notation = table.notation({column, Reading::category});
    schema.inputs.insert(schema.inputs.begin() + static_cast<std::ptrdiff_t>(place),
                         std::move(input));
    for (BasisRequest& request : requests)
      for_each_input(request.parts, [&](std::size_t& j) { j += j >= place ? 1 : 0; });
  }
}

/// A shard records its own decimal mark, for the merge to compare.
void adopt_mark(Notation& notation, const Notation& own) {
  notation.is_assumed = own.is_assumed;
  if (own.decimal != 0)
    std::tie(notation.decimal, notation.delimiter) = std::tie(own.decimal, own.delimiter);
}

/// With the columns that the request names.
ReadOptions reading_of(const DataRequest& request) {
  ReadOptions reading = request.reading;
  std::vector<std::string> lists = request.columns.inputs;
  if (request.columns.target) lists.push_back(*request.columns.target);
  if (request.formula) reading.wanted = request.formula->columns();
  for (const auto* keys : {&request.columns.absorbed, &request.rules.cluster_columns}) {
    for (const std::string& list : *keys)
      std::ranges::copy(split_list(list), std::back_inserter(reading.combinations));
  }
  for (const std::string& list : lists) {
    const std::vector<std::string> words = split_list(list);
    reading.wanted.insert(reading.wanted.end(), words.begin(), words.end());
    if (words.size() > 1) reading.wanted.push_back(list);  // A name may hold a comma.
  }
  return reading;
}

/// A column may be absorbed and also a number in the formula. Its baseline would then do nothing.
void refuse_idle_baselines(const Schema& schema, const BasisRequest& basis, const RowRules& rules) {
  std::map<std::string, bool> has_levels;
  for (const PartRequest& part : basis.parts) {
    for (const std::size_t j : part.inputs)
      has_levels[schema.inputs[j].column()] |= schema.inputs[j].is_category();
  }
  for (const std::size_t j : basis.absorbed) {
    const std::string& column = schema.inputs[j].column();
    if (rules.baselines.contains(column) && has_levels.contains(column) && !has_levels[column])
      throw UsageError(
          fmt::format("{}: {} is a number or a date in the formula, and has no baseline there",
                      option::kBaseline, in_quotes(column)),
          fmt::format("write factor({}) for a term per level", escaped(formula_word(column))));
  }
}

void tell_of_choice(const std::vector<std::string>& summands, const BasisRequest& request) {
  constexpr std::size_t kLongestFormula = 300;
  const std::string formula = fmt::format(
      "{} {}", option::kTerms, shell_word(fmt::format("{}", fmt::join(summands, " + "))));
  const bool is_long = formula.size() > kLongestFormula;
  if (is_long) detail(fmt::format("{} auto chose {}", option::kBasis, formula));
  note(fmt::format(
      "{} auto chose {}{}", option::kBasis,
      is_long ? fmt::format("{}; {}, or basisfit show, prints the formula",
                            counted(summands.size(), "part"), option::kVerbose)
              : formula,
      request.averaged
          ? ", with the weights of the lags and the trend averaged over the best small models"
          : ""));
}

/// The rows of another table, read as these are.
Dataset test_rows_for(const Dataset& training, Table& table) {
  RowRules rules;
  rules.purpose = Purpose::test;
  rules.missing = training.rules().missing;
  rules.expects_gaps = training.rules().expects_gaps;
  rules.unseen = training.rules().unseen;
  rules.weight_column = training.schema().weight_column;
  rules.error_column = training.schema().error_column;
  const FieldMap& fields = training.field_map();
  if (fields.time && table.named(fields.names[*fields.time]))
    rules.time_column = fields.names[*fields.time];
  const auto earlier_of = [&](const GroupKey& key) {
    const History& history = *training.rules().history;
    const std::uint32_t group = history.groups().find(key);
    return group != TextIndex::kAbsent ? history.timeline_until(group, HUGE_VAL, training.schema())
                                       : history.timeline(0);
  };
  Dataset rows(table, training.schema(),
               with_history(std::move(rules), table, training.schema(), earlier_of));
  rows.keep_rows();
  return rows;
}

}  // namespace

Schema PreparedData::choose_inputs(const DataRequest& request) {
  Schema chosen;
  ColumnChoice choice = request.columns;
  choice.defers_groups = defers_groups_;
  if (request.instruments) choice.instruments = columns_of_instruments(*request.instruments);
  const auto expanded_from = [&](Formula formula) {
    if (request.events_file) formula.events = read_events(*request.events_file, request.reading);
    return expand(formula, table_, choice, request.rules);
  };
  if (request.formula) {
    ExpandedFormula expanded = expanded_from(*request.formula);
    chosen = std::move(expanded.schema);
    requests_.front().parts = std::move(expanded.parts);
  } else {
    choice.has_basis =
        !requests_.front().is_auto && requests_.front().parts.front().kind != "linear";
    chosen = choose_columns(table_, choice, request.rules);
  }
  add_absorbed(chosen, requests_, table_, request.columns.absorbed, request.formula.has_value());
  if (request.formula) refuse_idle_baselines(chosen, requests_.front(), request.rules);
  if (request.instruments) {
    choice.inputs.clear();
    choice.ignored.clear();
    choice.has_basis = false;
    if (chosen.targets.empty()) choice.target = chosen.target;
    add_instruments(chosen, requests_, expanded_from(*request.instruments), request.endogenous);
  }
  chosen.missing_words = request.reading.missing_words;
  chosen.default_missing_words = request.reading.default_missing_words;
  return chosen;
}

Schema PreparedData::choose_automatically(const Dataset& offered, DataRequest request) {
  std::vector<std::string> summands;
  std::set<std::size_t> used;
  request.columns.categorical.clear();  // The table remembers whose case counts.
  if (!offered.schema().target_levels.empty())
    request.columns.categorical = {offered.schema().target};
  for (const PartRequest& part : choose_parts(offered, requests_.front()).parts) {
    summands.push_back(part.name);
    for (const PartRequest& factor : part.factors.empty() ? std::vector{part} : part.factors) {
      used.insert(factor.inputs.begin(), factor.inputs.end());
    }
  }
  const std::string formula = fmt::format("{}", fmt::join(summands, " + "));
  tell_of_choice(summands, requests_.front());
  request.formula = parse_formula(formula);
  request.columns.inputs.clear();
  for (const std::size_t j : used) {
    const Input& input = offered.schema().inputs[j];
    if (!input.is_derived() && !input.lag) request.columns.inputs.push_back(input.name);
  }
  Schema chosen = choose_inputs(request);
  for (const Input& input : read_inputs(offered.schema()))
    chosen.offered.push_back({input.column(), input.reading});
  return chosen;
}

Schema PreparedData::with_series_terms(Schema offered, DataRequest request) {
  BasisRequest& basis = requests_.front();

  if (!request.rules.time_column) return offered;
  const std::size_t time = table_.find(*request.rules.time_column);
  if (std::ranges::count(find_columns(table_, request.columns.ignored), time) > 0) return offered;
  const Dataset rows(table_, offered, request.rules);
  rows.keep_rows();
  SeriesTerms terms = series_terms(rows, request.horizon, request.may_average);
  if (request.events_file)
    terms.summands.push_back(fmt::format("shrink(event({}))", formula_word(table_.names()[time])));
  for (const std::string& column : offered.series_columns) {
    const bool is_in_use = std::ranges::any_of(
        offered.inputs, [&](const Input& input) { return input.column() == column; });
    const std::string word = formula_word(column);
    if (!is_in_use)
      terms.summands.push_back(table_.kind(table_.find(column)) == ColumnKind::text
                                   ? fmt::format("shrink({})", word)
                                   : fmt::format("shrink(factor({}))", word));
  }
  if (terms.summands.empty()) return offered;
  basis.averaged = terms.averaged;

  std::vector<std::string> open;
  for (std::size_t j = 0; j < offered.inputs.size(); ++j) {
    const std::string& name = offered.inputs[j].name;
    if (std::ranges::count(basis.absorbed, j) > 0 ||
        (terms.has_trend && name == table_.names()[time]))
      continue;
    open.push_back(name);
    terms.summands.push_back(formula_word(name));
  }
  const std::string formula = fmt::format("{}", fmt::join(terms.summands, " + "));
  request.formula = parse_formula(formula);
  request.columns.inputs.clear();
  Schema schema = choose_inputs(request);
  basis.is_auto = !open.empty();
  if (open.empty()) tell_of_choice(terms.summands, basis);
  for (const PartRequest& part : basis.is_auto ? basis.parts : std::vector<PartRequest>()) {
    if (part.kind == "linear" && std::ranges::count(open, part.name) > 0) {
      basis.open.push_back(part.inputs.front());
    } else {
      basis.given.push_back(part);
    }
  }
  return schema;
}

PreparedData::PreparedData(Sources sources, const DataRequest& request)
    : table_(std::move(sources), reading_of(request)), requests_(request.bases) {
  std::vector<std::size_t> copied = table_.row_labels();
  if (request.copied) {
    std::ranges::copy(find_columns(table_, *request.copied), std::back_inserter(copied));
    table_.expect_copies(copied, request.copied->empty());
  }
  const bool takes_one_pass = !request.keeps_rows && !table_.is_shorter_than(kMostBytesOfSmallData);
  const bool may_sum = takes_one_pass && request.may_sum_groups && !requests_.front().is_auto &&
                       !request.rules.group_columns.empty() && !request.test_file &&
                       !request.rules.has_test_set();
  defers_groups_ = may_sum && !request.rules.time_column;  // Lags need their groups at once.
  Schema chosen = choose_inputs(request);
  if (requests_.front().is_auto) chosen = with_series_terms(std::move(chosen), request);
  const std::vector<BasisRequest> as_asked = requests_;
  const bool is_auto = requests_.front().is_auto;
  each_fit_chooses_ = is_auto && (!chosen.group_columns.empty() || !chosen.targets.empty());
  std::optional<Dataset> offered;
  if (each_fit_chooses_) {
    requests_.front().parts = BasisRequest().parts;  // Until then, straight lines stand in.
  } else if (is_auto) {
    RowRules own = with_history(request.rules, table_, chosen);
    chosen =
        choose_automatically(offered.emplace(table_, std::move(chosen), std::move(own)), request);
  }
  if (request.test_file) {  // Opened first, so that a wrong path costs no survey.
    ReadOptions reading = reading_for(chosen, request.reading);
    reading.caseless_levels = table_.caseless_levels();
    test_table_ = std::make_unique<Table>(Sources{std::make_shared<Source>(*request.test_file)},
                                          std::move(reading));
    std::vector<std::size_t> own;
    for (const std::size_t column : copied) {
      if (const auto found = test_table_->named(table_.names()[column])) own.push_back(*found);
    }
    if (request.copied) test_table_->expect_copies(own, request.copied->empty());
  }
  const RowRules rules = with_history(request.rules, table_, chosen);
  const Dataset unlearned(table_, std::move(chosen), rules);
  if (!takes_one_pass) unlearned.keep_rows();
  LearnedBases learned = learn_bases(unlearned, requests_);
  requests_ = as_asked;
  for (std::size_t j = 0; each_fit_chooses_ && j < learned.schema.inputs.size(); ++j) {
    Input& input = learned.schema.inputs[j];
    input.takes_new_levels =
        input.is_category() && std::ranges::count(requests_.front().absorbed, j) == 0;
  }
  Dataset rows(table_, std::move(learned.schema), rules);
  if (!request.reading.date_format.empty() && request.reading.date_format != kNoDateFormat &&
      std::ranges::count(rows.field_map().fields, Reading::date, &Field::reading) == 0) {
    warn(
        fmt::format("{} fits none of the columns in use; every digit counts, and %Y is a year of "
                    "four digits and %y one of two",
                    option::kDateFormat));
  }
  if (test_table_) rows = rows.with_test_file(test_rows_for(rows, *test_table_));
  view_ = {std::move(rows), std::move(learned.bases), requests_, std::move(offered)};
  settle_groups(may_sum);
}

void PreparedData::settle_groups(bool may_sum) {
  Dataset& rows = view_->rows;
  const auto sum = [&](bool names_later) {
    GroupSums& sums = sums_.emplace(rows.schema(), view_->bases.front());
    groups_ = std::make_shared<GroupedRows>(rows, &sums, names_later);
  };
  if (may_sum && view_->bases.size() == 1 && GroupSums::suit(rows, view_->bases.front()))
    sum(defers_groups_);
  if (defers_groups_) {
    Schema schema = rows.schema();
    unify_cases(table_, schema, rows.field_map().fields);
    rows = rows.with(std::move(schema));
    if (groups_ && !groups_->name_groups()) sum(false);
  }
  if (sums_ && sums_->has_small_group()) groups_->keep_sorted();
}

PreparedData::PreparedData(Sources sources, const DataRequest& request, const ModelSet& like)
    : table_(std::move(sources), reading_for(like, request.reading)), requests_(1), like_(&like) {
  Schema schema = like.shared_schema();
  const Model& model = like.first();
  if (!like.have_same_parts()) {
    throw UsageError(
        fmt::format("{} needs the same parts in every fit, and these have chosen their own",
                    option::kLike),
        fmt::format("fit the model with {}", option::kTerms));
  }
  if (schema.loss->quantile) {
    throw UsageError(
        fmt::format("{}: the fit of a quantile needs the rows, and no summary can hold it",
                    option::kLike),
        "fit the data itself");
  }
  if (has_lags(schema)) {
    throw UsageError(
        fmt::format("{}: lags need the rows of a series together, and shards would part them",
                    option::kLike),
        "fit the data itself");
  }
  if (schema.loss->has_scale()) schema.loss = losses().front();
  std::vector<PartSpec> specs = model.basis.with_levels_of(schema).specs();
  std::optional<DemeanedPart> demeaned =
      take_part_to_demean(specs, model.intercept == Intercept::free, {});
  schema.error_column = request.rules.error_column;
  schema.weight_column.reset();
  if (request.rules.weight_column)
    schema.weight_column = table_.names()[table_.find(*request.rules.weight_column)];
  const FieldMap fields(table_, schema, request.rules);
  for (std::size_t j = 0; j < read_inputs(schema).size(); ++j)
    adopt_mark(schema.inputs[j].notation, table_.notation(fields.fields[j]));
  adopt_mark(schema.target_notation, table_.notation(fields.fields[fields.target.value()]));

  // No sample has every level of a huge category, so its levels are these rows' own.
  const auto is_product_with_it = [&](const PartSpec& spec) {
    return !spec.factors.empty() && spec.uses(demeaned->input());
  };
  if (demeaned && std::ranges::none_of(specs, is_product_with_it)) {
    Input& input = schema.inputs[demeaned->input()];
    input = take_survey({table_, schema, request.rules}, {}, true).schema.inputs[demeaned->input()];
    demeaned->spec.constants["levels"] = {static_cast<double>(input.levels.size())};
  }
  const Basis basis(schema, std::move(specs), model.basis.zscores(), std::move(demeaned));
  view_ = {{table_, std::move(schema), request.rules}, {basis}, requests_};
}

}  // namespace basisfit
