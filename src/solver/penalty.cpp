#include "solver/penalty.h"

#include <limits>

namespace basisfit {
namespace {

/// Without a nonzero column there is nothing to fit.
class EmptySolver final : public Solver {
 public:
  explicit EmptySolver(arma::uword terms) : terms_(terms) {}

  Range range(double depth) override { return positive_range(0, depth); }
  Path solve(const arma::vec& lambdas, bool /*with_df*/) override {
    return blank_path(terms_, lambdas.n_elem);
  }

 private:
  arma::uword terms_;
};

}  // namespace

std::unique_ptr<Solver> Penalty::solver(const Problem& problem) const {
  for (arma::uword j = 0; j < problem.a.n_cols && problem.a.n_rows > 0; ++j) {
    if (!problem.a.col(j).is_zero(std::numeric_limits<double>::min())) return make_solver(problem);
  }
  return std::make_unique<EmptySolver>(problem.a.n_cols);
}

std::optional<Conversion> Penalty::conversion(Convention convention,
                                              const TrainingSize& size) const {
  switch (convention) {
    case Convention::sum:
      return Conversion{.lambda_factor = size.share};
    case Convention::mean:
      return Conversion{.lambda_factor = size.weight, .divisor = size.weight};
    case Convention::sklearn:
      return sklearn_conversion(size);
    case Convention::glmnet:
      return glmnet_conversion(size);
  }
  return {};
}

}  // namespace basisfit
