#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "solver/penalty.h"
#include "solver/problem.h"
#include "support/random.h"

namespace basisfit::test {

inline constexpr Penalty kRidge{.kind = PenaltyKind::ridge};
inline constexpr Penalty kLasso{.kind = PenaltyKind::lasso};
inline Penalty elastic_net(double l1_ratio) { return {PenaltyKind::elastic_net, l1_ratio}; }
inline Penalty power(double q) { return {.kind = PenaltyKind::lq, .q = q}; }
inline Penalty norm_form(double q) { return {.kind = PenaltyKind::lq, .q = q, .norm = true}; }
inline Penalty nonnegative(Penalty penalty) {
  penalty.nonnegative = true;
  return penalty;
}

/// Seeded draws of numbers and matrices.
class Draws {
 public:
  explicit Draws(std::uint64_t seed) : random_(seed, Random::Purpose::sample) {}

  /// Both ends included.
  int integer(int low, int high) { return low + static_cast<int>(random_.below(high - low + 1)); }
  double uniform(double low, double high) { return low + (high - low) * random_.fraction(); }
  /// From 10^low to 10^high.
  double magnitude(double low, double high) { return std::pow(10.0, uniform(low, high)); }
  /// Elements from −1 to 1.
  arma::mat matrix(arma::uword rows, arma::uword columns);
  arma::mat integers(arma::uword rows, arma::uword columns, int low, int high);
  /// With singular values from 1 down to 1/condition.
  arma::mat conditioned(arma::uword rows, arma::uword columns, double condition);

 private:
  Random random_;
};

/// The problem of fitting y by the columns of x; a triangle if x has more rows than columns.
Problem reduced(const arma::mat& x, const arma::vec& y);

/// A way to make problems that are hard in one respect.
struct Family {
  std::string_view name;
  Problem (*make)(Draws&);
};

extern const std::array<Family, 14> kFamilies;

}  // namespace basisfit::test
