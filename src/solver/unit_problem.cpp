#include "solver/unit_problem.h"

#include <cblas.h>

#include <cmath>
#include <numeric>

namespace basisfit {
namespace {

arma::mat triangular_product(const arma::mat& a, CBLAS_TRANSPOSE transpose, arma::mat x) {
  if (x.n_cols == 1) {
    cblas_dtrmv(CblasColMajor, CblasUpper, transpose, CblasNonUnit, a.n_rows, a.memptr(), a.n_rows,
                x.memptr(), 1);
  } else {
    cblas_dtrmm(CblasColMajor, CblasLeft, CblasUpper, transpose, CblasNonUnit, x.n_rows, x.n_cols,
                1, a.memptr(), a.n_rows, x.memptr(), x.n_rows);
  }
  return x;
}

}  // namespace

Terms all_terms(arma::uword count) {
  Terms terms(count);
  std::iota(terms.begin(), terms.end(), 0);
  return terms;
}

UnitProblem::UnitProblem(const Problem& problem)
    : problem_(problem),
      norms_(terms(), arma::fill::zeros),
      inverse_norms_(terms(), arma::fill::zeros),
      b_(problem.b),
      penalized_(terms(), 1),
      any_sign_(terms(), problem.nonnegative ? 0 : 1) {
  for (arma::uword term = 0; rows() > 0 && term < terms(); ++term) {
    const double norm =
        problem.norms.is_empty()
            ? std::hypot(problem.a.first_row()[term], problem.a.lengths_below_first_row()[term])
            : problem.norms[term];
    if (!std::isnormal(norm)) continue;
    norms_[term] = norm;
    inverse_norms_[term] = 1 / norm;
  }
  if (const double norm = length(b_); norm > 0) {
    b_norm_ = norm;
    b_ /= norm;
  }
  for (const arma::uword term : problem.unpenalized) penalized_[term] = 0;
  for (const arma::uword term : problem.any_sign) any_sign_[term] = 1;
}

const double* UnitProblem::column(arma::uword term) const {
  if (problem_.a.is_stored()) return problem_.a.whole().colptr(term);
  if (kept_.empty()) kept_.resize(terms());
  if (kept_[term] == nullptr)
    kept_[term] = kept_columns_.emplace_back(problem_.a.col(term)).memptr();
  return kept_[term];
}

double UnitProblem::dot(arma::uword term, const arma::vec& v) const {
  return cblas_ddot(height(term), column(term), 1, v.memptr(), 1) * inverse_norms_[term];
}

void UnitProblem::add(arma::uword term, double amount, arma::vec& v) const {
  cblas_daxpy(height(term), amount * inverse_norms_[term], column(term), 1, v.memptr(), 1);
}

arma::mat UnitProblem::columns(const Terms& terms) const {
  arma::mat chosen(rows(), terms.size(), arma::fill::none);
  for (arma::uword i = 0; i < terms.size(); ++i) {
    chosen.col(i) = problem_.a.col(terms[i]) * inverse_norms_[terms[i]];
  }
  return chosen;
}

arma::mat UnitProblem::correlations(const arma::mat& v) const {
  if (v.empty() || terms() == 0) return arma::zeros(terms(), v.n_cols);
  arma::mat products = problem_.triangular ? triangular_product(problem_.a.whole(), CblasTrans, v)
                                           : problem_.a.transposed_times(v);
  products.each_col() %= inverse_norms_;
  return products;
}

// Term by term, so that each column comes from memory once.
arma::mat UnitProblem::correlations(const arma::mat& v, const Terms& terms) const {
  arma::mat products(terms.size(), v.n_cols, arma::fill::none);
  for (arma::uword i = 0; i < terms.size(); ++i) {
    const arma::uword term = terms[i];
    const double* const values = column(term);
    for (arma::uword k = 0; k < v.n_cols; ++k)
      products.at(i, k) =
          cblas_ddot(height(term), values, 1, v.colptr(k), 1) * inverse_norms_[term];
  }
  return products;
}

arma::mat UnitProblem::times(arma::mat x) const {
  if (x.empty() || rows() == 0) return arma::zeros(rows(), x.n_cols);
  x.each_col() %= inverse_norms_;
  if (problem_.triangular)
    return triangular_product(problem_.a.whole(), CblasNoTrans, std::move(x));
  return problem_.a.times(x);
}

arma::mat UnitProblem::residuals(const arma::mat& weights) const {
  arma::mat x(arma::size(weights), arma::fill::none);
  for (arma::uword k = 0; k < x.n_cols; ++k) {
    for (arma::uword term = 0; term < terms(); ++term)
      x.at(term, k) = unknown(term, weights.at(term, k));
  }
  return arma::repmat(b_, 1, weights.n_cols) - times(std::move(x));
}

arma::vec UnitProblem::residual(const arma::vec& weights, const Terms& terms) const {
  arma::vec result = b_;
  for (const arma::uword term : terms) add(term, -unknown(term, weights[term]), result);
  return result;
}

}  // namespace basisfit
