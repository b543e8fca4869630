#include "solver/penalty.h"

#include <limits>

namespace basisfit {
namespace {

/// Without a nonzero column there is nothing to fit.
class EmptySolver final : public Solver {
 public:
  explicit EmptySolver(const Problem& problem) : problem_(problem) {}

  Range range(double depth) override { return positive_range(0, depth); }
  Path solve(const arma::vec& lambdas, bool /*with_df*/) override {
    Path path = blank_path(problem_.a.n_cols, lambdas.n_elem);
    if (!problem_.lower.is_empty()) path.weights.each_col() = nearest_to_zero(problem_);
    return path;
  }

 private:
  const Problem& problem_;
};

}  // namespace

std::unique_ptr<Solver> Penalty::solver(const Problem& problem) const {
  for (arma::uword j = 0; j < problem.a.n_cols && problem.a.n_rows > 0; ++j) {
    if (!problem.a.col(j).is_zero(std::numeric_limits<double>::min())) return make_solver(problem);
  }
  return std::make_unique<EmptySolver>(problem);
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
