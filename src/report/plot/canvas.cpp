#include "report/plot/canvas.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "report/plot/gnuplot.h"
#include "report/status_line.h"
#include "support/text.h"

namespace basisfit {
namespace {

constexpr std::string_view kStyle = R"(set encoding utf8
set border 3 linewidth 0.8 linecolor rgb "#444444"
set tics out nomirror scale 0.6, 0.3 textcolor rgb "#222222"
set clip two
set errorbars 0
set key Left reverse samplen 1.5 spacing 1.15
)";

constexpr std::string_view kPictureStyle =
    R"(set grid back linetype 1 linewidth 0.5 linecolor rgb "#E8E8E8"
set xtics offset 0,0.3
set ytics offset 0.4,0
set xlabel offset 0,0.4
set minussign
)";

std::string terminal_command(Medium medium, double height) {
  constexpr double kWidth = 6.4;
  switch (medium) {
    case Medium::svg:
      return fmt::format(
          "set terminal svg size {:.0f},{:.0f} font \"DejaVu Sans,12\" background \"white\" "
          "dashlength 1.3",
          100 * kWidth, 100 * height);
    case Medium::png:  // 300 dots an inch
      return fmt::format(
          "set terminal pngcairo size {:.0f},{:.0f} font \"DejaVu Sans,9\" fontscale 3 "
          "linewidth 3 pointscale 3 dashlength 0.55",
          300 * kWidth, 300 * height);
    case Medium::pdf:
      return fmt::format(
          "set terminal pdfcairo size {}in,{}in font \"DejaVu Sans,9\" fontscale 0.72 "
          "linewidth 1.1 pointscale 0.72",
          kWidth, height);
    case Medium::text:
      break;
  }
  return fmt::format("set terminal dumb nofeed size {},{:.0f}",
                     std::clamp(terminal_columns() - 1, 60, 120), 6.5 * height);
}

std::string ink(const Pen& pen) {
  return fmt::format("linecolor rgb \"#{:02X}{}\"", std::lround(255 * (1 - pen.opacity)),
                     pen.colour);
}

}  // namespace

Pen nth_pen(std::size_t n) {
  return {.colour = colour::kCycle[n % colour::kCycle.size()],
          .dashes = n < colour::kCycle.size() ? 1 : 2,
          .letter = "*#$%"[n % 4]};
}

void Canvas::open(double height) {
  command(terminal_command(medium_, height) + " noenhanced");
  script_ += kStyle;
  script_ += is_text() ? "set tics scale 0\n" : kPictureStyle;

  command("set multiplot");
}

void Canvas::command(std::string_view line) { script_.append(line).append("\n"); }

void Canvas::axis(char name, std::string_view label, const Scale& scale) {
  command(scale.commands(name));
  if (is_text() && name == 'y') {  // Letters cannot be turned.
    command(fmt::format("set label {} at graph 0,1 offset -2,1 front",
                        gnuplot_string(shortened(label, 30))));
  } else {
    command(fmt::format("set {}label {}", name, gnuplot_string(shortened(label, 44))));
  }
}

void Canvas::footnote(std::string_view text) {
  command(fmt::format(
      "set label {} at screen 1,0 right offset -1,{} font \",{}\" textcolor rgb \"#666666\"",
      gnuplot_string(text), is_text() ? 0 : 0.6, medium_ == Medium::svg ? 9 : 7));
}

void Canvas::line(Values x, Values y, const Pen& pen, std::string_view name) {
  // A terminal draws line types 1 to 4 with these letters, and type 0 with dots.
  const std::size_t type = std::string_view("*#$%").find(pen.letter) + 1;
  add_layer({x, y},
            is_text() ? fmt::format("with lines linetype {}", type)
                      : fmt::format("with lines linewidth {} dashtype {} {}", pen.size, pen.dashes,
                                    ink(pen)),
            name);
}

void Canvas::points(Values x, Values y, const Pen& pen, std::string_view name) {
  add_layer({x, y},
            is_text() ? fmt::format("with points pointtype \"{}\"", pen.letter)
                      : fmt::format("with points pointtype {} pointsize {:.2f} {}", pen.symbol,
                                    pen.size * (medium_ == Medium::svg ? 0.75 : 1), ink(pen)),
            name);
}

void Canvas::band(Values x, Values low, Values high, const Pen& pen, std::string_view name) {
  if (is_text()) {
    line(x, low, {.letter = '.'}, name);
    line(x, high, {.letter = '.'});
    return;
  }
  // Behind what is already there, but after it in the key.
  const std::string style =
      fmt::format("with filledcurves fillstyle transparent solid {} noborder fillcolor rgb \"#{}\"",
                  pen.opacity, pen.colour);
  add_layer({x, low, high}, "using 1:2:3 " + style, {});
  if (!layers_.empty()) std::rotate(layers_.begin(), layers_.end() - 1, layers_.end());
  if (!name.empty())
    layers_.push_back(fmt::format("keyentry {} title {}", style, gnuplot_string(name)));
}

void Canvas::error_bars(Values x, Values low, Values high, const Pen& pen) {
  if (is_text()) return band(x, low, high, pen);
  add_layer(
      {x, low, high},
      fmt::format("using 1:2:(0):($3-$2) with vectors nohead linewidth {} {}", pen.size, ink(pen)),
      {});
}

void Canvas::cells(Values x, Values y, Values values, double width, double height) {
  // They overlap a little, or seams would show.
  add_layer(
      {x, y, values},
      fmt::format(
          "using 1:2:({:#}):({:#}):3 with boxxyerror fillstyle solid noborder linecolor palette",
          0.56 * width, 0.56 * height),
      {});
}

void Canvas::add_layer(const std::vector<Values>& columns, std::string_view style,
                       std::string_view name) {
  std::string rows;
  for (std::size_t i = 0; i < columns[0].size(); ++i) {
    if (std::ranges::all_of(columns, [&](Values column) { return std::isfinite(column[i]); })) {
      for (const Values column : columns) rows += fmt::format("{} ", column[i]);
      rows.back() = '\n';
    } else if (!rows.empty() && !rows.ends_with("\n\n")) {
      rows += '\n';
    }
  }
  if (rows.empty()) return;
  command(fmt::format("$data{} << END\n{}END", ++blocks_, rows));
  const std::string title = (is_text() && !name.empty() ? " " : "") + std::string(name);
  layers_.push_back(fmt::format("$data{} {} title {}", blocks_, style, gnuplot_string(title)));
}

void Canvas::end_panel() {
  if (layers_.empty()) layers_.emplace_back("NaN notitle");
  command(fmt::format("plot {}", fmt::join(layers_, ", \\\n     ")));
  command("unset label\nunset arrow");
  layers_.clear();
}

std::string shortened(std::string_view text, std::size_t width) {
  std::string shown = escaped(text);
  std::vector<std::size_t> starts;
  for (std::size_t i = 0; i < shown.size(); ++i) {
    if ((shown[i] & 0xC0) != 0x80) starts.push_back(i);
  }
  if (starts.size() <= width) return shown;
  return shown.substr(0, starts[width / 2]) + "…" +
         shown.substr(starts[starts.size() - (width - 1) / 2]);
}

}  // namespace basisfit
