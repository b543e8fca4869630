
#include "cli/commands/command.h"
#include "cli/commands/files.h"
#include "cli/flags/general_flags.h"
#include "export/export.h"
#include "model/model_file.h"
#include "report/output.h"

namespace basisfit {

namespace flag {
const ChoiceFlag<std::string (*)(const ModelSet&)> kAs{
    {"--as", "LANGUAGE", "c, python, sql or gnuplot (required)"},
    {{"c", as_c}, {"python", as_python}, {"sql", as_sql}, {"gnuplot", as_gnuplot}}};
}  // namespace flag

namespace {

void run_export(const Arguments& arguments) {
  const std::string path = model_operand(arguments);
  if (arguments.operands.size() > 1)
    throw UsageError("export takes one model, and writes to standard output");
  const auto write = arguments.choice(flag::kAs);
  if (!write) throw UsageError("export needs --as c, python, sql or gnuplot");
  require_distinct(arguments, {}, {path});
  Source source(path);
  const ModelSet models = load_models(source);

  const std::string code = (*write)(models);
  std::vector<std::string> lags;
  for (const Input& input : models.first().schema.inputs) {
    if (input.lag) lags.push_back(input.name);
  }
  if (!lags.empty()) note("the code takes the lagged values as parameters: " + listed(lags));
  commit_and_print({}, [&](Output& output) { output.write(code); });
}

}  // namespace

Command export_command() {
  return {"export",
          "MODEL",
          "Print a saved model's prediction as code",
          "The code needs no library. C, Python and gnuplot define predict; SQL is one\nexpression "
          "over the columns, for SQLite or PostgreSQL.",
          {{"Output", {flag::kAs}}, general_flags()},
          {"basisfit export m.json --as python > model.py"},
          run_export};
}

}  // namespace basisfit
