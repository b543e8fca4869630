#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cli/fit_tables.h"
#include "cli/general_flags.h"
#include "cli/job.h"
#include "cli/objective_flags.h"
#include "cli/path_table.h"
#include "cli/plots.h"
#include "model/model_file.h"

namespace basisfit {
namespace {

/// What `fit` can write. All but the model can be printed.
enum class Product { weights, stats, predictions, path, model };
constexpr std::array kProductNames{"weights", "stats", "predictions", "path", "model"};

std::string save_flag(Product product) {
  return fmt::format("--save-{}", kProductNames.at(static_cast<std::size_t>(product)));
}

class FitRun {
 public:
  explicit FitRun(const Arguments& arguments)
      : arguments_(arguments),
        job_(arguments, true),
        style_(table_style(arguments)),
        weights_style_{arguments.has("--nonzero"), level_from(arguments)},
        interval_(interval_from(arguments)),
        printed_(arguments.choice<Product>("--print")) {
    for (std::size_t k = 0; k < kProductNames.size(); ++k) {
      const auto product = static_cast<Product>(k);
      if (arguments.has(save_flag(product))) saved_.push_back(product);
    }
    const auto takes_standard_output = [&](Product product) {
      return arguments.text(save_flag(product)) == "-";
    };
    if (!printed_ && std::ranges::none_of(saved_, takes_standard_output))
      printed_ = Product::weights;
    refuse_idle_flags();
    job_.request.wants_fit = true;
    job_.request.wants_paths = wants(Product::path);
  }

  void run() {
    const std::vector<std::string> paths = data_paths(arguments_);
    std::vector<std::string> flags{"--plot"};
    for (const Product product : saved_) flags.push_back(save_flag(product));
    require_distinct(arguments_, flags, paths, {"--test"});
    // Opened first, so that a path that cannot be written costs no fit.
    std::vector<Output> files;
    files.reserve(saved_.size());
    for (const Product product : saved_) files.emplace_back(*arguments_.text(save_flag(product)));
    std::optional<Plot> plot;
    if (const auto path = arguments_.text("--plot")) plot.emplace(*path);

    outcome_ = job_.run(paths, flags_that_need_rows());
    predictor_.emplace(outcome_.fit->model, interval_);
    if (wants(Product::predictions)) {
      kept_ = kept_names(job_.data().dataset(), arguments_.texts("--keep"));
    }
    for (std::size_t k = 0; k < files.size(); ++k) {
      write(saved_[k], files[k], style_for_file(files[k]));
      files[k].flush();
    }
    std::vector<Output*> unfinished;
    unfinished.reserve(files.size() + 1);
    for (Output& file : files) unfinished.push_back(&file);
    if (plot) {
      plot_fit(*plot, *predictor_, predicted_rows());
      unfinished.push_back(&plot->output());
    }
    commit_and_print(unfinished, [&](Output& output) { print(output); });
  }

 private:
  [[nodiscard]] bool wants(Product product) const {
    return printed_ == product || std::ranges::count(saved_, product) > 0;
  }

  void refuse_idle_flags() const {
    if (!has_inference(job_.request.objective)) {
      arguments_.refuse({"--interval", "--level"},
                        "does not apply: no valid interval is known for this fit",
                        "intervals need ols without --nonnegative, or --prior gaussian");
    }
    const auto needs = [&](const std::string& flag, Product product) {
      if (wants(product)) return;
      arguments_.refuse({flag}, fmt::format("needs --print {} or {}",
                                            kProductNames.at(static_cast<std::size_t>(product)),
                                            save_flag(product)));
    };
    needs("--nonzero", Product::weights);
    needs("--keep", Product::predictions);
    needs("--long", Product::path);
    if (!interval_) needs("--level", Product::weights);
    if (!arguments_.has("--plot")) needs("--interval", Product::predictions);
  }

  [[nodiscard]] std::vector<std::string> flags_that_need_rows() const {
    std::vector<std::string> flags;
    if (printed_ == Product::predictions) flags.emplace_back("--print predictions");
    for (const char* flag : {"--save-predictions", "--plot"}) {
      if (arguments_.has(flag)) flags.emplace_back(flag);
    }
    return flags;
  }

  [[nodiscard]] PredictedRows predicted_rows() const {
    PredictedRows rows{{&job_.data().dataset()}, outcome_.fit->statistics.test_mse.has_value()};
    if (const Dataset* test = job_.data().test_file()) rows.datasets.push_back(test);
    return rows;
  }

  /// A file's extension says more than --format, which may be meant for standard output.
  [[nodiscard]] TableStyle style_for_file(const Output& file) const {
    const std::string extension = extension_of(file.path());
    const bool telling = extension == ".csv" || extension == ".tsv" || extension == ".json";
    return {telling ? std::nullopt : style_.format, style_.verbatim};
  }

  void write(Product product, Output& output, const TableStyle& style) const {
    const FitRequest& request = job_.request;
    const Fit& fit = *outcome_.fit;
    switch (product) {
      case Product::weights:
        return write_weights(output, style, request, fit, weights_style_);
      case Product::stats:
        return write_statistics(output, style, request, fit, false);
      case Product::predictions:
        return write_predictions(output, style, *predictor_, predicted_rows(), kept_);
      case Product::path:
        return write_path(output, style, request, outcome_.paths, arguments_.has("--long"));
      case Product::model:
        return output.write(encode_model(fit.model));
    }
  }

  void print(Output& output) const {
    if (!printed_) return;
    write(*printed_, output, style_);
    const bool aligned = style_.format.value_or(Format::table) == Format::table;
    if (output.is_terminal() && aligned && !arguments_.has("--print")) {
      output.write("\n");
      write_statistics(output, style_, job_.request, *outcome_.fit, true);
    }
  }

  const Arguments& arguments_;
  Job job_;
  TableStyle style_;
  WeightsStyle weights_style_;
  std::optional<Interval> interval_;
  std::optional<Product> printed_;
  std::vector<Product> saved_;
  std::vector<std::string> kept_;
  Outcome outcome_;
  std::optional<Predictor> predictor_;
};

}  // namespace

Command fit_command() {
  FlagGroup output = output_flags({
      {"--print",
       "TABLE",
       "weights (default), stats, predictions or path",
       {kProductNames.begin(), kProductNames.end() - 1}},
      {"--save-model", "FILE", "The model, for basisfit predict"},
      {"--save-weights", "FILE", "The weights"},
      {"--save-stats", "FILE", "The statistics"},
      {"--save-predictions", "FILE", "A prediction for each row"},
      {"--save-path", "FILE", "A row for each λ that was tried"},
      plot_flag(),
      {"--nonzero", "", "Leave out the weights that are 0"},
      keep_flag(),
      interval_flag(),
      level_flag(),
      long_flag(),
  });
  return {"fit",
          "[DATA...]",
          "Fit one model and print its weights",
          fmt::format("{}\nWith a penalty and no single λ, it chooses one. DATA may be summaries.",
                      objective_help()),
          fitting_flags(false, std::move(output)),
          {"basisfit fit sine.csv --basis poly --degree 3",
           "basisfit fit houses.csv -y price --solver lasso --save-model m.json",
           "basisfit fit sine.csv --basis spline --count 4,6,8 --plot fit.png"},
          [](const Arguments& arguments) { FitRun(arguments).run(); }};
}

}  // namespace basisfit
