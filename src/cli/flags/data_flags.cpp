#include "cli/flags/data_flags.h"

#include <fmt/format.h>

#include <algorithm>

#include "basis/kinds/list.h"
#include "cli/flags/basis_flags.h"
#include "cli/flags/reading_flags.h"
#include "support/text.h"

namespace basisfit {
namespace flag {
const Flag kTarget{"-y,--target", "COL", "What to predict (default: y or target)"};
const Flag kInputs{"-x,--inputs", "A,B", "What to predict it from (default: the rest)", {}, true};
const Flag kIgnore{"--ignore", "A,B", "Columns to leave out", {}, true};
const Flag kCategorical{"--categorical", "A,B", "Columns whose numbers are categories", {}, true};
const Flag kLogTarget{"--log-target", "", "Fit the logarithm of the target"};
const Flag kRowWeights{"--row-weights", "COL", "How much each row counts"};
const Flag kHoldout{"--holdout", "SHARE", "A random share of the rows, such as 0.2"};
const Flag kTestWhere{"--test-where", "RULE", "The rows where 'train=F' or 'year>2015'"};
}  // namespace flag

namespace {

constexpr std::size_t kDefaultFolds = 10;

Condition condition_from(const Arguments& arguments) {
  const std::string text = *arguments.text(flag::kTestWhere);
  const std::size_t start = text.find_first_of("<>=");
  if (start == 0 || start == std::string::npos || text[start - 1] == '!') {
    arguments.reject(flag::kTestWhere, "a column, then =, < or >, then a value",
                     "quote it for the shell, as in 'year>2015' or 'train=F'");
  }
  const std::size_t end = start + (text[start + 1] == '=' ? 2 : 1);
  return {std::string(trimmed(text.substr(0, start))),
          text[start] == '=' ? "=" : text.substr(start, end - start),
          composed(trimmed(text.substr(end)))};
}

RowRules row_rules(const Arguments& arguments, bool in_folds) {
  arguments.exclude(flag::kTest, {flag::kHoldout, flag::kTestWhere});
  arguments.exclude(flag::kHoldout, {flag::kTestWhere});
  RowRules rules;
  rules.missing = arguments.choice(flag::kMissing).value_or(Missing::drop);
  rules.unseen = Unseen::baseline;
  rules.weight_column = arguments.text(flag::kRowWeights);
  rules.fold_column = arguments.text(flag::kFoldColumn);
  if (in_folds && !rules.fold_column) rules.folds = folds_from(arguments).value_or(kDefaultFolds);
  rules.seed = arguments.whole(flag::kSeed, 0, std::uint64_t{1} << 53).value_or(1);
  rules.holdout = arguments.fraction(flag::kHoldout).value_or(0);
  if (arguments.has(flag::kTestWhere)) rules.test_where = condition_from(arguments);
  return rules;
}

bool draws_at_random(const DataRequest& request) {
  return request.rules.folds > 1 || request.rules.holdout > 0 ||
         std::ranges::any_of(request.bases.front().parts, [](const PartRequest& part) {
           return find_kind(part.kind)->needs == Needs::sample;
         });
}

}  // namespace

FlagGroup column_flags() {
  return {"Columns (names, or numbers from 1)",
          {flag::kTarget, flag::kInputs, flag::kIgnore, flag::kCategorical, flag::kLogTarget}};
}

FlagGroup row_flags(bool weighted) {
  FlagGroup group{"Rows", {flag::kMissing}};
  if (weighted) group.flags.push_back(flag::kRowWeights);
  return group;
}

FlagGroup test_flags() { return {"Test set", {flag::kTest, flag::kHoldout, flag::kTestWhere}}; }

std::optional<std::size_t> folds_from(const Arguments& arguments) {
  return arguments.whole(flag::kCv, 2, kMostFolds);
}

DataRequest data_request(const Arguments& arguments, bool in_folds) {
  refuse_beside_terms(arguments, {flag::kInputs, flag::kIgnore});
  DataRequest request{read_options(arguments),
                      {arguments.text(flag::kTarget), arguments.texts(flag::kInputs),
                       arguments.texts(flag::kIgnore), arguments.texts(flag::kCategorical),
                       arguments.has(flag::kLogTarget)},
                      row_rules(arguments, in_folds),
                      basis_requests(arguments),
                      arguments.text(flag::kTest)};
  for (const PartRequest& part : request.bases.front().parts) {
    std::ranges::copy(part.columns, std::back_inserter(request.columns.inputs));
  }
  request.columns.by_terms = arguments.has(flag::kTerms);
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

}  // namespace basisfit
