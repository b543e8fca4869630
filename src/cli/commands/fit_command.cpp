#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <deque>

#include "cli/commands/command.h"
#include "cli/commands/files.h"
#include "cli/commands/job.h"
#include "cli/flags/data_flags.h"
#include "cli/flags/inference_flags.h"
#include "cli/flags/objective_flags.h"
#include "cli/flags/output_flags.h"
#include "cli/flags/plot_flags.h"
#include "cli/plots/effects_plot.h"
#include "cli/plots/fit_plot.h"
#include "cli/plots/forecast_plot.h"
#include "cli/tables/list.h"
#include "cli/tables/overview.h"
#include "model/model_file.h"
#include "support/memory.h"

namespace basisfit {
namespace {

ModelSink start_model_file(Output& output, const TableStyle&, const FinishedFits& results) {
  return model_encoder(results.models.names,
                       [&output](std::string_view text) { output.write(text); });
}

/// It is saved like a table, but cannot be printed.
FitTable model_file() {
  return {.name = "model",
          .help = "The model, for basisfit predict",
          .write = write_from_start<start_model_file>,
          .needs_parts = true,
          .start = start_model_file};
}

Flag save_flag(const FitTable& table) { return {"--save-" + table.name, "FILE", table.help}; }

Flag print_flag() {
  std::vector<std::string> names;
  for (const FitTable& table : fit_tables()) names.push_back(table.name);
  return flag_listing("--print", "TABLE", std::move(names));
}

class FitRun {
 public:
  explicit FitRun(const Arguments& arguments)
      : arguments_(arguments),
        job_(arguments, true,
             arguments.text(print_flag()) == "held-out" ||
                 arguments.has(save_flag(fit_table("held-out")))),
        style_(table_style(arguments)),
        interval_(interval_from(arguments)) {
    level_from(arguments);  // A bad level should cost no fit.
    choose_tables();
    refuse_idle_flags();
    job_.request.wants_fit = true;
    job_.request.wants_paths = std::ranges::any_of(written(), &FitTable::needs_paths);
    InferenceRequest& inference = job_.request.inference;
    inference.wants_parts =
        std::ranges::any_of(written(), &FitTable::needs_parts) || arguments.has(flag::kPlotEffects);
    inference.shows_errors = std::ranges::any_of(written(), &FitTable::shows_errors);
    inference.wants_overview = prints_overview();
    inference.wants_influence = writes("diagnostics");
    inference.wants_held_out = inference.wants_held_out || draws_forecast();
    inference.wants_scores =
        writes("stats") || writes("model") || interval_ || isatty(STDOUT_FILENO) != 0;
    const std::vector<std::string> kept = arguments.texts(flag::kKeep);
    if (std::ranges::any_of(written(), &FitTable::needs_rows) && !keeps_nothing(kept))
      job_.data_request.copied = kept;
  }

  void run() {
    const std::vector<std::string> paths = data_paths(arguments_);
    std::vector<Flag> file_flags{flag::kPlot, flag::kPlotEffects};
    for (const FitTable& table : saved_) file_flags.push_back(save_flag(table));
    require_distinct(arguments_, file_flags, paths, {flag::kTest, flag::kEvents});
    // Opened first, so that a path that cannot be written costs no fit.
    std::deque<Output> opened;
    std::vector<Output*> files;
    for (const FitTable& table : saved_) {
      files.push_back(&opened.emplace_back(*arguments_.text(save_flag(table))));
    }
    Plots plots(arguments_, {flag::kPlot, flag::kPlotEffects});
    Plot *const plot = plots.of(flag::kPlot), *const effects_plot = plots.of(flag::kPlotEffects);
    std::ranges::copy(plots.files(), std::back_inserter(files));

    const auto start = [&](const ModelSet& first) { return start_early(first, opened); };
    const ManyFits fits =
        job_.run(paths, flags_that_need_rows(), may_start_early() ? start : StartSink());
    if (early_) {
      early_->sink.finish();
      return commit_and_print(files, [&](Output&) { early_->standard.commit(); });
    }
    const ModelSet models{fits.names, fits.models};
    keep_until_exit(std::make_shared<ModelSet>(models));
    std::optional<Predictors> predictors;
    if (interval_ || !flags_that_need_rows().empty()) predictors.emplace(models, interval_);
    const FinishedFits results{arguments_,    models, predictors ? &*predictors : nullptr,
                               &job_.request, &fits,  job_.data()};
    for (const FitTable& table : written()) table.check(results);
    for (std::size_t k = 0; k < saved_.size(); ++k) {
      saved_[k].write(opened[k], style_for_file(opened[k]), results);
      opened[k].flush();
    }
    if (draws_forecast()) {
      plot_forecast(*plot, results);
    } else if (plot != nullptr) {
      const bool labels = writes("diagnostics") && models.names.is_single();
      plot_fit(
          *plot, *predictors, rows_of(results),
          labels ? Highlight{Highlight::Kind::influential, influence_of(*fits.results.front()->fit)}
                 : Highlight{Highlight::Kind::turned_down, robust_weights_of(results).front()});
    }
    if (effects_plot != nullptr) plot_effects(*effects_plot, models, level_from(arguments_));
    commit_and_print(files, [&](Output& output) { print(output, results); });
  }

 private:
  /// Tables that are written while the fits go on.
  struct EarlyTables {
    ModelSet first;
    Output standard{"-"};
    ModelSink sink = {};
  };

  [[nodiscard]] bool may_start_early() const {
    return std::ranges::all_of(written(), &FitTable::start) && !interval_ && !prints_overview() &&
           !arguments_.has(flag::kPlot) && !arguments_.has(flag::kPlotEffects);
  }

  ModelSink start_early(const ModelSet& first, std::deque<Output>& files) {
    early_ = std::make_unique<EarlyTables>(EarlyTables{first});
    std::vector<ModelSink> sinks;
    const auto start = [&](const FitTable& table, Output& output, const TableStyle& style) {
      output.hold();
      sinks.push_back(table.start(output, style, {arguments_, early_->first}));
    };
    for (std::size_t k = 0; k < saved_.size(); ++k)
      start(saved_[k], files[k], style_for_file(files[k]));
    if (printed_) start(*printed_, early_->standard, style_);
    return early_->sink = joined(std::move(sinks));
  }

  /// The first table is printed unless another is asked for, or is saved to standard output.
  void choose_tables() {
    const std::optional<std::string> printed = arguments_.text(print_flag());
    std::vector<FitTable> tables = fit_tables();
    tables.push_back(model_file());
    bool saves_to_standard_output = false;
    for (const FitTable& table : tables) {
      const std::optional<std::string> path = arguments_.text(save_flag(table));
      if (path) saved_.push_back(table);
      if (path == "-") saves_to_standard_output = true;
      if (printed == table.name) printed_ = table;
    }
    if (!printed && !saves_to_standard_output) printed_ = tables.front();
  }

  [[nodiscard]] std::vector<FitTable> written() const {
    std::vector<FitTable> tables = saved_;
    if (printed_) tables.push_back(*printed_);
    return tables;
  }

  [[nodiscard]] bool writes(const std::string& name) const {
    return std::ranges::count(written(), name, &FitTable::name) > 0;
  }

  [[nodiscard]] bool draws_forecast() const {
    return arguments_.has(flag::kPlot) && arguments_.has(flag::kTime) &&
           job_.request.search.cross_validate;
  }

  void refuse_idle_flags() const {
    const bool is_conformal = job_.request.inference.is_conformal();
    if (!job_.request.objective.has_inference() && !is_conformal) {
      arguments_.refuse({flag::kInterval, flag::kLevel},
                        "does not apply: no interval of that kind is known for this fit",
                        "use --interval conformal; the others need ols without limits, or "
                        "--prior gaussian");
    }
    std::vector<Flag> in_use;
    for (const FitTable& table : written())
      in_use.insert(in_use.end(), table.flags.begin(), table.flags.end());
    for (const FitTable& table : fit_tables()) {
      for (const Flag& flag : table.flags) {
        if (std::ranges::count(in_use, flag.names, &Flag::names) == 0)
          refuse_for_lack_of(flag, table.name);
      }
    }
    // These two have other uses as well.
    if (!interval_ && !writes("weights") && !writes("effects") &&
        !arguments_.has(flag::kPlotEffects))
      refuse_for_lack_of(flag::kLevel, "weights");
    const bool has_use =
        writes("predictions") || writes("diagnostics") || arguments_.has(flag::kPlot) ||
        has_test_set(arguments_) ||
        (writes("model") && (is_conformal || !job_.data_request.columns.absorbed.empty()));
    if (!has_use) refuse_for_lack_of(flag::kInterval, "predictions");
  }

  void refuse_for_lack_of(const Flag& flag, const std::string& table) const {
    arguments_.refuse({flag}, fmt::format("needs --print {0} or --save-{0}", table));
  }

  [[nodiscard]] std::vector<std::string> flags_that_need_rows() const {
    std::vector<std::string> flags;
    if (printed_ && printed_->needs_rows) flags.push_back("--print " + printed_->name);
    for (const FitTable& table : saved_) {
      if (table.needs_rows) flags.push_back(save_flag(table).name());
    }
    if (arguments_.has(flag::kPlot)) flags.push_back(flag::kPlot.name());
    return flags;
  }

  /// A file's extension says more than --format, which may be meant for standard output.
  [[nodiscard]] TableStyle style_for_file(const Output& file) const {
    return {format_by_name(file) ? std::nullopt : style_.format, style_.verbatim};
  }

  /// A person at a terminal who has asked for no table gets an overview.
  [[nodiscard]] bool prints_overview() const {
    return printed_ && isatty(STDOUT_FILENO) != 0 &&
           style_.format.value_or(Format::table) == Format::table && !arguments_.has(print_flag());
  }

  void print(Output& output, const FinishedFits& results) const {
    if (prints_overview()) return write_overview(output, style_, results, fit_table("weights"));
    if (printed_) printed_->write(output, style_, results);
  }

  const Arguments& arguments_;
  Job job_;
  TableStyle style_;
  std::optional<Interval> interval_;
  std::optional<FitTable> printed_;
  std::vector<FitTable> saved_;
  std::unique_ptr<EarlyTables> early_;
};

FlagGroup fit_output_flags() {
  const std::vector<FitTable> tables = fit_tables();
  std::vector<Flag> flags{print_flag(), save_flag(model_file())};
  for (const FitTable& table : tables) flags.push_back(save_flag(table));

  for (const FitTable& table : tables) {
    for (const Flag& flag : table.flags) {
      if (std::ranges::count(flags, flag.names, &Flag::names) == 0) flags.push_back(flag);
    }
  }
  flags.insert(flags.end(), {flag::kInterval, flag::kLevel});
  return output_flags(std::move(flags));
}

}  // namespace

Command fit_command() {
  return {"fit",
          "[DATA...]",
          "Fit one model and print its weights",
          "By default that is least squares on all other columns. With a penalty and no\nsingle λ, "
          "it chooses one. DATA may be summaries.",
          fitting_flags(false, fit_output_flags(),
                        plot_flags({flag::kPlot, flag::kPlotEffects, flag::kPlotCurve})),
          {"basisfit fit sine.csv --basis poly --degree 3",
           "basisfit fit houses.csv -y price --solver lasso --save-model m.json",
           "basisfit fit sine.csv --basis spline --count 4,6,8 --plot fit.png"},
          [](const Arguments& arguments) { FitRun(arguments).run(); },
          {"--target", "--inputs", "--terms", "--basis", "--solver", "--cv", "--print", "--plot",
           "--save-model"},
          objective_help() + "\n\n"};
}

}  // namespace basisfit
