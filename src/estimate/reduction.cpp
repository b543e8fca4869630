#include "estimate/reduction.h"

#include <algorithm>

#include "linalg/triangle.h"
#include "support/error.h"
#include "support/vectorized.h"

namespace basisfit {
namespace {

BASISFIT_VECTORIZED void write_scaled(const double* values, double factor, std::size_t count,
                                      double* __restrict scaled) {
  for (std::size_t i = 0; i < count; ++i) scaled[i] = factor * values[i];
}

/// The runs of `terms`, ascending, that belong to one part each. The intercept is one of its own.
std::vector<TermBlock> blocks_of(const Basis& basis, const arma::uvec& terms) {
  std::vector<TermBlock> blocks;
  std::vector<PartTerms> parts = basis.boundaries();
  parts.insert(parts.begin(), {0, 1});
  arma::uword next = 0;
  for (const PartTerms& part : parts) {
    const arma::uword start = next;
    while (next < terms.n_elem && terms[next] < part.first + part.count) ++next;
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

arma::vec factor_scales(const Specification& spec) {
  return arma::pow(spec.penalty_factors, 1 / spec.objective.penalty->degree());
}

Reduction::Reduction(const Specification& spec, const Factor& factor, Elimination free,
                     const arma::vec& scales, const Factor* measured_on)
    : size_(spec.size()),
      free_(std::move(free)),
      terms_(arma::conv_to<arma::uvec>::from(terms_where(spec, false))),
      gains_(scales.elem(terms_)) {
  gains_.transform([](double scale) { return scale > 0 ? 1 / scale : 0; });
  const std::size_t rank = free_.rank();
  const std::size_t rows = factor.r.n_rows - rank;

  coupling_.set_size(rank, terms_.n_elem);
  for (arma::uword k = 0; k < terms_.n_elem && rank > 0; ++k) {
    if (only_intercept_is_free()) {
      coupling_[k] = factor.r.first_row()[terms_[k]] * gains_[k];
    } else {
      coupling_.col(k) = reflected(factor, terms_[k], gains_[k]).head(rank);
    }
  }
  problem_.a = {rows, terms_.n_elem, [this, &factor, rank, rows](arma::uword k, double* out) {
                  const arma::vec column =
                      reflected(factor, terms_[k], only_intercept_is_free() ? 1 : gains_[k]);
                  write_scaled(column.memptr() + rank, only_intercept_is_free() ? gains_[k] : 1,
                               rows, out);
                }};
  if (only_intercept_is_free() && rank == 1)
    problem_.norms = factor.r.lengths_below_first_row()(terms_) % gains_;
  const arma::vec target = reflected(factor, factor.target(), 1);
  free_target_ = target.head(rank);
  problem_.b = target.tail(rows);
  if (spec.objective.penalty->acts_on_parts()) problem_.blocks = blocks_of(spec.basis, terms_);
  if (rows > terms_.n_elem) {
    triangularize(only_intercept_is_free() && factor.is_triangular && rows == terms_.n_elem + 1);
  }

  if (!spec.penalty_factors.is_empty()) problem_.factor_scales = factor_scales(spec)(terms_);
  if (spec.objective.penalty->acts_on_parts() && spec.objective.standardizes())
    standardize_parts(measured_on != nullptr ? *measured_on : factor, spec.objective.intercept);
  if (spec.objective.is_constrained()) constrain(spec);
}

void Reduction::look_up_products(const Factor& factor, const arma::mat& products) {
  const arma::vec& means = factor.r.first_row();
  const arma::vec variations = factor.r.lengths_below_first_row()(terms_);
  // Taking off a mean that is large beside the variation would cancel.
  if (free_.rank() != 1 || !only_intercept_is_free() ||
      arma::any(arma::abs(means(terms_)) > 3 * variations))
    return;
  arma::vec units = 1 / variations;
  units(arma::find(variations == 0 || gains_ == 0)).zeros();
  problem_.cosine = [this, &means, &products, units](arma::uword i, arma::uword j) {
    const auto [first, second] = std::minmax(terms_[i], terms_[j]);
    return (products.at(first, second) - means[first] * means[second]) * units[i] * units[j];
  };
}

// The columns have been standardized one by one already, so what is left is their correlation.
void Reduction::standardize_parts(const Factor& factor, Intercept intercept) {
  for (TermBlock& block : problem_.blocks) {
    if (block.count == 1) continue;
    arma::mat columns(factor.r.n_rows + (factor.between ? factor.between->n_rows : 0), block.count,
                      arma::fill::zeros);
    for (arma::uword j = 0; j < block.count; ++j) {
      const arma::uword term = terms_[block.first + j];
      if (factor.spread(term) == 0) continue;
      columns.col(j) = arma::join_cols(factor.r.col(term),
                                       factor.between ? factor.between->col(term) : arma::vec()) /
                       factor.spread(term);
    }
    const arma::rowvec means = columns.row(0);
    columns.row(0).zeros();
    arma::mat left, right;
    arma::vec s;
    arma::svd_econ(left, s, right, columns, "right");
    const arma::uvec kept = arma::find(s > 1e-10);
    // A constant has no standard deviation. So a part that can form one would bring back the
    // intercept, free of penalty.
    const arma::rowvec constant = means - means * right.cols(kept) * right.cols(kept).t();
    if (intercept != Intercept::free && arma::norm(constant) > 1e-8 * (1 + arma::norm(means))) {
      throw UsageError(
          fmt::format("{} cannot go with {} or {} where a part's terms add up to a constant, as "
                      "the levels of a category do",
                      option::kStandardize, option::kNoIntercept, option::kPenalizeIntercept),
          "the group lasso would leave that constant free, so fit the usual intercept");
    }
    block.metric = arma::diagmat(s(kept)) * right.cols(kept).t();
    block.inverse = right.cols(kept) * arma::diagmat(1 / s(kept));
  }
}

void Reduction::constrain(const Specification& spec) {
  if (spec.lower.is_empty()) {
    problem_.nonnegative = true;
    problem_.any_sign = arma::find(terms_ == 0);
  } else {
    const arma::vec gains = gains_ + (gains_ == 0);
    problem_.lower = spec.lower(terms_) / gains;
    problem_.upper = spec.upper(terms_) / gains;
  }
  std::vector<arma::uword> exempt;
  for (arma::uword k = 0; k < terms_.n_elem; ++k) {
    if (!spec.penalized[terms_(k)]) exempt.push_back(k);
  }
  problem_.unpenalized = arma::uvec(exempt);
}

bool Reduction::only_intercept_is_free() const {
  return free_.rank() == 0 || free_.kept().back() == 0;
}

arma::vec Reduction::reflected(const Factor& factor, std::size_t column, double gain) const {
  arma::vec x = factor.r.col(column);
  if (gain != 1) x *= gain;
  if (only_intercept_is_free()) return x;
  free_.reflect(x);
  // What the free terms leave of a column that they determine is rounding error.
  const std::size_t rank = free_.rank();
  if (length(x.memptr() + rank, x.n_elem - rank) <=
      kNoVariation * gain * factor.mean_magnitude(column)) {
    std::fill(x.begin() + rank, x.end(), 0);
  }
  return x;
}

void Reduction::triangularize(bool already) {
  const arma::uword count = terms_.n_elem;
  arma::mat a(count, count, arma::fill::none);
  if (already) {
    for (arma::uword k = 0; k < count; ++k) a.col(k) = problem_.a.col(k).head(count);
  } else {
    arma::mat triangle(count + 1, count + 1, arma::fill::zeros);
    add_to_triangle(triangle, arma::join_rows(problem_.a.copy(), problem_.b));
    a = triangle.submat(0, 0, arma::size(a));
    problem_.b = triangle.tail_cols(1);
  }
  unexplained_ = std::abs(problem_.b(count));
  problem_.a = std::move(a);
  problem_.b.shed_row(count);
  problem_.triangular = true;
}

arma::mat Reduction::all_weights(const arma::mat& solved, const arma::mat& targets) const {
  arma::mat weights(size_, solved.n_cols, arma::fill::none);
  arma::mat free = -coupling_ * solved;
  free += targets.n_cols == 1 ? arma::repmat(targets, 1, free.n_cols) : targets;
  free = divided_by_upper(free_.r(), std::move(free));
  for (arma::uword k = 0; k < solved.n_cols; ++k) {
    weights.col(k).zeros();
    for (arma::uword i = 0; i < terms_.n_elem; ++i) {
      weights.at(terms_[i], k) = solved.at(i, k) * gains_[i];
    }
    for (arma::uword i = 0; i < free.n_rows; ++i) weights.at(free_.kept()[i], k) = free.at(i, k);
  }
  return weights;
}

}  // namespace basisfit
