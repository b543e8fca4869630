#pragma once

#include <cmath>

#include "basis/kind.h"

namespace basisfit {

/// Bases are cut to 0 below e^−69 ≈ 1e-30. Products of smaller values would underflow, which
/// makes the matrix routines many times slower.
constexpr double kLeastExponent = -69;

inline double exp_or_zero(double exponent) {
  return exponent < kLeastExponent ? 0 : std::exp(exponent);
}

Setting width_setting();

/// A kind whose constants are "centers" and "width": as asked, else evenly spaced over the input's
/// range, and that spacing.
BasisKind centred_kind(std::string name, std::unique_ptr<Part> (*build)(const PartSpec&));

/// One term per centre, each a function of (x − centre) / width.
class CentredPart : public OneInputPart {
 public:
  explicit CentredPart(const PartSpec& spec)
      : OneInputPart(spec), centres(spec.list("centers")), width(spec.positive("width")) {}

  [[nodiscard]] std::size_t size() const final { return centres.size(); }

 protected:
  std::vector<double> centres;
  double width;
};

}  // namespace basisfit
