#include "fit/memory.h"

#include <algorithm>

#include "select/cross_validation.h"
#include "select/paths.h"
#include "summary/summarize.h"

namespace basisfit {
namespace {

/// Names, ranges and the solvers' vectors.
constexpr double kBytesPerTerm = 1600;
/// Squares that one basis needs on top of those it keeps, for its covariance or to measure its
/// rounding errors.
constexpr double kCopiesToFinish = 8;
/// What cross-validation keeps of one fold at one λ.
constexpr double kBytesPerScore = 32;

double lambda_count(const FitRequest& request, double rank) {
  constexpr double kLongestDefaultGrid = 200;
  if (!request.objective.is_penalized() || request.objective.prior) return 1;
  // Terms enter the lasso about twice, and the weights at the knots are copied a few times.
  if (request.search.knots) return 8 * rank;
  if (request.search.lambdas.empty()) return kLongestDefaultGrid / (request.wants_fit ? 1 : 2);
  return static_cast<double>(request.search.lambdas.size());
}

}  // namespace

double bytes_to_fit(const std::vector<Basis>& bases, const FitRequest& request, double rows,
                    double folds) {
  const Search& search = request.search;
  double kept = 0;
  double passing = 0;
  for (const Basis& basis : bases) {
    const auto width = static_cast<double>(basis.size() + 2);
    const double rank = std::min(rows, width);
    const double square = width * rank * sizeof(double);
    const double lambdas = lambda_count(request, rank);
    const double per_point =
        2 * sizeof(PathPoint) + (request.wants_paths ? width * sizeof(double) : 0);
    kept += summary_bytes(basis, rows, folds) + kCopiesKept * square + kBytesPerTerm * width +
            lambdas * per_point;

    if (search.cross_validate && request.may_extend_grid())
      kept += bytes_for_kept_solvers(width, width, folds);
    // Leave-one-out refits the rows of leverage near 1, and there are no more of those than terms.
    const bool refits = search.criterion == Criterion::loo;
    if (refits) kept += 3 * square;
    const double splits = std::max(refits ? rank : 1, search.cross_validate ? folds : 1);
    passing = std::max(
        {passing, kCopiesToFinish * square,
         training_set_bytes(width, rows, splits, lambdas) + splits * lambdas * kBytesPerScore});
  }
  return kept + passing;
}

double bytes_to_fit(const std::vector<Basis>& bases, const FitRequest& request) {
  const auto width = static_cast<double>(bases.front().size() + 2);
  return bytes_to_fit(bases, request, kDefaultFolds * width,
                      request.search.cross_validate ? kDefaultFolds : 1);
}

double bytes_of_results(const std::vector<Basis>& bases, const FitRequest& request) {
  constexpr double kBytesPerFit = 4000, kBytesKeptPerTerm = 500;
  const Basis& largest = *std::ranges::max_element(bases, {}, &Basis::size);
  const auto width = static_cast<double>(largest.size() + 2);
  const double levels = largest.demeaned() ? largest.demeaned()->spec.positive("levels") : 0;
  const double points =
      request.wants_paths ? static_cast<double>(bases.size()) * lambda_count(request, width) : 0;
  return kBytesPerFit +
         (kBytesKeptPerTerm + (request.objective.has_inference() ? width * sizeof(double) : 0)) *
             (width + levels) +
         points * (sizeof(PathPoint) + width * sizeof(double));
}

}  // namespace basisfit
