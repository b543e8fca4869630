#pragma once

#include <string>

#include "report/output.h"
#include "report/plot/draw.h"
#include "report/plot/figures.h"

namespace basisfit {

/// Where a figure goes: .svg, .png, .pdf, a .gp script, or "-" for text on standard error.
class Plot {
 public:
  /// Fails at once on another extension (a usage error), or if gnuplot is needed and missing.
  explicit Plot(const std::string& path, PlotOptions options = {});

  [[nodiscard]] const PlotOptions& options() const { return options_; }

  /// Takes one of the structs of figures.h.
  template <class Figure>
  void draw(const Figure& figure) {
    Canvas canvas(medium_, options_);
    draw_on(canvas, figure);
    render(canvas);
  }

  /// The drawn file, to be committed.
  [[nodiscard]] Output& output() { return output_; }

 private:
  void render(const Canvas& canvas);

  PlotOptions options_;
  Medium medium_;
  bool script_only_;
  Output output_;
};

}  // namespace basisfit
