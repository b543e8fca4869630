#pragma once

#include <memory>
#include <vector>

#include "estimate/specification.h"
#include "summary/elimination.h"

namespace basisfit {

/// The columns in which a fit is solved, and the ways back from its weights u: to the working
/// weights that predict, and to the weights that are printed.
class Coordinates {
 public:
  Coordinates(Columns columns, std::shared_ptr<const Factor> working);

  /// The same with noise in the factor; see `perturbed`. With `spreads_means`, every row is as
  /// noisy as the first.
  [[nodiscard]] Coordinates with_noise(double size, std::uint64_t seed,
                                       bool spreads_means = false) const;

  [[nodiscard]] const Columns& columns() const { return columns_; }
  [[nodiscard]] const Factor& factor() const { return *factor_; }
  /// As `Model::anchor`.
  [[nodiscard]] const std::shared_ptr<const arma::vec>& anchor() const { return anchor_; }
  /// The columns, with the constant first, of a row whose named terms are all 0.
  [[nodiscard]] arma::vec zero_row() const;

  [[nodiscard]] std::vector<Quad> working(std::vector<Quad> u) const;
  [[nodiscard]] std::vector<Quad> printed(std::vector<Quad> u) const;

  // The same for each column of `u`. A change of weights lacks the target's shift.
  [[nodiscard]] arma::mat working(arma::mat u) const;
  [[nodiscard]] arma::mat printed(arma::mat u) const;
  [[nodiscard]] arma::mat printed_change(arma::mat u) const;

  /// Zᵀr for these columns, from that for the working ones.
  [[nodiscard]] std::vector<Quad> gradient(std::vector<Quad> working) const;

 private:
  template <class Number>
  std::vector<Number> to_working(std::vector<Number> u) const;
  template <class Number>
  std::vector<Number> to_printed(std::vector<Number> u, const std::vector<Number>& origin,
                                 double target_shift) const;
  [[nodiscard]] arma::mat to_printed(arma::mat u, double target_shift) const;

  Columns columns_;
  std::shared_ptr<const Factor> factor_;
  std::shared_ptr<const arma::vec> anchor_;
  std::vector<Quad> origin_;  ///< What has been taken off each column.
};

/// Some columns of a factor, eliminated in order.
struct Eliminated {
  Coordinates coordinates;
  Elimination elimination;

  Eliminated(Coordinates its_coordinates, const std::vector<std::size_t>& terms)
      : coordinates(std::move(its_coordinates)),
        elimination(coordinates.factor(), terms, coordinates.columns().error_factors) {}
};

/// Eliminates `terms` in these columns or, if a dependent term would not be printed with weight 0
/// from them, in the named ones.
Eliminated eliminate(const Specification& spec, const Columns& columns,
                     const std::shared_ptr<const Factor>& working,
                     const std::vector<std::size_t>& terms);

/// Per named term, a bound on √Σ v·φ².
std::vector<Wide> named_sizes(const Specification& spec, const Factor& working);

/// Each number as another type.
template <class To, class Numbers>
std::vector<To> converted(const Numbers& numbers) {
  std::vector<To> result;
  result.reserve(numbers.size());
  for (const auto number : numbers) result.push_back(static_cast<To>(number));
  return result;
}

}  // namespace basisfit
