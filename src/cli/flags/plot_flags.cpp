#include "cli/flags/plot_flags.h"

#include <numbers>
#include "cli/flags/grid_flags.h"
#include "formula/arithmetic.h"

namespace basisfit {

namespace flag {
namespace {

const Flag kPlotX{"--plot-x", "FROM:TO", "The range of the horizontal axis"};
const Flag kPlotY{"--plot-y", "FROM:TO", "The range of the vertical axis"};

}  // namespace
}  // namespace flag

namespace {

std::optional<Range> axis_range(const Arguments& arguments, const Flag& flag) {
  const std::optional<std::string> text = arguments.text(flag);
  if (!text) return {};
  for (const Reading reading : {Reading::number, Reading::date}) {
    const std::optional<Extent> ends = ends_in(*text, reading);
    if (ends && ends->low < ends->high) return Range{ends->low, ends->high};
  }
  arguments.reject(flag, "two numbers or dates, the lower first", "for example -1.5:1.5");
}

PlotOptions plot_options(const Arguments& arguments) {
  PlotOptions options{axis_range(arguments, flag::kPlotX), axis_range(arguments, flag::kPlotY)};
  const std::optional<std::string> text = arguments.text(flag::kPlotCurve);
  if (!text) return options;
  const Formula curve = parse_calculation(*text, option::kPlotCurve);
  std::string variable;
  walk(curve.root, [&](const Syntax& piece) {
    if (piece.kind != Syntax::Kind::column || piece.word == "pi") return;
    if (!variable.empty() && piece.word != variable)
      curve.fail(piece.begin, "this is a second variable",
                 "a curve has one, such as x; the only constant is pi");
    variable = piece.word;
  });
  options.known_name = *text;
  options.known_curve = [curve, variable](double x) {
    return value_of(curve.root, {{"pi", std::numbers::pi}, {variable, x}}).value;
  };
  return options;
}

}  // namespace

FlagGroup plot_flags(std::vector<Flag> own) {
  own.insert(own.end(), {flag::kPlotX, flag::kPlotY});
  return {"Pictures", std::move(own)};
}

Plots::Plots(const Arguments& arguments, const std::vector<Flag>& flags) {
  for (const Flag& flag : flags) {
    if (const auto path = arguments.text(flag))
      plots_.try_emplace(flag.name(), *path,
                         plots_.empty() ? plot_options(arguments) : PlotOptions());
  }
  if (plots_.empty())
    arguments.refuse({flag::kPlotCurve, flag::kPlotX, flag::kPlotY},
                     "needs " + flags.front().name());
}

Plot* Plots::of(const Flag& flag) {
  const auto found = plots_.find(flag.name());
  return found == plots_.end() ? nullptr : &found->second;
}

std::vector<Output*> Plots::files() {
  std::vector<Output*> all;
  all.reserve(plots_.size());
  for (auto& [name, plot] : plots_) all.push_back(&plot.output());
  return all;
}

}  // namespace basisfit
