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
  if (problem.a.empty() || problem.a.is_zero(std::numeric_limits<double>::min())) {
    return std::make_unique<EmptySolver>(problem.a.n_cols);
  }
  return make_solver(problem);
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
