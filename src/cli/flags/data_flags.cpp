#include "cli/flags/data_flags.h"

#include <fmt/format.h>

#include <algorithm>

#include "basis/kinds/list.h"
#include "cli/flags/basis_flags.h"
#include "cli/flags/inference_flags.h"
#include "cli/flags/objective_flags.h"
#include "cli/flags/reading_flags.h"
#include "formula/parser.h"
#include "support/text.h"

namespace basisfit {
namespace flag {
const Flag kTarget{"-y,--target", "COL", "What to predict (default: y or target); A,B fits each"};
const Flag kInputs{"-x,--inputs", "A,B", "What to predict it from (default: the rest)", {}, true};
const Flag kIgnore{"--ignore", "A,B", "Columns to leave out", {}, true};
const Flag kCategorical{"--categorical", "A,B", "Columns whose numbers are categories", {}, true};

const Flag kAbsorb{
    "--absorb", "A,B", "A free weight per level, or per pair in A:B; not printed", {}, true};
const Flag kBy{"--by", "A,B", "A fit for each group of rows", {}, true};
const ChoiceFlag<const Loss*> kFamily{
    {"--family", "NAME", "gaussian (default), binomial, poisson or gamma"}, [] {
      std::vector<std::pair<std::string, const Loss*>> all{{"gaussian", losses().front()}};
      for (const Loss* loss : losses()) {
        if (loss->family != nullptr) all.emplace_back(loss->name, loss);
      }
      return all;
    }()};
const Flag kQuantile{"--quantile", "P", "Fit this quantile and not the mean, such as 0.9"};
const Flag kBaseline{
    "--baseline", "COL=LEVEL", "The level that a category is measured from", {}, true};

}  // namespace flag

namespace {

RowRules row_rules(const Arguments& arguments, bool in_folds) {
  arguments.exclude(flag::kTest, {flag::kHoldout, flag::kTestWhere});
  arguments.exclude(flag::kHoldout, {flag::kTestWhere});
  RowRules rules;
  rules.missing = arguments.choice(flag::kMissing).value_or(Missing::drop);
  rules.expects_gaps = arguments.has(flag::kMissing);
  rules.unseen = arguments.choice(flag::kUnseen).value_or(Unseen::average);
  if (rules.unseen == Unseen::missing) {
    arguments.reject(flag::kUnseen, "a rule for a test set, whose rows must all be scored",
                     "use average, baseline or error");
  }
  if (!has_test_set(arguments) && !in_folds) {
    arguments.refuse({flag::kUnseen}, "needs a test set or folds",
                     "give it to basisfit predict, or add --test, --holdout, --test-where or --cv");
  }
  for (const std::string& choice : arguments.texts(flag::kBaseline)) {
    const std::size_t sign = choice.find('=');
    if (sign == 0 || sign == std::string::npos) {
      throw UsageError(fmt::format("--baseline: {} is not COL=LEVEL", in_quotes(choice)));
    }
    const std::string column(trimmed(choice.substr(0, sign)));
    if (!rules.baselines.emplace(column, composed(trimmed(choice.substr(sign + 1)))).second) {
      throw UsageError(fmt::format("--baseline is given twice for {}", in_quotes(column)));
    }
  }
  rules.group_columns = arguments.texts(flag::kBy);
  rules.weight_column = arguments.text(flag::kRowWeights);
  rules.fold_column = arguments.text(flag::kFoldColumn);
  if (in_folds && !rules.fold_column) rules.folds = folds_from(arguments).value_or(kDefaultFolds);
  rules.seed = seed_from(arguments);
  rules.holdout = arguments.fraction(flag::kHoldout).value_or(0);
  if (const auto rule = arguments.text(flag::kTestWhere))
    rules.test_where = condition_from(flag::kTestWhere, *rule);
  add_inference_columns(arguments, rules);
  return rules;
}

bool draws_at_random(const DataRequest& request) {
  const std::vector<std::string> kinds =
      request.formula ? request.formula->kinds()
                      : std::vector{request.bases.front().parts.front().kind};
  return request.rules.folds > 1 || request.rules.holdout > 0 ||
         std::ranges::any_of(kinds, [](const std::string& kind) {
           return find_kind(kind)->needs == Needs::sample;
         });
}

}  // namespace

FlagGroup column_flags() {
  return {"Columns (names, numbers from 1, patterns x*, ranges a..f)",
          {flag::kTarget, flag::kInputs, flag::kIgnore, flag::kCategorical, flag::kBaseline,
           flag::kLogTarget, flag::kBy, flag::kAbsorb}};
}

FlagGroup likelihood_flags() {
  return {"Yes or no, counts, amounts and quantiles", {flag::kFamily, flag::kQuantile}};
}

const Loss* loss_from(const Arguments& arguments) {
  arguments.exclude(flag::kQuantile, {flag::kFamily, flag::kLoss, flag::kErrors});
  if (const auto share = arguments.fraction(flag::kQuantile)) return &quantile_loss(*share);
  const Loss* const named = arguments.choice(flag::kFamily).value_or(nullptr);
  if (named == nullptr || named->family == nullptr)
    return arguments.choice(flag::kLoss).value_or(named);
  arguments.exclude(flag::kFamily, {flag::kLoss, flag::kErrors, flag::kLogTarget},
                    "a family has its own loss, noise and scale");
  return named;
}

FlagGroup row_flags(bool weighted) {
  FlagGroup group{"Rows", {flag::kMissing}};
  if (weighted) group.flags.insert(group.flags.end(), {flag::kRowWeights, flag::kErrors});
  return group;
}

FlagGroup test_flags() {
  return {"Test set",
          {flag::kTest, flag::kHoldout, flag::kTestWhere,
           flag::kUnseen.with_help(
               "New levels there and in folds: average (default), baseline, error")}};
}

bool has_test_set(const Arguments& arguments) {
  return arguments.has(flag::kTest) || arguments.has(flag::kHoldout) ||
         arguments.has(flag::kTestWhere);
}

std::optional<std::size_t> folds_from(const Arguments& arguments) {
  return arguments.whole(flag::kCv, 2, kMostFolds);
}

DataRequest data_request(const Arguments& arguments, bool in_folds) {
  refuse_beside_terms(arguments, {flag::kInputs});
  const std::optional<Formula> formula = formula_from(arguments);

  // Without its type's name, g++ 12 destroys the inner value twice if a later one throws.
  DataRequest request{
      read_options(arguments),
      ColumnChoice{arguments.text(flag::kTarget), arguments.texts(flag::kInputs),
                   arguments.texts(flag::kIgnore), arguments.texts(flag::kCategorical),
                   arguments.has(flag::kLogTarget)},
      row_rules(arguments, in_folds),
      basis_requests(arguments),
      arguments.text(flag::kTest),
      formula};
  request.columns.absorbed = arguments.texts(flag::kAbsorb);
  request.columns.loss = loss_from(arguments);
  request.endogenous = arguments.texts(flag::kEndogenous);
  if (const auto text = arguments.text(flag::kInstruments))
    request.instruments = parse_formula(*text, option::kInstruments);
  if (request.bases.front().is_auto)
    arguments.refuse({flag::kEndogenous}, "cannot go with --basis auto", "write the terms");
  request.events_file = arguments.text(flag::kEvents);
  bool has_events = request.bases.front().is_auto && request.rules.time_column;
  for (const auto& one : {formula, request.instruments}) {
    if (one)
      walk(one->root, [&](const Syntax& piece) {
        has_events = has_events || piece.kind == Syntax::Kind::event;
      });
  }
  if (!has_events)
    arguments.refuse({flag::kEvents}, "needs event() in --terms, or --time with --basis auto",
                     "for example --terms 'weekday(date) + event(date)'");
  arguments.exclude(flag::kAbsorb, {flag::kNoIntercept},
                    "the absorbed levels take the intercept's place");
  if (!draws_at_random(request)) {
    arguments.refuse({flag::kSeed}, "has no effect, as nothing here is drawn at random",
                     "it seeds the folds of --cv, --holdout, and the rbf and spline bases");
  }
  return request;
}

void refuse_sweep(const Arguments& arguments) {
  const Sweep sweep = sweep_from(arguments);
  if (sweep.values.empty()) return;
  throw UsageError(fmt::format("--{} takes one value in {}", sweep.key, arguments.command),
                   "fit and path can choose from a list");
}

std::uint64_t seed_from(const Arguments& arguments) {
  return arguments.whole(flag::kSeed, 0, std::uint64_t{1} << 53).value_or(1);
}

}  // namespace basisfit
