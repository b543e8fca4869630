#include "estimate/refinement.h"

namespace basisfit {

ResidualSums residual_sums(const Dataset& dataset, const Basis& basis,
                           std::span<const double> anchor, const std::vector<Quad>& weights,
                           double unit) {
  const std::size_t size = weights.size();
  std::vector<DoubleDouble> u(size);
  for (std::size_t j = 0; j < size; ++j) u[j] = DoubleDouble::from(weights[j]);

  ResidualSums sums{std::vector<Quad>(size), 0};
  dataset.scan({[&](const Batch& batch) -> Collect {
    std::vector<DoubleDouble> z(size);
    std::vector<DoubleDouble> gradient(size);
    Wide squares = 0;
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      if (batch.groups[row] < 0) continue;
      z[0] = {1, 0};
      basis.expand_precisely(batch.inputs(row), z.data() + 1);
      DoubleDouble residual = exact_sum(batch.response(row), -anchor[size]);
      for (std::size_t j = 0; j < size; ++j) {
        z[j] = z[j] - DoubleDouble{anchor[j]};
        residual = residual - u[j] * z[j];
      }
      residual = {residual.high / unit, residual.low / unit};
      const DoubleDouble weighted = residual * DoubleDouble{batch.weight(row)};
      for (std::size_t j = 0; j < size; ++j) gradient[j] = gradient[j] + weighted * z[j];
      squares += (Wide{weighted.high} + weighted.low) * (Wide{residual.high} + residual.low);
    }
    return [&sums, gradient = std::move(gradient), squares] {
      for (std::size_t j = 0; j < gradient.size(); ++j) sums.gradient[j] += gradient[j].quad();
      sums.squares += squares;
    };
  }});
  return sums;
}

}  // namespace basisfit
