#pragma once

#include <cmath>

#include "basis/kind.h"

namespace basisfit {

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
