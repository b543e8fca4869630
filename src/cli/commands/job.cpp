#include "cli/commands/job.h"

#include "cli/commands/files.h"
#include "cli/flags/basis_flags.h"
#include "cli/flags/data_flags.h"
#include "cli/flags/general_flags.h"
#include "cli/flags/inference_flags.h"
#include "cli/flags/objective_flags.h"
#include "cli/flags/reading_flags.h"
#include "cli/flags/search_flags.h"
#include "fit/data/shards.h"
#include "support/text.h"

namespace basisfit {

namespace {

/// Those that change the fit, but for the formula, which is recorded in full, and for paths.
std::vector<std::string> flags_to_record(const Arguments& arguments) {
  std::vector<std::string> typed;
  for (const FlagGroup& group :
       {column_flags(), likelihood_flags(), basis_flags(), objective_flags(), prior_flags(),
        search_flags(false), inference_flags(false), test_flags(), row_flags(true)}) {
    for (const Flag& flag : group.flags) {
      if (flag.value == "FILE" || flag.name() == "--terms") continue;
      for (const std::string& value : arguments.texts(flag))
        typed.push_back(flag.name() + (flag.value.empty() ? "" : " " + shell_word(value)));
    }
  }
  for (const std::string& rule : arguments.texts(flag::kWhere))
    typed.push_back("--where " + shell_word(rule));
  return typed;
}

}  // namespace

std::vector<FlagGroup> fitting_flags(bool for_path, FlagGroup output, FlagGroup pictures) {
  return {column_flags(),
          likelihood_flags(),
          basis_flags(),
          objective_flags(),
          prior_flags(),
          search_flags(for_path),
          inference_flags(for_path),
          test_flags(),
          row_flags(true),
          std::move(output),
          std::move(pictures),
          reading_flags(),
          general_flags()};
}

Job::Job(const Arguments& arguments, bool must_choose, bool wants_held_out)
    : arguments_(arguments) {
  request.inference.wants_held_out = wants_held_out;
  request.objective = objective_from(arguments);
  request.sweep = sweep_from(arguments);
  request.search =
      search_from(arguments, request.objective, !request.sweep.values.empty(), must_choose);
  request.folds = folds_from(arguments);
  add_inference(arguments, request);
  request.flags = flags_to_record(arguments);
  data_request = basisfit::data_request(arguments, request.search.cross_validate);
  data_request.rules.bridges_lags =
      data_request.rules.missing == Missing::impute || data_request.bases.front().is_auto;
  request.objective.unseen = data_request.rules.unseen;
}

ManyFits Job::run(const std::vector<std::string>& paths, const std::vector<std::string>& needs_rows,
                  const StartSink& start_sink) {
  Sources sources = open_sources(paths);
  if (are_summaries(sources)) {
    refuse_for_summaries(needs_rows);
    return fit_each(merged(sources), request, sources.front()->name());
  }
  data_request.keeps_rows = !needs_rows.empty() || request.reads_rows_again(data_request.rules);
  data_request.may_sum_groups = true;
  for (BasisRequest& basis : data_request.bases)
    basis.demeaning = request.demeaning(data_request.rules);
  // Averaged weights have no standard errors, and leave a penalty nothing to do.
  const InferenceRequest& asked = request.inference;
  data_request.horizon = asked.horizon;
  data_request.may_average = !request.objective.restrains_weights() && !asked.sandwich &&
                             !asked.wants_influence && (!asked.interval || asked.is_conformal()) &&
                             request.objective.intercept == Intercept::free &&
                             !data_request.bases.front().zscore && !request.wants_paths;
  const Views views(data_.emplace(std::move(sources), data_request), Views::For::fit);
  request.loss = data_->dataset().schema().loss;  // A target of text has its own.
  return fit_each(views, request, data_->dataset().table().name(), start_sink);
}

void Job::refuse_for_summaries(const std::vector<std::string>& needs_rows) const {
  const FlagGroup folding{"", {flag::kFoldColumn, flag::kSeed}};
  for (const FlagGroup& group :
       {column_flags(), basis_flags(), row_flags(true), reading_flags(), folding}) {
    arguments_.refuse(group.flags, "cannot change a summary", "give it to basisfit summarize");
  }
  arguments_.refuse(likelihood_flags().flags, "cannot change a summary",
                    "fit a sample with it, and give that model to basisfit summarize --like");
  const std::string reason = "needs the rows, and a summary has none";
  arguments_.refuse({flag::kTest, flag::kHoldout, flag::kTestWhere}, reason,
                    "use --cv, or fit the data itself");
  arguments_.refuse(inference_flags(false).flags, reason, "fit the data itself");
  if (request.inference.is_conformal())
    throw UsageError("--interval conformal " + reason, "fit the data itself");
  if (request.search.criterion == Criterion::loo) {
    throw UsageError("--select loo " + reason, "use --select cv, aic or bic");
  }
  if (needs_rows.empty()) return;
  throw UsageError(needs_rows.front() + " " + reason,
                   "use --save-model, and give the rows to basisfit predict");
}

}  // namespace basisfit
