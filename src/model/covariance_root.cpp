#include "model/covariance_root.h"

#include <algorithm>
#include <utility>

#include "linalg/triangle.h"
#include "linalg/wide_columns.h"
#include "model/distributions.h"
#include "model/level_directions.h"
#include "support/memory.h"
#include "support/parallel.h"

namespace basisfit {
namespace {

/// The part of a posterior's root that lies in the directions which the data do not reach.
arma::mat unreached_root(const Model& model, const Uncertainty& uncertainty,
                         const arma::mat& reached) {
  arma::mat prior = arma::diagmat(arma::vec(uncertainty.prior));
  if (const auto to_named = model.basis.map_to(model.basis.as_named(model.schema))) {
    convert_columns(prior, [&](const std::vector<Wide>& u) { return to_named->weights(u); });
  }
  if (model.intercept == Intercept::free) prior.row(0).zeros();  // The terms are centred already.
  return prior - reached * padded_rows(uncertainty.overlap, reached.n_rows);
}

std::span<const double> from_weight(std::size_t first, const std::vector<double>& all) {
  return std::span(all).subspan(std::min(first, all.size()));
}

/// Writes directions, from the weight `first` on, into the columns of zeros from `column` on.
void write_columns(std::span<const std::vector<double>> directions, std::size_t first,
                   arma::mat& factor, arma::uword column) {
  for (const std::vector<double>& direction : directions)
    std::ranges::copy(from_weight(first, direction), factor.memptr() + column++ * factor.n_rows);
}

CovarianceRoot from_weight(std::size_t first, CovarianceRoot root) {
  if (first == 0) return root;
  root.factor.shed_rows(0, first - 1);
  if (!root.independent.is_empty()) root.independent.shed_rows(0, first - 1);
  return root;
}

/// bᵀV⁻¹b, or NaN unless V is positive definite. With F = U·diag(s)·Wᵀ, V⁻¹ is
/// U·diag(1/s)·(Wᵀ·signs·W)⁻¹·diag(1/s)·Uᵀ, and V is never formed.
double inverse_form(const arma::vec& b, const CovarianceRoot& root) {
  constexpr double kLeastSingularValue = 1e-11;
  if (root.factor.n_cols < b.n_elem) return NAN;
  const arma::vec scales = arma::max(arma::abs(root.factor), 1);
  const arma::mat scaled = root.factor.each_col() / scales;
  arma::mat u, w, middle;
  arma::vec s;
  if (!scaled.is_finite() || !arma::svd_econ(u, s, w, scaled)) return NAN;
  if (s.min() <= kLeastSingularValue * s.max()) return NAN;
  if (!arma::inv_sympd(middle, arma::symmatu(w.t() * (w.each_col() % root.signs)))) return NAN;
  const arma::vec whitened = (u.t() * (b / scales)) / s;
  return arma::dot(whitened, middle * whitened);
}

/// The same without a square of levels. Divided by `independent`, their estimates vary like unit
/// noise but for the few directions of F, and only those need the general way.
double inverse_form_with_levels(const arma::vec& b, const CovarianceRoot& root) {
  const arma::uvec levels = arma::find(root.independent),
                   others = arma::find(root.independent == 0);
  if (levels.n_elem <= root.factor.n_cols) return inverse_form(b, root.spelled_out());
  const arma::vec sizes = root.independent(levels), unit = b(levels) / sizes;
  arma::mat q, r;
  if (!arma::qr_econ(q, r, arma::mat(root.factor.rows(levels)).each_col() / sizes)) return NAN;
  const arma::vec along = q.t() * unit;
  const CovarianceRoot rest{arma::join_cols(r, root.factor.rows(others)), root.signs,
                            arma::join_cols(arma::ones(along.n_elem), arma::zeros(others.n_elem))};
  return std::pow(arma::norm(unit - q * along), 2) +
         inverse_form(arma::join_cols(along, b(others)), rest.spelled_out());
}

}  // namespace

arma::mat padded_rows(const std::vector<std::span<const double>>& rows, std::size_t width) {
  arma::mat matrix(rows.size(), width, arma::fill::none);
  // A few columns at a time stay in the cache.
  constexpr std::size_t kAtOnce = 64;
  in_stretches(width, rows.size(), [&](std::size_t first, std::size_t end) {
    for (; first < end; first += kAtOnce) {
      for (std::size_t k = 0; k < rows.size(); ++k) {
        for (std::size_t j = first; j < std::min(first + kAtOnce, end); ++j)
          matrix.at(k, j) = j < rows[k].size() ? rows[k][j] : 0;
      }
    }
  });
  return matrix;
}

arma::mat direction_rows(const Uncertainty& uncertainty, std::size_t width) {
  if (!uncertainty.of_levels) return padded_rows(uncertainty.root_columns, width);
  arma::mat rows(count_directions(uncertainty), width, arma::fill::none);
  for_some_directions(uncertainty, [&](std::size_t first, auto some) {
    if (!some.empty()) rows.rows(first, first + some.size() - 1) = padded_rows(some, width);
  });
  return rows;
}

arma::mat CovarianceRoot::covariance() const {
  require_memory(1.0 * sizeof(double) * factor.n_rows * factor.n_rows,
                 "the covariance of the weights", "use fewer terms");
  arma::mat whole = arma::symmatu((factor.each_row() % signs.t()) * factor.t());
  if (!independent.is_empty()) whole.diag() += arma::square(independent);
  return whole;
}

CovarianceRoot CovarianceRoot::of(const arma::uvec& weights) const {
  return {factor.rows(weights), signs, independent.is_empty() ? arma::vec() : independent(weights)};
}

CovarianceRoot CovarianceRoot::along(const arma::mat& factors) const {
  CovarianceRoot sums{factors.t() * factor, signs};
  if (independent.is_empty()) return sums;
  // The triangle of a QR has the same cross products as the many levels.
  const arma::mat scaled = factors.each_col() % independent;
  for (const double sign : {1, 0}) {
    arma::mat q, r;
    const arma::uvec own = arma::find((2 * sign - 1) * independent > 0);
    if (own.is_empty() || !arma::qr_econ(q, r, scaled.rows(own))) continue;
    sums.factor = arma::join_rows(sums.factor, r.t());
    sums.signs = arma::join_cols(sums.signs, arma::vec(r.n_rows, arma::fill::value(sign)));
  }
  return sums;
}

CovarianceRoot CovarianceRoot::spelled_out() const {
  const arma::uvec own = arma::find(independent);
  CovarianceRoot whole{
      arma::resize(factor, factor.n_rows, factor.n_cols + own.n_elem),
      arma::join_cols(signs, arma::conv_to<arma::vec>::from(independent(own) > 0))};
  for (arma::uword k = 0; k < own.n_elem; ++k)
    whole.factor(own[k], factor.n_cols + k) = independent(own[k]);
  return whole;
}

arma::uvec CovarianceRoot::is_blind() const {
  arma::uvec blind =
      independent.is_empty() ? arma::zeros<arma::uvec>(factor.n_rows) : arma::uvec(independent < 0);
  if (arma::all(signs)) return blind;
  return blind || column_lengths(factor.cols(arma::find(signs == 0)).t()) >
                      kBlindShare * column_lengths(factor.t());
}

arma::vec CovarianceRoot::std_errors() const {
  arma::vec errors(factor.n_rows);
  in_stretches(factor.n_rows, factor.n_cols + 1, [&](arma::uword j, arma::uword end) {
    for (; j < end; ++j) {
      Wide variance = independent.is_empty() ? 0 : Wide{independent[j]} * independent[j];
      for (arma::uword k = 0; k < factor.n_cols; ++k) {
        variance += Wide{signs[k]} * factor.at(j, k) * factor.at(j, k);
      }
      errors[j] = static_cast<double>(std::sqrt(variance));
    }
  });
  errors(arma::find(is_blind())).fill(NAN);
  return errors;
}

CovarianceRoot working_covariance(const Model& model, std::size_t first) {
  const Uncertainty& uncertainty = model.uncertainty.value();
  if (first > 0 && !uncertainty.prior.empty()) return from_weight(first, working_covariance(model));
  arma::mat factor(model.working_weights.size() - first, count_directions(uncertainty),
                   arma::fill::zeros);
  for_some_directions(uncertainty, [&](std::size_t column, auto some) {
    write_columns(some, first, factor, column);
  });
  if (!uncertainty.prior.empty())
    factor = arma::join_rows(factor, unreached_root(model, uncertainty, factor));
  arma::vec signs(factor.n_cols, arma::fill::ones);
  signs.head(uncertainty.subtracted + uncertainty.blind).zeros();
  signs.head(uncertainty.subtracted).fill(-1);
  factor *= uncertainty.sigma;
  const std::span<const double> independent = from_weight(first, uncertainty.independent);
  return {std::move(factor), std::move(signs),
          uncertainty.sigma * arma::vec(independent.data(), independent.size())};
}

void spell_out_prior(Model& model) {
  if (!model.uncertainty || model.uncertainty->prior.empty()) return;
  Uncertainty& uncertainty = *model.uncertainty;
  const double sigma = std::exchange(uncertainty.sigma, 1);
  const arma::mat root = working_covariance(model).factor;
  for (arma::uword k = uncertainty.root_columns.size(); k < root.n_cols; ++k) {
    if (!root.col(k).is_zero())
      uncertainty.root_columns.emplace_back(root.begin_col(k), root.end_col(k));
  }
  uncertainty.sigma = sigma;
  uncertainty.prior.clear();
  uncertainty.overlap.clear();
}

arma::mat printed_changes(const Model& model, arma::mat changes) {
  const auto to_working = model.basis.as_named(model.schema).map_to(model.basis);
  if (model.basis.absorbs() && !to_working)
    return changes;  // Only the intercept would differ, which is not printed.
  convert_columns(changes, [&](std::vector<Wide> u) {
    for (std::size_t j = 1; j < u.size(); ++j) u[0] -= u[j] * model.anchor[j];
    return to_working ? to_working->weights(u) : u;
  });
  return changes;
}

arma::vec working_gradient(const Model& model, std::vector<Wide> gradient) {
  if (const auto to_working = model.basis.as_named(model.schema).map_to(model.basis))
    gradient = to_working->terms(gradient);
  for (std::size_t j = 1; j < gradient.size(); ++j) gradient[j] -= gradient[0] * model.anchor[j];
  return std::vector<double>(gradient.begin(), gradient.end());
}

CovarianceRoot printed_covariance(const Model& model, std::size_t first) {
  if (first > 0 && model.basis.as_named(model.schema).specs() == model.basis.specs())
    return working_covariance(model, first);
  CovarianceRoot root = working_covariance(model);
  root.factor = printed_changes(model, std::move(root.factor));
  return from_weight(first, std::move(root));
}

namespace {

/// Directions that are not spelled out all count positively, so their errors add up in squares.
arma::vec errors_by_few_directions(const Model& model) {
  const Uncertainty& uncertainty = model.uncertainty.value();
  arma::vec errors = uncertainty.independent;
  arma::mat factor;
  for_some_directions(uncertainty, [&](std::size_t, auto some) {
    factor.zeros(errors.n_elem, some.size());
    write_columns(some, 0, factor, 0);
    CovarianceRoot root{printed_changes(model, std::move(factor)), arma::ones(some.size())};
    errors = arma::hypot(errors, root.std_errors());
    factor = std::move(root.factor);
  });
  return uncertainty.sigma * errors;
}

}  // namespace

std::vector<double> std_errors_of(const Model& model) {
  std::vector<double> errors(model.weights.size(), NAN);
  if (!model.uncertainty) return errors;
  const arma::vec found = model.uncertainty->of_levels ? errors_by_few_directions(model)
                                                       : printed_covariance(model).std_errors();
  for (std::size_t j = 0; j < errors.size(); ++j) {
    if (found[j] != 0 || model.weights[j] != 0) errors[j] = found[j];
  }
  return errors;
}

std::vector<double> printed_errors(const Model& model) {
  std::vector<double> errors = model.record ? model.record->std_errors : std_errors_of(model);
  errors.resize(model.weights.size(), NAN);
  return errors;
}

ClusterFreedom::ClusterFreedom(const Model& model)
    : most_(model.uncertainty.value().freedom.value()) {
  for (const auto& directions : model.uncertainty.value().information)
    information_.push_back(padded_rows(directions, model.working_weights.size()));
}

// What the heavy clusters leave counts as spread evenly.
arma::vec ClusterFreedom::of(const MixedMatrix& z) const {
  const auto held_by = [&](const arma::mat& directions) -> arma::vec {
    return arma::sum(arma::square(z.transposed_product(directions))).t();
  };
  const arma::vec all = held_by(information_.front());
  arma::vec heavy(z.rows(), arma::fill::zeros), squares = heavy;
  for (const arma::mat& directions : std::span(information_).subspan(1)) {
    const arma::vec share = held_by(directions) / all;
    heavy += share;
    squares += arma::square(share);
  }
  squares += arma::clamp(1 - arma::square(heavy), 0, 1) / (most_ + 1);
  return squares.transform([&](double sum) {
    return std::isnan(sum) ? most_ : std::min(std::max(1 / sum - 1, kLeastFreedom), most_);
  });
}

std::optional<double> freedom_of_tests(const Model& model) {
  const std::optional<double> own = model.uncertainty.value().freedom;
  if (own || !model.record || model.record->solver != "reml" || model.schema.error_column ||
      !model.schema.loss->is_gaussian())
    return own;
  const double rest = model.record->statistic("rows") - model.record->statistic("df");
  return rest > 0 ? std::optional(rest) : own;
}

WaldTest wald_test(const arma::vec& estimates, const CovarianceRoot& root,
                   std::optional<double> freedom) {
  const arma::uword count = estimates.n_elem;
  if (count == 0 || freedom == 0 || arma::any(root.is_blind())) return {};
  const double f = inverse_form_with_levels(estimates, root) / static_cast<double>(count);
  return {f, f_tail(f, static_cast<double>(count), freedom)};
}

}  // namespace basisfit
