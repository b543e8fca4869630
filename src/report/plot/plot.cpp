#include "report/plot/plot.h"

#include <sstream>

#include "report/plot/gnuplot.h"
#include "support/error.h"
#include "support/text.h"

namespace basisfit {
namespace {

Medium medium_of(const std::string& path) {
  const std::string extension = extension_of(path);
  if (path == "-") return Medium::text;
  if (extension == ".svg" || extension == ".gp") return Medium::svg;
  if (extension == ".png") return Medium::png;
  if (extension == ".pdf") return Medium::pdf;
  throw UsageError(
      fmt::format("{} cannot tell the kind of picture from ", option::kPlot) + in_quotes(path),
      fmt::format("end the name with .svg, .png, .pdf or .gp, or draw in the terminal with {} -",
                  option::kPlot));
}

/// gnuplot fills its lines up with spaces, and does not end the last.
std::string without_padding(const std::string& picture) {
  std::string result;
  std::istringstream lines(picture);
  for (std::string line; std::getline(lines, line);) {
    result += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return result;
}

}  // namespace

Plot::Plot(const std::string& path, PlotOptions options)
    : options_(std::move(options)),
      medium_(medium_of(path)),
      script_only_(extension_of(path) == ".gp"),
      output_(path == "-" ? "/dev/stderr" : path) {
  if (!script_only_) run_gnuplot("");
}

void Plot::render(const Canvas& canvas) {
  if (options_.known_curve && !canvas.has_known_curve)
    throw UsageError(
        fmt::format("{} needs a picture of a fit along one numeric input", option::kPlotCurve));
  const std::string script = canvas.script();
  if (script_only_) {
    output_.write("# To draw this: gnuplot THIS_FILE > figure.svg\n" + script);
  } else if (medium_ == Medium::text) {
    output_.write(without_padding(run_gnuplot(script)));
  } else {
    output_.write(run_gnuplot(script));
  }
  output_.flush();
}

}  // namespace basisfit
