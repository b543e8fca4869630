#pragma once

#include <vector>

#include "basis/margins.h"
#include "estimate/specification.h"
#include "summary/factor.h"

namespace basisfit {

/// The levels that the training rows of a fold lack, although its basis has terms for them.
///
/// A held-out row of such a level is scored with the training mean of each indicator, so that no
/// score depends on which level is the baseline. The weights are changed to predict it so.
class AbsentLevels {
 public:
  AbsentLevels(const Specification& spec, const Factor& training);

  [[nodiscard]] bool is_empty() const { return categories_.empty(); }

  /// True if the term belongs to a part of a category that lacks a level.
  [[nodiscard]] bool concern(std::size_t term) const;

  /// Changes no prediction for the levels that are present.
  void fill_in(std::vector<double>& working, const arma::vec& anchor) const;

 private:
  /// The terms of one part that differ in their level alone.
  struct Slice {
    std::size_t first_term, stride;
    std::size_t first_level;  ///< 1 if the baseline has no term.
    TermSum baseline = {};    ///< What would be its term, if it is absent.

    [[nodiscard]] std::size_t term_of(std::size_t level) const {
      return first_term + (level - first_level) * stride;
    }
  };

  struct Category {
    std::vector<Slice> slices;
    arma::vec shares = {};  ///< Of each level, in what stands for the absent ones.
    std::vector<std::size_t> absent = {};
  };

  static std::vector<Slice> slices_of(const Specification& spec, std::size_t input,
                                      const Margins* margins);
  static arma::vec shares_of(const Specification& spec, const Factor& training, std::size_t input,
                             const std::vector<Slice>& slices);

  std::vector<Category> categories_;
  std::vector<bool> is_concerned_;
};

}  // namespace basisfit
