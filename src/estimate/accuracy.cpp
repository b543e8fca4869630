#include "estimate/accuracy.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "estimate/rounding.h"

namespace basisfit {

void Accuracy::Excess::add(double lambda, double error, double tolerance) {
  if (error <= tolerance) return;
  lambdas.push_back(lambda);
  worst = std::max(worst, error);
}

std::string Accuracy::Excess::listed() const {
  constexpr std::size_t kMostShown = 10;
  const std::size_t rest = lambdas.size() - std::min(lambdas.size(), kMostShown);
  return fmt::format("{}{}", fmt::join(lambdas.begin(), lambdas.end() - rest, ", "),
                     rest > 0 ? fmt::format(" and {} more", rest) : "");
}

void Accuracy::add(double lambda, double optimality, double rounding_error) {
  constexpr double kMostViolation = 1e-9;
  optimality_.add(lambda, optimality, kMostViolation);
  rounding_.add(lambda, rounding_error, kMostRoundingError);
}

void Accuracy::review(const Specification& spec, const std::string& what) const {
  if (!optimality_.lambdas.empty()) {
    warn(fmt::format("the optimality conditions are off by up to {:.2g} at λ = {}, in {}",
                     optimality_.worst, optimality_.listed(), what));
  }
  if (rounding_.lambdas.empty()) return;
  const double worst = rounding_.worst;
  const int digits = worst > 0 && worst < 1e-2 ? static_cast<int>(-std::log10(worst)) : 0;
  const bool has_raw_powers = spec.to_named && spec.basis.zscores().mean.empty();
  warn(fmt::format(
      "rounding errors may leave {} in {}{}, as the terms nearly depend on each other; look for "
      "far outliers, or use {}",
      digits > 0 ? fmt::format("only {} right digits", digits) : "no right digit", what,
      spec.objective.is_penalized() ? " at λ = " + rounding_.listed() : "",
      has_raw_powers
          ? fmt::format("a lower {}, {} or a spline", option::kDegree, option::kZscoreInputs)
          : "fewer terms or a stronger penalty"));
}

}  // namespace basisfit
