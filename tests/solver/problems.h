#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>

#include "solver/penalties/list.h"
#include "solver/problem.h"
#include "support/random.h"

namespace basisfit::test {

/// A penalty twice over: as the solvers are asked for it, and in numbers from which the tests work
/// out their own conditions.
struct StatedPenalty {
  std::string_view name = "ols";
  PenaltySettings settings = {};
  double l1 = 0, l2 = 0;  ///< P = l1·Σ|w| + l2·Σw², where q is 0.
  double q = 0;           ///< P = Σ|w|^q, or its q-th root if `norm`.
  bool norm = false;
  bool nonnegative = false;

  [[nodiscard]] PenaltyPtr made() const { return make_penalty(name, settings); }
  [[nodiscard]] Problem constrain(Problem problem) const {
    problem.nonnegative = nonnegative;
    return problem;
  }
};

inline const StatedPenalty kRidge{.name = "ridge", .l2 = 1};
inline const StatedPenalty kLasso{.name = "lasso", .l1 = 1};
inline StatedPenalty elastic_net(double alpha) {
  return {.name = "elastic-net", .settings = {{"l1-ratio", alpha}}, .l1 = alpha, .l2 = 1 - alpha};
}
inline StatedPenalty power(double q) { return {.name = "lq", .settings = {{"q", q}}, .q = q}; }
inline StatedPenalty norm_form(double q) {
  return {.name = "lq", .settings = {{"q", q}, {"lq-norm", 1}}, .q = q, .norm = true};
}
inline StatedPenalty nonnegative(StatedPenalty penalty) {
  penalty.nonnegative = true;
  return penalty;
}

/// The penalty's solver, which keeps its own problem and penalty alive.
std::unique_ptr<Solver> make_solver(const Problem& problem, const StatedPenalty& penalty);
Knots knots_of(const Problem& problem, const StatedPenalty& penalty);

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
