#pragma once

#include <map>
#include <string>
#include <vector>
#include "cli/flags/arguments.h"
#include "report/plot/plot.h"

namespace basisfit {

namespace flag {
inline const Flag kPlot{"--plot", "FILE", "Draw .svg, .png, .pdf, .gp, or - as text"};
inline const Flag kPlotEffects{"--plot-effects", "FILE", "Draw what each input adds"};
inline const Flag kPlotFits{"--plot-fits", "FILE", "Draw the data and a few of the fits"};
inline const Flag kPlotCurve{"--plot-curve", "EXPR", "A known curve beside the fit: 'sin(2*pi*x)'"};
}  // namespace flag

/// Some flags of a command's own, and those for the ranges of the axes.
FlagGroup plot_flags(std::vector<Flag> own);

/// The pictures of one run. They are opened at once, so that a bad path costs no fit.
class Plots {
 public:
  /// `flags` name files. The ranges and the known curve are for the first of them that is given.
  Plots(const Arguments& arguments, const std::vector<Flag>& flags);

  /// Null unless that flag is given.
  [[nodiscard]] Plot* of(const Flag& flag);
  [[nodiscard]] std::vector<Output*> files();

 private:
  std::map<std::string, Plot> plots_;
};

}  // namespace basisfit
