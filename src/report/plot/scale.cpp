#include "report/plot/scale.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <boost/algorithm/string/replace.hpp>

#include <algorithm>
#include <array>
#include <cmath>

#include <tuple>
#include "report/plot/gnuplot.h"
#include "support/error.h"

namespace basisfit {
namespace {

constexpr double kSecondsPerDay = 86400;

/// 0.02, 500, 10⁶, 2×10⁻⁵.
std::string power_label(int digit, int exponent) {
  if (std::abs(exponent) <= 3) return fmt::format("{:g}", digit * std::pow(10.0, exponent));
  constexpr std::array kRaised{"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
  std::string label = digit == 1 ? "10" : fmt::format("{}×10", digit);
  for (const char c : std::to_string(exponent)) label += c == '-' ? "⁻" : kRaised.at(c - '0');
  return label;
}

/// 2, 5 or 10 times a power of ten, and no less than `rough`.
double round_step(double rough) {
  const double decade = std::pow(10.0, std::floor(std::log10(rough)));
  return decade * (rough > 5 * decade ? 10 : (rough > 2 * decade ? 5 : 2));
}

/// Ticks within `logs`: the more decades, the fewer of each get a label.
std::vector<Tick> decade_ticks(Range logs) {
  constexpr double kSlack = 1e-9;
  const int stride = std::max(1, static_cast<int>(std::ceil(logs.length() / 8)));
  std::vector<Tick> ticks;
  for (int exponent = static_cast<int>(std::floor(logs.low)); exponent <= logs.high + kSlack;
       ++exponent) {
    for (int digit = 1; digit <= (stride == 1 ? 9 : 1); ++digit) {
      const double position = exponent + std::log10(digit);
      if (position < logs.low - kSlack || position > logs.high + kSlack) continue;
      const bool labelled = exponent % stride == 0 &&
                            (digit == 1 || (logs.length() < 2.2 && (digit == 2 || digit == 5)));
      ticks.push_back({position, labelled ? power_label(digit, exponent) : ""});
    }
  }
  if (logs.length() < 0.8) {  // Too short to be sure of two round values.
    ticks.clear();
    const double low = std::pow(10.0, logs.low), high = std::pow(10.0, logs.high),
                 step = round_step((high - low) / 6);
    for (int k = 0; k < 10; ++k) {
      const double value = (std::ceil(low / step) + k) * step;
      if (value <= high) ticks.push_back({std::log10(value), fmt::format("{:.8g}", value)});
    }
    if (ticks.empty()) ticks.push_back({logs.low, fmt::format("{:.4g}", low)});
  }
  return ticks;
}

/// The gnuplot words for about six ticks on calendar boundaries.
std::string calendar_ticks(double seconds) {
  struct Step {
    double days;
    const char* format;
  };
  constexpr double kMonth = 365.25 / 12, kYear = 365.25;
  constexpr const char* kClock = "%H:%M\\n%Y-%m-%d";
  constexpr std::array<Step, 20> kSteps{
      {{1.0 / 1440, kClock},  {5.0 / 1440, kClock}, {15.0 / 1440, kClock}, {1.0 / 24, kClock},
       {3.0 / 24, kClock},    {12.0 / 24, kClock},  {1, "%Y-%m-%d"},       {2, "%Y-%m-%d"},
       {7, "%Y-%m-%d"},       {14, "%Y-%m-%d"},     {kMonth, "%Y-%m"},     {3 * kMonth, "%Y-%m"},
       {6 * kMonth, "%Y-%m"}, {kYear, "%Y"},        {2 * kYear, "%Y"},     {5 * kYear, "%Y"},
       {10 * kYear, "%Y"},    {20 * kYear, "%Y"},   {50 * kYear, "%Y"},    {100 * kYear, "%Y"}}};
  const double days = seconds / kSecondsPerDay;
  const auto step = std::ranges::find_if(
      kSteps, [&](Step s) { return days <= (s.days < kMonth ? 6.5 : 9) * s.days; });
  if (seconds < 150) return "time format \"%H:%M:%S\"";
  if (step == kSteps.end()) return "time format \"%Y\"";
  return fmt::format("{:.0f} time format \"{}\"", step->days * kSecondsPerDay, step->format);
}

/// The gnuplot words for round ticks, with digits enough to tell them apart.
std::string numeric_ticks(Range range, double room) {
  const double size = std::max(std::abs(range.low), std::abs(range.high));
  const int needed = static_cast<int>(std::log10(size / range.length())) + 3;
  // Where labels are long anyway, 1700010000 reads better than 1.70001e+09.
  const int digits = size < 1e8 || needed > 5 ? std::max(needed, 12) : needed;
  // gnuplot's own choice is up to ten ticks, too many for long labels.
  const double rough = range.length() / (needed > 5 || size < 1e-3 ? 5.5 : 8) / std::sqrt(room);
  return fmt::format("{:g} format \"%.{}g\"", round_step(rough), digits);
}

}  // namespace

Range& Range::include(double value) {
  if (std::isfinite(value)) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  return *this;
}

Range& Range::include(std::span<const double> values) {
  for (const double value : values) include(value);
  return *this;
}

Range Range::padded(double share) const {
  if (low > high) return {0, 1};
  const bool point = length() <= 1e-13 * std::abs(low);
  const double margin = point ? (low == 0 ? 1 : std::abs(low) / 10) : share * length();
  return {low - margin, high + margin};
}

Scale Scale::linear(Range range) { return {Kind::linear, range.padded(0)}; }

Scale Scale::dates(Range range) {
  range = range.padded(0);
  return {Kind::dates, {range.low * kSecondsPerDay, range.high * kSecondsPerDay}};
}

Scale Scale::logarithmic(std::span<const double> values, double share) {
  Range logs;
  for (const double value : values) logs.include(std::log10(value));
  Scale scale(Kind::logarithmic, logs);
  if (logs.length() >= 0) scale.ticks_ = decade_ticks(logs);
  scale.ends_ = logs.padded(0.12);
  for (const double value : values) {
    if (value == 0) scale.ticks_.push_back({scale.ends_.low, "0"});
    if (std::isinf(value)) scale.ticks_.push_back({scale.ends_.high, "∞"});
    scale.range_.include(scale.position(value));
  }
  scale.range_ = scale.range_.padded(share);
  return scale;
}

Scale Scale::levels(const std::vector<std::string>& names, std::size_t most_labels) {
  Scale scale(Kind::linear, {-0.5, static_cast<double>(names.size()) - 0.5});
  std::size_t longest = 0;
  for (std::size_t k = 0; k < names.size(); k += 1 + (names.size() - 1) / most_labels) {
    scale.ticks_.push_back({static_cast<double>(k), names[k]});
    longest = std::max(longest, names[k].size() + 1);
  }
  scale.letters_ = longest * scale.ticks_.size();
  return scale;
}

Scale Scale::within(const std::optional<Range>& ends) const {
  if (!ends) return *this;
  Scale scale = kind_ == Kind::dates ? dates(*ends) : linear(*ends);
  if (kind_ == Kind::logarithmic) {
    if (ends->low <= 0)
      throw UsageError("this plot has a logarithmic axis, so its range must be above 0");
    scale = logarithmic(std::array{ends->low, ends->high}, 0);
  }
  if (kind_ == Kind::linear) scale.ticks_ = ticks_;
  std::tie(scale.reversed_, scale.letters_, scale.room_) = std::tie(reversed_, letters_, room_);
  return scale;
}

Scale& Scale::tick_at(std::span<const double> values) {
  ticks_.clear();
  for (const double value : values) ticks_.push_back({position(value), fmt::format("{:g}", value)});
  return *this;
}

Scale& Scale::narrow() {
  room_ = 0.55;
  return *this;
}

Scale& Scale::reverse() {
  reversed_ = true;
  return *this;
}

double Scale::position(double value) const {
  if (kind_ == Kind::linear) return value;
  if (kind_ == Kind::dates) return value * kSecondsPerDay;
  if (value <= 0) return ends_.low;
  return std::isinf(value) ? ends_.high : std::log10(value);
}

std::vector<double> Scale::positions(std::span<const double> values) const {
  std::vector<double> result;
  for (const double value : values) result.push_back(position(value));
  return result;
}

double Scale::share(double value) const {
  const double rising = (position(value) - range_.low) / range_.length();
  return reversed_ ? 1 - rising : rising;
}

std::string Scale::commands(char axis) const {
  std::vector<std::string> listed;
  for (const auto& [place, label] : ticks_) {
    // A tick's label is a format, in which % is special.
    const std::string text = gnuplot_string(boost::replace_all_copy(label, "%", "%%"));
    listed.push_back(fmt::format("{} {} {}", text, place, label.empty() ? 1 : 0));
  }
  constexpr double kLettersAcross = 60;
  const bool slants = axis == 'x' && static_cast<double>(letters_) > kLettersAcross * room_;
  std::string ticks = fmt::format("({})", fmt::join(listed, ", "));
  if (ticks_.empty()) {
    ticks = kind_ == Kind::dates ? calendar_ticks(range_.length() / room_ / room_)
                                 : numeric_ticks(range_, room_);
  }
  return fmt::format("set {0}range [{1:#}:{2:#}]\nset {0}tics numeric\nset {0}tics {4} {3}", axis,
                     reversed_ ? range_.high : range_.low, reversed_ ? range_.low : range_.high,
                     ticks, slants ? "rotate by 40 right" : "norotate autojustify");
}

}  // namespace basisfit
