#include "estimate/refinement.h"

#include "design/scan.h"

namespace basisfit {
namespace {

struct PreciseSums {
  std::vector<DoubleDouble> gradient;
  Wide squares = 0;

  void operator+=(const PreciseSums& more) {
    for (std::size_t j = 0; j < gradient.size(); ++j) gradient[j] = gradient[j] + more.gradient[j];
    squares += more.squares;
  }
};

/// Calls `visit(row, term, value)` for each stored value: a dense one less its anchor, and a local
/// one as it is.
template <class Visit>
void for_each_value(const MixedMatrix& terms, const arma::mat& errors,
                    std::span<const double> anchor, const Visit& visit) {
  for (arma::uword k = 0; k < terms.dense.n_cols; ++k) {
    const arma::uword term = terms.column_of(k);
    for (arma::uword i = 0; i < terms.rows(); ++i) {
      visit(i, term,
            DoubleDouble{terms.dense.at(i, k), errors.at(i, k)} - DoubleDouble{anchor[term]});
    }
  }
  for (arma::uword k = 0; k < terms.local.n_cols; ++k) {
    for (arma::uword i = 0; i < terms.rows(); ++i) {
      visit(i, terms.local_columns.at(i, k), DoubleDouble{terms.local.at(i, k)});
    }
  }
}

}  // namespace

ResidualSums residual_sums(const Dataset& dataset, const Basis& basis,
                           std::span<const double> anchor, const std::vector<Quad>& weights,
                           double unit) {
  // The anchors of local terms are the same in every row, so they are dealt with once.
  std::vector<double> local_anchor(anchor.begin(), anchor.end() - 1);
  for (const arma::uword term : basis.dense_columns()) local_anchor[term] = 0;
  std::vector<DoubleDouble> u;
  Quad offset = 0;
  for (std::size_t j = 0; j < weights.size(); ++j) {
    u.push_back(DoubleDouble::from(weights[j]));
    offset += weights[j] * local_anchor[j];
  }

  const auto add = [&](PreciseSums& sums, const DesignBlock& block) {
    const arma::mat errors = basis.rounding_errors(block.inputs, block.terms);
    std::vector<DoubleDouble> residuals(block.terms.rows(), DoubleDouble::from(offset));
    for (std::size_t i = 0; i < residuals.size(); ++i) {
      residuals[i] = residuals[i] + exact_sum(block.targets[i], -anchor.back());
    }
    for_each_value(block.terms, errors, anchor, [&](auto row, auto term, DoubleDouble z) {
      residuals[row] = residuals[row] - u[term] * z;
    });
    for (std::size_t i = 0; i < residuals.size(); ++i) {
      const DoubleDouble r{residuals[i].high / unit, residuals[i].low / unit};
      residuals[i] = r * DoubleDouble{block.weights[i]};
      sums.squares += (Wide{residuals[i].high} + residuals[i].low) * (Wide{r.high} + r.low);
    }
    for_each_value(block.terms, errors, anchor, [&](auto row, auto term, DoubleDouble z) {
      sums.gradient[term] = sums.gradient[term] + residuals[row] * z;
    });
  };
  const PreciseSums sums =
      sum_over_rows(dataset, basis, PreciseSums{std::vector<DoubleDouble>(u.size())}, add);

  ResidualSums result{{}, sums.squares};
  for (std::size_t j = 0; j < u.size(); ++j) {
    result.gradient.push_back(sums.gradient[j].quad() - sums.gradient[0].quad() * local_anchor[j]);
  }
  return result;
}

}  // namespace basisfit
