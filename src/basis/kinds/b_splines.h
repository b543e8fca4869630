#pragma once

#include <array>
#include <vector>

#include "basis/code.h"
#include "linalg/matrix.h"

namespace basisfit {

/// B-splines of degree 3 or less, written out as a polynomial for each span between two knots.
class BSplines {
 public:
  using Cubic = std::array<double, 4>;  ///< The coefficients of 1, t, t² and t³.

  /// Here t = (x − start) / length runs from 0 to 1.
  struct Span {
    double start, length;
    std::size_t first;            ///< The first of the B-splines that are not 0 here.
    std::array<Cubic, 4> pieces;  ///< Of that one and the next `degree`.
  };

  /// The knots ascend, and the outer ones are given once. If `is_periodic`, the last is the first
  /// again, one period on. A single knot has the one function 1.
  BSplines(const std::vector<double>& knots, std::size_t degree, bool is_periodic);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t degree() const { return degree_; }
  [[nodiscard]] const std::vector<Span>& spans() const { return spans_; }
  /// For each x, the number of the span that holds it, or of the nearest.
  [[nodiscard]] std::vector<std::uint32_t> spans_at(std::span<const double> x) const;

  /// A matrix E with ‖E·w‖² = Σ lengthᵖ·∫₀¹ (dᵏf/dtᵏ)² dt over the spans, for f = Σ wⱼ·Bⱼ. Lengths
  /// count as shares of the whole. With k = 2 and p = −3, that is ∫ f″(x)² dx.
  [[nodiscard]] arma::mat integral_root(std::size_t k, double p) const;

  /// Σ wⱼ·Bⱼ(x). Beyond the knots it follows its tangents, or else stays flat.
  [[nodiscard]] Code code(const Code& x, std::span<const double> weights,
                          bool follows_tangents) const;

 private:
  std::size_t degree_, size_;
  std::vector<Span> spans_;
  std::vector<double> starts_;
};

inline double value_at(const BSplines::Cubic& c, double t) {
  return c[0] + t * (c[1] + t * (c[2] + t * c[3]));
}
inline BSplines::Cubic derivative_of(const BSplines::Cubic& c) {
  return {c[1], 2 * c[2], 3 * c[3], 0};
}

}  // namespace basisfit
