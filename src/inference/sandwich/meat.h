#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "dataset/dataset.h"
#include "inference/residuals.h"
#include "inference/reweighting.h"
#include "inference/sandwich/sandwich.h"
#include "support/messages.h"

namespace basisfit {

// A sandwich is the covariance Dᵀ·M·D. The rows of D are the directions of least squares, in which
// the design is orthonormal: Σ w·g·gᵀ plus any priors is I, for g = √v·D·z and the loss's weights
// w. The meat M estimates the covariance of the sum of all rows' scores. Each kind has a file.

/// Some rows as a sandwich sees them, with a column for each.
struct ScoredRows {
  arma::mat g;
  arma::rowvec residuals;            ///< w·√v·(y − ŷ)/σ. A row's score is that times its g.
  arma::rowvec roots;                ///< √v
  arma::rowvec weights, curvatures;  ///< The loss's.
  arma::rowvec unexplained = {};     ///< With instruments, what ‖g‖² has lost by them.

  [[nodiscard]] arma::mat scores() && {
    g.each_row() %= residuals;
    return std::move(g);
  }
};

/// A fit, and the rows that it was fitted to.
struct Sandwich {
  const Dataset& dataset;  ///< With their own weights.
  const Model& model;
  const Reweighting* loss;  ///< Null if it has no scale. A family's working weights count as v.
  arma::mat directions;     ///< D
  std::size_t of_terms;     ///< How many of those come before the ones that only move levels.
  double rows, df;
  bool has_priors;
  const FirstStageResiduals* first_stages;
  Anchoring anchored = {model.basis, model.anchor};

  [[nodiscard]] bool prints_demeaned_levels() const {
    return !has_priors && !model.basis.absorbs() && !model.uncertainty->independent.empty();
  }

  [[nodiscard]] ScoredRows rows_of(const DesignBlock& block) const;
};

struct Meat {
  arma::mat matrix;  ///< M/σ²
  double freedom;    ///< Of Student's t.
  std::string name;  ///< "clustered by firm (11 clusters)"
  /// The parts of a category whose levels each lie within one cluster: absorbed ones, and the
  /// others if the fit has priors.
  std::vector<PartTerms> nested = {};
  std::vector<double> freedoms = {};  ///< As `Uncertainty::freedoms`.
  /// Per cluster that holds much of the information in some directions, a root of that.
  std::vector<arma::mat> heavy = {};
  /// A column for each direction whose variance the residuals cannot show. If it is not set, those
  /// in which the meat is 0.
  std::optional<arma::mat> blind = {};
  double noise_factor = 1;  ///< What σ² must be multiplied by.

  /// The levels of a demeaned category that is printed each have a direction that moves them alone.
  /// No row has two of them. So, by term, M has a diagonal for them, and a column of their products
  /// with the other directions.
  arma::vec of_levels = {};
  arma::mat with_levels = {};
};

/// White's HC0 to HC3: each row may have a variance of its own.
Meat white_meat(const Sandwich& fit, int variant);

/// A quantile's scores have a known variance, whatever the noise.
Meat quantile_meat(const Sandwich& fit);

/// Newey and West's: times up to `lag` apart may also be correlated. Rows that share a time are
/// summed first, as by Driscoll and Kraay.
Meat newey_west_meat(const Sandwich& fit, std::optional<std::uint64_t> lag);

/// The noise has one variance, and the correlation ρᵏ between rows that are k apart in time.
/// `autocorrelation` is the residuals', which is less.
Meat autoregressive_meat(const Sandwich& fit, double autocorrelation);

/// Rows that share a value of one of the dataset's cluster columns may be correlated in any way.
/// Unless it must be `cr1`, clusters that weigh much are allowed for by a jackknife.
Meat cluster_meat(const Sandwich& fit, bool cr1);

}  // namespace basisfit
