#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <functional>
#include <optional>
#include "report/plot/scale.h"

namespace basisfit {

enum class Medium { svg, png, pdf, text };

/// Okabe and Ito's palette, which stays distinct under colour blindness.
namespace colour {
inline constexpr std::string_view kBlue = "0072B2", kVermilion = "D55E00", kGreen = "009E73",
                                  kPurple = "CC79A7", kOrange = "E69F00", kSky = "56B4E9",
                                  kBlack = "222222", kGrey = "888888", kPaleGrey = "C4C4C4";
inline constexpr std::array kCycle{kBlue, kVermilion, kGreen, kPurple, kOrange, kSky, kBlack};
}  // namespace colour

struct Pen {
  std::string_view colour = colour::kBlack;
  double size = 1.5;  ///< The width of a line, or the size of a point.
  int dashes = 1;     ///< gnuplot's dash type: 1 is solid.
  int symbol = 7;     ///< gnuplot's point type: 7 is a dot.
  double opacity = 1;
  char letter = '*';  ///< Stands in for all of the above in a terminal.
};

/// For the n-th of several lines: each colour solid, then each dashed.
Pen nth_pen(std::size_t n);

/// What the user has asked of a figure.
struct PlotOptions {
  std::optional<Range> x = {}, y = {};
  std::function<double(double)> known_curve = {};  ///< To draw beside a fit.
  std::string known_name = {};
};

/// Builds a self-contained gnuplot script, one panel after the other.
class Canvas {
 public:
  using Values = std::span<const double>;

  explicit Canvas(Medium medium, PlotOptions its_options = {})
      : options(std::move(its_options)), medium_(medium) {}

  PlotOptions options;
  bool has_known_curve = false;  ///< Some panel has had a place for it.

  [[nodiscard]] bool is_text() const { return medium_ == Medium::text; }
  /// Comes first. The height is in inches, on a page 6.4 wide.
  void open(double height);
  /// Any gnuplot command. Users' text must go through gnuplot_string.
  void command(std::string_view line);
  void axis(char name, std::string_view label, const Scale& scale);
  /// Small print in the page's corner.
  void footnote(std::string_view text);

  // These take positions. What has a name is listed in the key; a NaN breaks a line.
  void line(Values x, Values y, const Pen& pen, std::string_view name = {});
  void points(Values x, Values y, const Pen& pen, std::string_view name = {});
  void band(Values x, Values low, Values high, const Pen& pen, std::string_view name = {});
  void error_bars(Values x, Values low, Values high, const Pen& pen);

  /// A cell around each point, in the colour of its value on the palette.
  void cells(Values x, Values y, Values values, double width, double height);

  /// Draws what was added since the last panel.
  void end_panel();
  [[nodiscard]] std::string script() const { return script_ + "unset multiplot\n"; }

 private:
  void add_layer(const std::vector<Values>& columns, std::string_view style, std::string_view name);

  Medium medium_;
  std::string script_;
  std::vector<std::string> layers_;
  std::size_t blocks_ = 0;
};

/// At most `width` characters of `text`, with an ellipsis in place of its middle.
std::string shortened(std::string_view text, std::size_t width);

}  // namespace basisfit
