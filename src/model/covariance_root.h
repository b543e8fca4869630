#pragma once

#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include "linalg/matrix.h"
#include "linalg/mixed_matrix.h"
#include "model/model.h"

namespace basisfit {

/// With less than this share of its standard error in blind directions, that is rounding error.
inline constexpr double kBlindShare = 1e-6;

/// A covariance as F·diag(signs)·Fᵀ + diag(independent)². The signs are 1, but −1 for what is
/// subtracted, and 0 for a blind direction.
struct CovarianceRoot {
  arma::mat factor;  ///< F: a row per weight.
  arma::vec signs;
  arma::vec independent = {};  ///< Empty if it is all 0. Negative where it is blind.

  /// Of these weights alone.
  [[nodiscard]] CovarianceRoot of(const arma::uvec& weights) const;

  /// Of some sums of the weights, with a column of factors for each.
  [[nodiscard]] CovarianceRoot along(const arma::mat& factors) const;
  /// With a column of F for each element of `independent`, and nothing left there.
  [[nodiscard]] CovarianceRoot spelled_out() const;

  [[nodiscard]] arma::mat covariance() const;
  /// Per weight, whether it depends on a blind direction.
  [[nodiscard]] arma::uvec is_blind() const;

  /// NaN there, and where the variance is negative.
  [[nodiscard]] arma::vec std_errors() const;
};

/// Of the working weights, which multiply z = (1, working terms − anchor). Requires an uncertainty.
/// The weights before `first` are left out, as absorbed ones may be very many.
CovarianceRoot working_covariance(const Model& model, std::size_t first = 0);

/// Changes of the working weights, a column for each, as those of the printed ones.
arma::mat printed_changes(const Model& model, arma::mat changes);

/// A gradient by the printed weights, as one by the working weights.
arma::vec working_gradient(const Model& model, std::vector<Wide> gradient);

/// Of the weights as they are printed.
CovarianceRoot printed_covariance(const Model& model, std::size_t first = 0);

/// Of the printed weights. NaN for a term that the data leave undetermined.
std::vector<double> std_errors_of(const Model& model);
/// The same as the fit recorded them, if it did.
std::vector<double> printed_errors(const Model& model);

/// Where a few clusters hold much of the information, each sum of weights has degrees of freedom of
/// its own: 1/Σ L² − 1, where L is a cluster's share of the information on it.
class ClusterFreedom {
 public:
  /// Requires an uncertainty with `information`.
  explicit ClusterFreedom(const Model& model);

  /// For each row of factors of the working weights. It is `kLeastFreedom` at least.
  [[nodiscard]] arma::vec of(const MixedMatrix& z) const;

 private:
  std::vector<arma::mat> information_;
  double most_;
};

/// For tests. Those of a model with smooth or shrunk parts allow for its estimated noise, by the
/// rows less the effective parameters.
std::optional<double> freedom_of_tests(const Model& model);

/// Both are NaN if no test is valid.
struct WaldTest {
  double f = NAN, p_value = NAN;
};

/// Tests that q estimates b with the covariance V are all 0, by F = bᵀV⁻¹b/q. V must be positive
/// definite, which it is not if there are fewer clusters than estimates.
WaldTest wald_test(const arma::vec& estimates, const CovarianceRoot& root,
                   std::optional<double> freedom);

/// A matrix of `width` columns from rows that may leave out trailing zeros.
arma::mat padded_rows(const std::vector<std::span<const double>>& rows, std::size_t width);
inline arma::mat padded_rows(std::span<const std::vector<double>> rows, std::size_t width) {
  return padded_rows(std::vector<std::span<const double>>(rows.begin(), rows.end()), width);
}

/// The same for all directions of an uncertainty.
arma::mat direction_rows(const Uncertainty& uncertainty, std::size_t width);

/// Makes the prior's variance, where the data do not reach, some more of the model's directions.
void spell_out_prior(Model& model);

}  // namespace basisfit
