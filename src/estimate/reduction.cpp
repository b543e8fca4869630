#include "estimate/reduction.h"

#include <algorithm>

#include "linalg/triangle.h"

namespace basisfit {
namespace {

/// The runs of `terms`, ascending, that belong to one part each. The intercept is one of its own.
std::vector<TermBlock> blocks_of(const Basis& basis, const arma::uvec& terms) {
  std::vector<TermBlock> blocks;
  std::vector<TermRange> parts = basis.boundaries();
  parts.insert(parts.begin(), {0, 1});
  arma::uword next = 0;
  for (const auto& [first, count] : parts) {
    const arma::uword start = next;
    while (next < terms.n_elem && terms[next] < first + count) ++next;
    if (next > start) blocks.push_back({start, next - start});
  }
  return blocks;
}

}  // namespace

std::vector<std::size_t> terms_where(const Specification& spec, bool free) {
  std::vector<std::size_t> terms = spec.all_terms();
  std::erase_if(terms, [&](std::size_t term) { return spec.is_free(term) != free; });
  return terms;
}

Reduction::Reduction(const Specification& spec, const Factor& factor, Elimination free,
                     const arma::vec& scales)
    : size_(spec.size()),
      free_(std::move(free)),
      terms_(arma::conv_to<arma::uvec>::from(terms_where(spec, false))),
      gains_(scales.elem(terms_)) {
  gains_.transform([](double scale) { return scale > 0 ? 1 / scale : 0; });
  const std::size_t rank = free_.rank();
  const std::size_t rows = factor.r.n_rows - rank;
  const bool only_intercept_free = rank == 0 || free_.kept().back() == 0;
  arma::vec x;
  const auto split = [&](std::size_t column, double gain, double* head, double* tail) {
    x = factor.r.col(column) * gain;
    free_.reflect(x);
    // What the free terms leave of a column that they determine is rounding error.
    if (!only_intercept_free &&
        length(x.memptr() + rank, rows) <= kNoVariation * gain * factor.mean_magnitude(column)) {
      std::fill(x.begin() + rank, x.end(), 0);
    }
    std::copy_n(x.begin(), rank, head);
    std::copy_n(x.begin() + rank, rows, tail);
  };
  coupling_.set_size(rank, terms_.n_elem);
  problem_.a.set_size(rows, terms_.n_elem);
  for (arma::uword k = 0; k < terms_.n_elem; ++k) {
    split(terms_(k), gains_(k), coupling_.memptr() + k * rank, problem_.a.memptr() + k * rows);
  }
  free_target_.set_size(rank);
  problem_.b.set_size(rows);
  split(factor.target(), 1, free_target_.memptr(), problem_.b.memptr());
  problem_.blocks = blocks_of(spec.basis, terms_);
  if (rows > terms_.n_elem) {
    triangularize(only_intercept_free && factor.is_triangular && rows == terms_.n_elem + 1);
  }

  if (!spec.objective.nonnegative) return;
  problem_.nonnegative = true;
  problem_.any_sign = arma::find(terms_ == 0);
  std::vector<arma::uword> exempt;
  for (arma::uword k = 0; k < terms_.n_elem; ++k) {
    if (!spec.penalized[terms_(k)]) exempt.push_back(k);
  }
  problem_.unpenalized = arma::uvec(exempt);
}

void Reduction::triangularize(bool already) {
  const arma::uword count = terms_.n_elem;
  if (!already) {
    arma::mat triangle(count + 1, count + 1, arma::fill::zeros);
    absorb_rows(triangle, arma::join_rows(problem_.a, problem_.b));
    problem_.a = triangle.head_cols(count);
    problem_.b = triangle.tail_cols(1);
  }
  unexplained_ = std::abs(problem_.b(count));
  problem_.a.shed_row(count);
  problem_.b.shed_row(count);
  problem_.triangular = true;
}

arma::mat Reduction::all_weights(const arma::mat& solved, const arma::mat& targets) const {
  arma::mat weights(size_, solved.n_cols, arma::fill::zeros);
  arma::mat free = -coupling_ * solved;
  free += targets.n_cols == 1 ? arma::repmat(targets, 1, free.n_cols) : targets;
  free = divided_by_upper(free_.r(), std::move(free));
  for (arma::uword k = 0; k < solved.n_cols; ++k) {
    for (arma::uword i = 0; i < terms_.n_elem; ++i) {
      weights.at(terms_[i], k) = solved.at(i, k) * gains_[i];
    }
    for (arma::uword i = 0; i < free.n_rows; ++i) weights.at(free_.kept()[i], k) = free.at(i, k);
  }
  return weights;
}

}  // namespace basisfit
