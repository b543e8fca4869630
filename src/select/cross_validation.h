#pragma once

#include <memory>
#include <optional>
#include <set>

#include "estimate/estimator.h"
#include "select/splits.h"
#include "support/messages.h"

namespace basisfit {

/// At one λ, over the test rows of all splits.
struct HeldOutScore {
  Wide squares = 0;  ///< Σ v·(y − ŷ)²
  Wide mse = 0;
  Wide se = 0;              ///< √(Σ Nₖ·(mseₖ − mse)² / N / (K − 1))
  double optimality = 0;    ///< The worst of the splits'.
  Wide rounding_error = 0;  ///< Of `squares`.
};

struct HeldOutScores {
  std::vector<HeldOutScore> by_lambda;
  std::set<std::string> dropped;  ///< The terms that some training set leaves undetermined.
  std::vector<Estimate> fits;     ///< Per split, if they are asked for; those at the first λ.

  /// Warns of dropped terms and lost digits. `what` names the score, and `when` the splits.
  void review(const Specification& spec, const std::vector<double>& lambdas,
              const std::string& what, const std::string& when, Messages& messages) const;
};

/// Fits each split's training rows and scores its test rows. Each fit has its own centring and
/// scales, and the same λ per row; with `fixed`, it has those scales and the same summed λ.
class CrossValidation {
 public:
  /// What the arguments refer to must outlive it.
  CrossValidation(SummarizedDesign design, std::vector<Split> splits,
                  const Scaling* fixed = nullptr);

  /// Keeps the splits' solvers if they are small, so that a grid can be extended without starting
  /// again.
  void keep_solvers();

  /// Returns nothing if the cross products of some training set do not keep enough digits.
  [[nodiscard]] std::optional<HeldOutScores> score(const std::vector<double>& lambdas,
                                                   bool with_fits = false);

 private:
  SummarizedDesign design_;
  std::vector<Split> splits_;
  const Scaling* fixed_;
  std::vector<std::unique_ptr<Estimator>> kept_;  ///< Per split, or empty.
};

/// The most memory that `keep_solvers` takes for a design of this width, or 0 if it would keep
/// none.
double bytes_for_kept_solvers(double width, double rows, double splits);

}  // namespace basisfit
