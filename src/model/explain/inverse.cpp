#include "model/explain/inverse.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/error.h"

namespace basisfit {
namespace {

/// Two solutions that are closer than the range over this may be missed.
constexpr std::size_t kInverseGridPoints = 4097;

/// Row by row, the x between `inside` and `outside` at which `is_inside` of the prediction turns.
template <class Test>
std::vector<double> bisected(const Predictor& predictor, std::vector<double> inside,
                             std::vector<double> outside, const arma::vec& errors,
                             const Test& is_inside) {
  constexpr int kBisections = 56;
  std::vector<double> middle(inside.size());
  for (int round = 0; round < kBisections; ++round) {
    for (std::size_t i = 0; i < middle.size(); ++i)
      middle[i] = std::midpoint(inside[i], outside[i]);
    const std::vector<Prediction> predictions =
        predictor.predict(Points(predictor.model().schema, 0, middle), errors);
    for (std::size_t i = 0; i < middle.size(); ++i)
      (is_inside(i, predictions[i]) ? inside : outside)[i] = middle[i];
  }
  return inside;
}

}  // namespace

Inverse::Inverse(const Predictor& predictor)
    : predictor_(predictor), plain_(predictor.model(), {}) {
  const Input* input = sole_number_input(predictor.model().schema);
  if (input == nullptr)
    throw UsageError(
        fmt::format("{} needs a model whose only input is one number", option::kInverse));
  grid_ = evenly_spaced(input->extent.low, input->extent.high, kInverseGridPoints);
  for (const Prediction& prediction : plain_.predict(Points(predictor.model().schema, 0, grid_))) {
    curve_.push_back(prediction.value);
    tolerance_ = std::fmax(tolerance_, 1e-14 * std::abs(prediction.value));
  }
}

std::vector<Inverse::Solution> Inverse::solve(const arma::vec& values,
                                              const arma::vec& errors) const {
  std::vector<Solution> solutions(values.n_elem);
  if (values.is_empty()) return solutions;
  std::vector<double> below(values.n_elem, grid_.front()), above = below;
  for (std::size_t i = 0; i < values.n_elem; ++i) {
    double before = 0;
    for (std::size_t k = 0; k < grid_.size(); ++k) {
      const double gap = std::abs(curve_[k] - values[i]) <= tolerance_ ? 0 : curve_[k] - values[i];
      if (gap == 0 || (gap > 0 && before < 0) || (gap < 0 && before > 0)) {
        ++solutions[i].count;
        below[i] = grid_[gap > 0 ? k - 1 : k];
        above[i] = grid_[gap < 0 ? k - 1 : k];
      }
      before = gap;
    }
  }
  const std::vector<double> estimates =
      bisected(plain_, below, above, errors,
               [&](std::size_t i, const Prediction& at) { return at.value <= values[i]; });
  for (std::size_t i = 0; i < solutions.size(); ++i)
    solutions[i].estimate = solutions[i].count == 1 ? estimates[i] : NAN;
  if (!predictor_.interval()) return solutions;

  const auto holds = [&](std::size_t i, const Prediction& at) {
    return at.lower <= values[i] && values[i] <= at.upper;
  };
  for (const auto& [end, bound] :
       {std::pair(grid_.front(), &Solution::lower), std::pair(grid_.back(), &Solution::upper)}) {
    const std::vector<double> ends(values.n_elem, end);
    const std::vector<Prediction> at_end =
        predictor_.predict(Points(predictor_.model().schema, 0, ends), errors);
    const std::vector<double> found = bisected(predictor_, estimates, ends, errors, holds);
    for (std::size_t i = 0; i < solutions.size(); ++i) {
      if (solutions[i].count == 1 && !std::isnan(at_end[i].upper) && !holds(i, at_end[i]))
        solutions[i].*bound = found[i];
    }
  }
  return solutions;
}

}  // namespace basisfit
