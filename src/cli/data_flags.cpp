#include "cli/data_flags.h"

#include <fmt/format.h>

#include <algorithm>

#include "basis/kinds.h"
#include "cli/basis_flags.h"
#include "cli/reading_flags.h"
#include "support/text.h"

namespace basisfit {
namespace {

constexpr std::size_t kDefaultFolds = 10;

Condition condition_from(const Arguments& arguments) {
  const std::string text = *arguments.text("--test-where");
  const std::size_t start = text.find_first_of("<>=");
  if (start == 0 || start == std::string::npos || text[start - 1] == '!') {
    arguments.reject("--test-where", "a column, then =, < or >, then a value",
                     "quote it for the shell, as in 'year>2015' or 'train=F'");
  }
  const std::size_t end = start + (text[start + 1] == '=' ? 2 : 1);
  return {std::string(trimmed(text.substr(0, start))),
          text[start] == '=' ? "=" : text.substr(start, end - start),
          composed(trimmed(text.substr(end)))};
}

RowRules row_rules(const Arguments& arguments, bool in_folds) {
  arguments.exclude("--test", {"--holdout", "--test-where"});
  arguments.exclude("--holdout", {"--test-where"});
  RowRules rules;
  rules.missing = arguments.choice<Missing>("--missing").value_or(Missing::drop);
  rules.unseen = Unseen::baseline;
  rules.weight_column = arguments.text("--row-weights");
  rules.fold_column = arguments.text("--fold-column");
  if (in_folds && !rules.fold_column) rules.folds = folds_from(arguments).value_or(kDefaultFolds);
  rules.seed = arguments.whole("--seed", 0, std::uint64_t{1} << 53).value_or(1);
  rules.holdout = arguments.fraction("--holdout").value_or(0);
  if (arguments.has("--test-where")) rules.test_where = condition_from(arguments);
  return rules;
}

bool draws_at_random(const DataRequest& request) {
  return request.rules.folds > 1 || request.rules.holdout > 0 ||
         std::ranges::any_of(request.bases.front().pieces, [](const PieceRequest& piece) {
           return find_kind(piece.kind)->needs == Needs::sample;
         });
}

}  // namespace

FlagGroup column_flags() {
  return {"Columns (names, or numbers from 1)",
          {{"-y,--target", "COL", "What to predict (default: y or target)"},
           {"-x,--inputs", "A,B", "What to predict it from (default: the rest)", {}, true},
           {"--ignore", "A,B", "Columns to leave out", {}, true},
           {"--categorical", "A,B", "Columns whose numbers are categories", {}, true},
           {"--log-target", "", "Fit the logarithm of the target"}}};
}

FlagGroup row_flags(bool weighted) {
  FlagGroup group{
      "Rows",
      {{"--missing", "RULE", "drop (default), error or impute", {"drop", "error", "impute"}}}};
  if (weighted) group.flags.push_back({"--row-weights", "COL", "How much each row counts"});
  return group;
}

FlagGroup test_flags() {
  return {"Test set",
          {{"--test", "FILE", "The rows of another file"},
           {"--holdout", "SHARE", "A random share of the rows, such as 0.2"},
           {"--test-where", "RULE", "The rows where 'train=F' or 'year>2015'"}}};
}

Flag fold_column_flag() { return {"--fold-column", "COL", "Each value of this column is a fold"}; }

Flag seed_flag() { return {"--seed", "N", "For all that is drawn at random (default: 1)"}; }

std::optional<std::size_t> folds_from(const Arguments& arguments) {
  return arguments.whole("--cv", 2, kMostFolds);
}

DataRequest data_request(const Arguments& arguments, bool in_folds) {
  DataRequest request{
      read_options(arguments),
      {arguments.text("--target"), arguments.texts("--inputs"), arguments.texts("--ignore"),
       arguments.texts("--categorical"), arguments.has("--log-target")},
      row_rules(arguments, in_folds),
      basis_requests(arguments),
      arguments.text("--test")};
  for (const PieceRequest& piece : request.bases.front().pieces) {
    std::ranges::copy(piece.columns, std::back_inserter(request.columns.inputs));
  }
  request.columns.by_terms = arguments.has("--terms");
  if (!draws_at_random(request)) {
    arguments.refuse({"--seed"}, "has no effect, as nothing here is drawn at random",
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
