#include "basis/kinds/b_splines.h"

#include <cmath>

namespace basisfit {

BSplines::BSplines(const std::vector<double>& knots, std::size_t degree, bool is_periodic)
    : degree_(degree), size_(knots.size() - 1 + (is_periodic ? 0 : degree)) {
  if (knots.front() == knots.back()) {
    *this = BSplines({0, 1}, 0, false);
    return;
  }
  const auto last = std::ssize(knots) - 1;
  const auto knot = [&](std::ptrdiff_t i) {
    if (i >= 0 && i <= last) return knots[i];
    if (!is_periodic) return i < 0 ? knots.front() : knots.back();
    const double period = knots.back() - knots.front();
    return i < 0 ? knots[i + last] - period : knots[i - last] + period;
  };
  for (std::ptrdiff_t i = 0; i < last; ++i) {
    if (knots[i] == knots[i + 1]) continue;
    Span span{knots[i], knots[i + 1] - knots[i], static_cast<std::size_t>(i), {Cubic{1}}};
    // Cox and de Boor's recursion, on polynomials: each piece splits into a rising and a falling
    // one.
    for (std::ptrdiff_t order = 1; order <= static_cast<std::ptrdiff_t>(degree); ++order) {
      Cubic carried{};
      for (std::ptrdiff_t r = 0; r < order; ++r) {
        const double left = knot(i + 1 + r - order), width = knot(i + 1 + r) - left;
        const Cubic lower = span.pieces[r];
        for (std::size_t power = 0; power < lower.size(); ++power) {
          const double rising = lower[power] * ((span.start - left) / width) +
                                (power > 0 ? lower[power - 1] * (span.length / width) : 0);
          span.pieces[r][power] = carried[power] + lower[power] - rising;
          carried[power] = rising;
        }
      }
      span.pieces[order] = carried;
    }
    spans_.push_back(span);
    starts_.push_back(span.start);
  }
}

// All are halved in step, so that no search waits for its own last comparison.
std::vector<std::uint32_t> BSplines::spans_at(std::span<const double> x) const {
  std::vector<std::uint32_t> found(x.size());
  for (std::size_t count = starts_.size(); count > 1; count -= count / 2) {
    const auto half = static_cast<std::uint32_t>(count / 2);
    const double* const middles = starts_.data() + half;
    for (std::size_t i = 0; i < x.size(); ++i) found[i] += half * (middles[found[i]] <= x[i]);
  }
  return found;
}

// Gauss's rule with four points, which is exact for the square of a cubic.
arma::mat BSplines::integral_root(std::size_t k, double p) const {
  constexpr std::array kPlaces{0.06943184420297371, 0.33000947820757187, 0.6699905217924281,
                               0.9305681557970262};
  constexpr std::array kWeights{0.17392742256872692, 0.32607257743127305, 0.32607257743127305,
                                0.17392742256872692};
  const double whole = spans_.back().start + spans_.back().length - spans_.front().start;
  arma::mat root(kPlaces.size() * spans_.size(), size_, arma::fill::zeros);
  arma::uword row = 0;
  for (const Span& span : spans_) {
    for (std::size_t point = 0; point < kPlaces.size(); ++point, ++row) {
      const double factor = std::sqrt(kWeights[point] * std::pow(span.length / whole, p));
      for (std::size_t j = 0; j <= degree_; ++j) {
        Cubic piece = span.pieces[j];
        for (std::size_t times = 0; times < k; ++times) piece = derivative_of(piece);
        root(row, (span.first + j) % size_) = factor * value_at(piece, kPlaces[point]);
      }
    }
  }
  return root;
}

Code BSplines::code(const Code& x, std::span<const double> weights, bool follows_tangents) const {
  const auto piece_in = [&](const Span& span) {
    Cubic sum{};
    for (std::size_t k = 0; k <= degree_; ++k) {
      for (std::size_t power = 0; power < sum.size(); ++power)
        sum[power] += weights[(span.first + k) % size_] * span.pieces[k][power];
    }
    return sum;
  };
  const auto beyond = [&](const Span& span, double t) -> Code::Piece {
    const double slope =
        follows_tangents ? value_at(derivative_of(piece_in(span)), t) / span.length : 0;
    return {span.start + t * span.length, 1, {value_at(piece_in(span), t), slope}};
  };
  std::vector<Code::Piece> pieces{beyond(spans_.front(), 0)};
  for (const Span& span : spans_) pieces.push_back({span.start, span.length, piece_in(span)});
  pieces.push_back(beyond(spans_.back(), 1));
  return Code::spline(x, pieces);
}

}  // namespace basisfit
