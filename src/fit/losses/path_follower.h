#pragma once

#include <deque>
#include "estimate/absent_levels.h"
#include "fit/losses/held_design.h"
#include "select/split_scores.h"
#include "solver/warm_lasso.h"

namespace basisfit {

/// A shortcut for a family with ridge, the lasso or the elastic net at many λ, for all training
/// rows or for those of each fold.
///
/// The rows are held in memory, and one pass gives the gradients of all folds. Each fit starts from
/// its last few, continued to the new λ. Its Hessian covers only the terms that are in the model or
/// about to enter, and serves many steps and λ. Where any fit does not settle that way, it gives
/// up, and leaves the work to Newton's rounds.
class PathFollower {
 public:
  static bool suits(const LossProblem& problem, std::size_t lambdas);

  /// `tolerance` is for η, in the root mean square. The problem must outlive it.
  PathFollower(const LossProblem& problem, bool of_folds, double tolerance);

  /// Moves all fits to a positive λ. Returns false if it has given up, now or before.
  bool advance(double lambda);
  /// Of the fit to all rows, at the latest λ.
  Minimum minimum();
  /// Of each fold's fit, on that fold.
  [[nodiscard]] std::vector<LossSums> held_out_sums() const;
  [[nodiscard]] Wide held_out_auc() const;
  /// Adds the terms and the levels that the folds' fits lack.
  void add_gaps(SplitScores& scores) const;

 private:
  struct Track {
    Key held_out = kTestKey;
    /// Per column, of half the objective at λ = 1. A column that gets no weight has an infinite l1.
    arma::vec l1 = {}, l2 = {};
    std::optional<AbsentLevels> absent = {};
    std::vector<std::size_t> dropped = {};

    arma::vec weights = {};
    std::deque<std::pair<double, arma::vec>> earlier = {};  ///< The last solutions, by their λ.
    arma::uvec columns = {};                                ///< Those that the Hessian covers.
    arma::mat hessian = {};
    arma::vec last_weights = {}, last_gradient = {};  ///< In those columns, at the last step.
    WarmLasso solver = {};
    double solver_lambda = NAN;
    double last_step = NAN, rate = 0.5;  ///< The share of its error that a step leaves.
    double wasted = 0;                   ///< Steps that a new Hessian would have spared.
  };
  enum class Outcome { settled, moved, failed };

  [[nodiscard]] Track track_of(Estimator& estimator, Key held_out) const;
  /// Its weights, with stand-ins for the levels that its rows lack.
  [[nodiscard]] arma::vec scoring_weights(const Track& track) const;
  void start(Track& track) const;
  void renew_hessian(Track& track, const arma::vec& gradient) const;
  void correct_hessian(Track& track, const arma::vec& gradient) const;
  Outcome step(Track& track, const arma::vec& gradient) const;

  const LossProblem& problem_;
  double tolerance_, lambda_ = HUGE_VAL;
  HeldDesign design_;
  std::vector<Track> tracks_;
  bool has_failed_ = false;
};

}  // namespace basisfit
