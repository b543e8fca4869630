#pragma once

#include <cstdint>
#include <vector>

#include "dataset/survey.h"

namespace basisfit {

/// Finds the pairs of inputs along which some residuals still vary together.
class PairScreen {
 public:
  struct Pair {
    std::size_t first, second;
    double gain;  ///< In log-likelihood, of giving each cell of the two a shrunk effect.
  };

  /// `values` has each input's value in each row; a category's is the number of its level.
  PairScreen(const Schema& schema, const std::vector<std::size_t>& inputs,
             const std::vector<std::vector<double>>& values);

  /// The pairs that gain more than chance would, the best first.
  [[nodiscard]] std::vector<Pair> best(std::vector<double> residuals) const;

 private:
  struct Bins {
    std::size_t count;
    std::vector<std::uint8_t> of_row;
  };

  std::vector<std::size_t> inputs_;
  std::vector<std::vector<Bins>> bins_;  ///< Per input, from coarse to fine.
};

}  // namespace basisfit
