#pragma once

#include "fit/data/summarized_data.h"
#include "fit/request.h"
#include "fit/results.h"
#include "inference/reweighting.h"

namespace basisfit {

/// One basis on some rows, under a loss that is not the squared one. It owns nothing.
struct LossProblem {
  const SummarizedData& data;  ///< Of the rows with their own weights.
  std::size_t basis;           ///< Which of its candidates.
  View view;                   ///< With that one basis.
  const Specification& spec;
  const FitRequest& request;
  Estimator& plain;     ///< Least squares on those rows.
  ScalingRule scaling;  ///< For the working rows.
};

/// The solution at one λ.
struct Minimum {
  double lambda;
  Estimate estimate;
  Model model;
};

/// Minimizes the loss plus the penalty, by rounds of least squares or by other means.
class Minimizer {
 public:
  /// The problem must outlive it.
  explicit Minimizer(const LossProblem& problem) : problem_(problem), rows_(problem.view.rows) {}
  Minimizer(const Minimizer&) = delete;
  Minimizer& operator=(const Minimizer&) = delete;
  virtual ~Minimizer() = default;

  /// Starts from where it stopped, so λ must descend. A Gaussian prior finds its own.
  virtual Minimum at(double lambda) = 0;
  /// The finished model of the latest minimum. Its statistics are still those of the last round.
  virtual Fit fit(const Minimum& minimum) = 0;
  virtual std::vector<double> default_grid();

  /// Of the latest round.
  Estimator& estimator() { return estimator_ ? *estimator_ : problem_.plain; }
  /// With their own weights, and without any that it has set aside.
  [[nodiscard]] const Dataset& rows() const { return rows_; }
  const Singletons& singletons();
  /// Those of its rows that count in the statistics.
  Dataset counted_rows() { return rows_.leaving_out(singletons().leave_out); }

 protected:
  /// One pass, in which test rows take no part.
  Summary summary_of(const Dataset& working);
  /// It takes another pass if their summary needs QR.
  Factor factor_of(const Dataset& working, const Summary& summary);
  Factor factor_of(const Dataset& working) { return factor_of(working, summary_of(working)); }
  /// Makes `estimator` that of these rows.
  void start_round(const Dataset& working, const Summary& summary);
  void start_round(const Dataset& working) { start_round(working, summary_of(working)); }
  Minimum solve_round(double lambda);
  /// One more round, with all that is reported of it. `then` sees its estimator and estimate.
  Fit last_round(const Dataset& working, const Reweighted& reweighted, double lambda,
                 const std::function<void(Fit&, Estimator&, const Estimate&)>& then = {});
  void set_rows(Dataset rows);

  const LossProblem& problem_;
  ScalingRule scaling_ = problem_.scaling;  ///< For the next round.
  std::vector<std::string> infinite_;       ///< For the last round.

 private:
  Dataset rows_;
  std::optional<Singletons> singletons_;
  std::unique_ptr<Estimator> estimator_;
  bool needs_qr_ = false;
};

}  // namespace basisfit
