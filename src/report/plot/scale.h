#pragma once

#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace basisfit {

/// The span of some finite values; empty at first.
struct Range {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  Range& include(double value);
  Range& include(std::span<const double> values);
  [[nodiscard]] double length() const { return high - low; }
  /// Longer by `share` of its length at both ends, and never empty or a single point.
  [[nodiscard]] Range padded(double share) const;
};

struct Tick {
  double position;
  std::string label;  ///< Empty for a minor tick.
};

/// Where values lie along an axis.
class Scale {
 public:
  static Scale linear(Range range);
  /// Of days since 1970-01-01.
  static Scale dates(Range range);
  /// Over all `values`, padded by `share`. Zero and infinity get places just beyond the others.
  static Scale logarithmic(std::span<const double> values, double share);
  /// Of the values 0, 1, 2…, which stand for these names.
  static Scale levels(const std::vector<std::string>& names, std::size_t most_labels = 30);

  /// The same kind of scale between these values, if there are any.
  [[nodiscard]] Scale within(const std::optional<Range>& ends) const;
  /// Puts the ticks at `values`, and nowhere else.
  Scale& tick_at(std::span<const double> values);
  /// Takes fewer ticks, for a small panel.
  Scale& narrow();
  /// Makes values fall along the axis.
  Scale& reverse();

  /// The positions of its ends.
  [[nodiscard]] Range range() const { return range_; }

  [[nodiscard]] double position(double value) const;
  [[nodiscard]] std::vector<double> positions(std::span<const double> values) const;
  /// How far along the axis `value` lies, from 0 to 1.
  [[nodiscard]] double share(double value) const;
  /// The gnuplot commands that set up `axis`, 'x' or 'y'.
  [[nodiscard]] std::string commands(char axis) const;

 private:
  enum class Kind { linear, dates, logarithmic };
  Scale(Kind kind, Range range) : kind_(kind), range_(range) {}

  Kind kind_;
  Range range_;              ///< Of positions.
  Range ends_;               ///< The positions of zero and infinity on a logarithmic scale.
  std::vector<Tick> ticks_;  ///< If empty, `commands` picks a round step.
  bool reversed_ = false;
  std::size_t letters_ = 0;  ///< That the labels of levels take, side by side.
  double room_ = 1;          ///< As a share of the page's width.
};

}  // namespace basisfit
