#pragma once

#include <vector>

#include "linalg/householder.h"
#include "summary/factor.h"

namespace basisfit {

/// A column that the earlier ones determine.
struct Dependent {
  std::size_t column;
  std::vector<std::size_t> on;  ///< The columns it is made of.
  bool for_lack_of_rows;
};

/// Householder QR of some columns of a factor, taken in the order given. A column is skipped if
/// what it adds to the earlier ones is within the rounding error of those it is made of.
class Elimination {
 public:
  /// `error_factors` is per term, as Basis::error_factors gives it.
  Elimination(const Factor& factor, const std::vector<std::size_t>& columns,
              const std::vector<double>& error_factors);

  [[nodiscard]] std::size_t rank() const { return kept_.size(); }
  [[nodiscard]] const std::vector<std::size_t>& kept() const { return kept_; }
  [[nodiscard]] const std::vector<Dependent>& dependent() const { return dependent_; }
  /// The kept columns are Q·[R; 0].
  [[nodiscard]] const arma::mat& r() const { return r_; }

  /// The condition number of the kept columns, each measured against its magnitude. `harmless`
  /// is as for `inverse_norm`.
  [[nodiscard]] double amplification(const Factor& factor, double harmless = 0) const;
  /// x ← Qᵀx
  void reflect(arma::vec& x) const;

 private:
  struct Reflection {
    std::size_t start;  ///< The first row that it changes.
    Householder householder;
  };

  void keep(std::size_t column, const arma::vec& reflected);

  std::vector<std::size_t> kept_;
  std::vector<Dependent> dependent_;
  std::vector<Reflection> reflections_;
  arma::mat r_;
};

}  // namespace basisfit
