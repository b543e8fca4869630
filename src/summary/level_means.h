#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "linalg/matrix.h"
#include "support/key_index.h"

namespace basisfit {

/// The weight and the mean row of each level of a category, or of each cell of several, among some
/// rows.
class LevelMeans {
 public:
  explicit LevelMeans(std::size_t width, std::size_t expected = 0)
      : width_(width), places_(expected) {
    weights_.reserve(expected);
    means_.reserve(expected * width);
  }

  /// Adds rows of this weight v and mean z to a level that had the weight n and the mean m. That
  /// adds to the variation within the level what the one row √(v·n/(n + v))·(z − m) would, so
  /// nothing has to cancel (Welford). That row goes to `within`, which may be `mean`. Returns false
  /// if the level is new.
  bool join(std::uint64_t level, double weight, const double* mean, double* within);

  // In the order in which the levels came.
  [[nodiscard]] const std::vector<std::uint64_t>& levels() const { return places_.keys(); }
  [[nodiscard]] arma::vec weights() const { return weights_; }
  /// A column per level. It shares this object's memory.
  [[nodiscard]] arma::mat means() const {
    return {const_cast<double*>(means_.data()), width_, places_.size(), false, true};
  }
  [[nodiscard]] arma::mat copy_of_means() const { return {means_.data(), width_, places_.size()}; }
  /// Its place in that order, or the number of levels if no row has it.
  [[nodiscard]] std::size_t place_of(std::uint64_t level) const { return places_.find(level); }

 private:
  std::size_t width_;

  std::vector<double> weights_, means_;
  KeyIndex places_;
  std::size_t latest_ = 0;  ///< Sorted rows keep coming back to one place.
};

}  // namespace basisfit
