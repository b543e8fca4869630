#include "cli/commands/command.h"
#include "cli/commands/files.h"
#include "cli/flags/basis_flags.h"
#include "cli/flags/data_flags.h"
#include "cli/flags/general_flags.h"
#include "cli/flags/objective_flags.h"
#include "cli/flags/output_flags.h"
#include "cli/flags/plot_flags.h"
#include "cli/flags/reading_flags.h"
#include "cli/plots/basis_plot.h"
#include "dataset/survey.h"
#include "design/scan.h"
#include "model/predict/points.h"

namespace basisfit {
namespace {

/// The schema with the extent of its only input.
Schema measured(const Dataset& dataset) {
  if (sole_number_input(dataset.schema()) == nullptr) {
    throw UsageError("--plot draws the basis functions of one numeric input", "choose it with -x");
  }
  Schema schema = dataset.schema();
  schema.inputs.front().extent = take_survey(dataset, {}).profiles.front().extent;
  return schema;
}

class DesignWriter : public Accumulator {
 public:
  DesignWriter(const Basis& basis, TableWriter& table) : basis_(basis), table_(table) {}

  [[nodiscard]] const Basis& basis() const override { return basis_; }

  Collect add(const DesignChunk& chunk) override {
    RowBatch rows = table_.batch();
    chunk.for_each_block([&](const DesignBlock& block) {
      const arma::mat terms = block.terms.full();
      for (arma::uword i = 0; i < terms.n_rows; ++i) {
        for (arma::uword j = 1; j < terms.n_cols; ++j) rows.number(terms.at(i, j));
        rows.number(block.targets[i]).end_row();
      }
    });
    return [this, rows = std::move(rows)]() mutable { table_.write(std::move(rows)); };
  }

 private:
  const Basis& basis_;
  TableWriter& table_;
};

void write_design(Output& output, const TableStyle& style, const Dataset& dataset,
                  const Basis& basis) {
  const Schema& schema = dataset.schema();
  std::vector<std::string> header = basis.names(schema);
  header.push_back(schema.log_target ? "log(" + schema.target + ")" : schema.target);
  if (offset_input(schema)) header.back() += " less its offset";
  TableWriter table(output, std::move(header), style);
  DesignWriter writer(basis, table);
  // A chunk grows by the ratio of terms to columns, so few are held at once.
  scan_design(dataset, writer, {.most_in_flight = 4});
  table.finish();
}

void run_design(const Arguments& arguments) {
  refuse_sweep(arguments);
  const DataRequest request = data_request(arguments, false);
  const std::vector<std::string> paths = data_paths(arguments);
  require_distinct(arguments, {flag::kPlot}, paths);
  Plots plots(arguments, {flag::kPlot});

  const PreparedData data(open_tables(paths), request);
  if (!data.dataset().schema().group_columns.empty() || !data.dataset().schema().targets.empty()) {
    throw UsageError(
        "--by and several targets do not apply to design",
        "all fits have the same terms; give one target, and --ignore the groups' column");
  }
  const Basis basis =
      data.view().bases.front().whole(data.dataset().schema()).as_named(data.dataset().schema());
  if (Plot* plot = plots.of(flag::kPlot)) plot_basis(*plot, measured(data.dataset()), basis);
  commit_and_print(plots.files(), [&](Output& output) {
    write_design(output, table_style(arguments), data.dataset(), basis);
  });
}

}  // namespace

Command design_command() {
  FlagGroup basis = basis_flags();
  basis.flags.push_back(flag::kNoIntercept.with_help("Keep every level of the first category"));
  basis.flags.push_back(flag::kSeed);
  return {"design",
          "[DATA...]",
          "Print the design matrix: the terms, then the target",
          "The terms are those that fit would use, without the intercept.",
          {column_flags(), std::move(basis), row_flags(false), output_flags({}),
           plot_flags({flag::kPlot}), reading_flags(), general_flags()},
          {"basisfit design sine.csv --basis gaussian --count 5",
           "basisfit design sine.csv --basis spline --plot basis.png > /dev/null"},
          run_design,
          {"--target", "--inputs", "--terms", "--basis", "--degree", "--count", "--plot"}};
}

}  // namespace basisfit
