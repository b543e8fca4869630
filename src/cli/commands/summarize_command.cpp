#include "cli/commands/command.h"
#include "cli/commands/files.h"
#include "cli/commands/summary_output.h"
#include "cli/flags/basis_flags.h"
#include "cli/flags/data_flags.h"
#include "cli/flags/general_flags.h"
#include "cli/flags/reading_flags.h"
#include "fit/data/shards.h"
#include "model/model_file.h"

namespace basisfit {
namespace flag {
const Flag kLike{"--like", "MODEL", "Take the columns and the basis from a model"};
}  // namespace flag

namespace {

void run_summarize(const Arguments& arguments) {
  refuse_sweep(arguments);
  arguments.exclude(flag::kFoldColumn, {flag::kCv});
  if (arguments.has(flag::kLike)) {
    for (const FlagGroup& group : {column_flags(), basis_flags()}) {
      arguments.refuse(group.flags, "cannot go with --like",
                       "the model has the columns and the basis");
    }
    if (arguments.choice(flag::kMissing) == Missing::impute) {
      throw UsageError("--missing impute cannot go with --like",
                       "a model that was fitted with it fills the gaps with its own values");
    }
  }
  DataRequest request = data_request(arguments, true);
  request.reading.may_be_cut = true;
  if (request.bases.front().is_auto) {
    throw UsageError(
        "--basis auto cannot go with summarize, as every shard and fold would choose its own terms",
        "fit a sample with it, and give that model to --like");
  }
  const std::vector<std::string> paths = data_paths(arguments);
  Output output = open_summary_output(arguments, paths, {flag::kLike});
  std::optional<ModelSet> like;
  if (const auto path = arguments.text(flag::kLike)) {
    Source source(*path);
    like = load_models(source);
  }
  output.write(summary_file_of(open_tables(paths), request, like));
  output.commit();
}

}  // namespace

Command summarize_command() {
  const FlagGroup shards{"Folds and shards",
                         {flag::kCv.with_help("Folds to keep (default: 10)"), flag::kFoldColumn,
                          flag::kSeed, flag::kLike}};
  return {"summarize",
          "[DATA...]",
          "Reduce rows to a small file that fit and path accept",
          "The rows are read once; each later fit takes milliseconds. A summary of few rows\n"
          "reveals them.",
          {summary_output_flags(), column_flags(), basis_flags(), shards, row_flags(true),
           reading_flags(), general_flags()},
          {"basisfit summarize big.csv -y price -o big.sum",
           "basisfit summarize part7.csv --like sample.json -o part7.sum"},
          run_summarize,
          {"--target", "--inputs", "--terms", "--basis", "--cv", "--like", "--output"}};
}

}  // namespace basisfit
