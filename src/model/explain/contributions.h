#pragma once

#include <vector>

#include "basis/margins.h"
#include "linalg/matrix.h"
#include "model/covariance_root.h"
#include "model/model.h"
#include "model/predict/predictors.h"

namespace basisfit {

/// An error if the model is too old to have them.
void require_term_means(const Model& model);

/// Splits a model's prediction into its mean and a contribution from each part.
///
/// A contribution has mean 0 over the training rows. In a product each factor is first centred, so
/// w·a·b counts as w·(a − ā)·(b − b̄), and the rest goes to the parts a and b. No contribution then
/// depends on an origin or a baseline. A factor stays as it is if there is no part to take the
/// rest.
///
/// What centring cannot move, the average of a surface or of a·b beside smooth(a), is transferred
/// to the input's own part. Its contribution then is the average prediction as that input varies.
class Contributions {
 public:
  struct Part {
    PartTerms terms;
    PartSpec spec;
  };

  /// The model must outlive it.
  explicit Contributions(const Model& model);

  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }
  /// The mean prediction, on the scale that was fitted.
  [[nodiscard]] double mean() const;
  /// The part's contribution is this sum of working terms, less its mean.
  [[nodiscard]] TermSum sum_of(std::size_t part) const;

  /// What some parts contribute to the rows z = (1, working terms − anchor).
  [[nodiscard]] arma::vec of(std::span<const std::size_t> parts, const MixedMatrix& z) const;
  /// The covariance of the centred terms' weights. Requires an uncertainty.
  [[nodiscard]] CovarianceRoot covariance() const;
  /// The standard errors of `of`, given that covariance.
  [[nodiscard]] arma::vec std_errors(std::span<const std::size_t> parts, const MixedMatrix& z,
                                     const CovarianceRoot& covariance) const;

 private:
  /// A function of one input that a product gives up, and its weight.
  struct Transfer {
    std::size_t from, to;  ///< Parts.
    TermSum function;
    std::vector<std::size_t> terms;
    arma::vec shares;  ///< The weight is the mean of the terms' with these shares.
  };

  void add_transfers(std::size_t surface);
  void add_transfers_of_pair(std::size_t pair, std::size_t own);
  [[nodiscard]] TermMap centring_of(const PartSpec& factor, const Margins& margins) const;
  [[nodiscard]] arma::vec about_its_mean(const TermSum& sum, const MixedMatrix& z) const;
  /// From weights on the working terms to those on the centred ones, in each column.
  [[nodiscard]] arma::mat to_centred(arma::mat weights) const;

  const Model& model_;
  std::vector<Part> parts_;
  std::vector<TermSum> centred_;  ///< Each term once it is centred, but for a constant.
  arma::vec weights_;
  std::vector<Transfer> transfers_;
};

/// The columns "(mean)" and one per part, which add up to what is fitted. The model must outlive
/// it.
RowStatistics contributions_of(const Model& model);

}  // namespace basisfit
