#include "estimate/priors.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "linalg/triangle.h"
#include "solver/penalties/list.h"
#include "support/text.h"

namespace basisfit {

namespace {

/// Each has a last weight, which makes up what rounding has left.
void make_constraints_exact(const Specification& spec, std::vector<double>& weights) {
  for (const PartPrior& prior : spec.priors) {
    for (arma::uword k = 0; k < prior.constraints.n_rows; ++k) {
      const arma::rowvec constraint = prior.constraints.row(k);
      const arma::uword last = arma::uvec(arma::find(constraint)).back();
      const double slack =
          arma::dot(constraint, arma::vec(&weights[prior.first], constraint.n_elem));
      weights[prior.first + last] -= std::min(slack, 0.0) / constraint[last];
    }
  }
}

/// Rows whose cross products are Σ c·m·mᵀ over some means. Many that are mostly zeros give way to a
/// triangle.
arma::mat rows_for(const CompactMatrix& means, const arma::vec& weights) {
  if (means.is_sparse() && means.size() > means.height()) {
    arma::mat triangle(means.height(), means.height(), arma::fill::zeros);
    means.add_outer_products(weights, triangle);
    triangle.diag() = triangle.diag() * (1 + kRidgeOfRounding) + std::numeric_limits<double>::min();
    if (triangle.is_finite() && factor_in_place(triangle)) return arma::trimatu(triangle);
  }
  return means.transposed().whole().each_col() % arma::sqrt(weights);
}

/// The variation between levels that is left if they count with the weights `kept`.
LazyMatrix rest_between(const LevelMeans& levels, const arma::vec& kept) {
  const CompactMatrix means = levels.means();
  const arma::vec n = levels.weights(), mean = means.times(n) / arma::accu(n),
                  roots = arma::sqrt(arma::abs(n - kept)),
                  shares = kept / std::sqrt(arma::accu(kept));
  return {n.n_elem + 1, means.height(),
          [by_term = means.transposed(), mean, roots, shares](arma::uword term, double* out) {
            by_term.copy_column(term, out);
            arma::vec offsets(out, roots.n_elem, false, true);
            offsets -= mean[term];
            out[roots.n_elem] = arma::dot(shares, offsets);
            offsets %= roots;
          }};
}

}  // namespace

Priors::Priors(const Specification& spec, const std::shared_ptr<const Factor>& factor,
               const ScaleSearchRule& rule)
    : spec_(spec),
      working_(factor),
      coordinates_(spec.unpenalized_columns, factor),
      is_flat_(spec.size(), true) {
  for (const PartPrior& prior : spec.priors) {
    for (arma::uword j = 0; j < prior.precisions.n_rows; ++j) {
      is_flat_[prior.first + j] = prior.precisions.row(j).is_zero();
    }
  }
  choose_units();
  // A weight that is fixed is no part of the search, and its term comes off the target.
  const auto with_fixed_taken_off = [&](arma::mat columns) {
    for (std::size_t j = 1; j < spec.size(); ++j) {
      if (spec.is_fixed(j)) columns.col(spec.size()) -= spec.lower[j] * columns.col(j);
    }
    return along_axes(std::move(columns));
  };
  arma::mat rows = with_fixed_taken_off(coordinates_.factor().r.copy());
  if (shrinks_levels()) rows.row(0).zeros();  // The mean of all rows, which the levels' means hold.
  const arma::mat products = rows.t() * rows;
  MixedProblem problem;
  CompactMatrix& means = problem.level_means;
  arma::mat with_levels = products;
  if (shrinks_levels()) {
    means = factor->levels->means().changed(spec.size() + 1,
                                            [&](const arma::mat& some, arma::uword) -> arma::mat {
                                              return with_fixed_taken_off(some.t()).t();
                                            });
    problem.level_weights = factor->levels->weights();
    means.add_outer_products(problem.level_weights, with_levels);
  }
  std::size_t flat = drop_dependent(arma::symmatu(with_levels));
  with_levels.reset();
  if (factor->levels && !shrinks_levels()) flat += factor->level_rank() - 1;
  if (factor->totals.rows <= flat) {
    throw Error(fmt::format("the scales of the priors need more rows than there are terms without "
                            "one, and there are only {}",
                            counted(factor->totals.rows, "row")),
                "use fewer parts, or shrink() them; a smooth's straight line has no prior");
  }
  const arma::uvec columns = arma::join_cols(kept_, arma::uvec{spec.size()});
  problem.products = products(columns, columns);
  if (columns.n_elem < means.height()) means = means.rows(columns);
  problem.scales = scales();
  problem.freedom = freedom_ = static_cast<double>(factor->totals.rows - flat);
  if (const auto sd = spec.known_noise_sd()) problem.noise = *sd / units_.back();
  log_units_.zeros(problem.scales.size() + (shrinks_levels() ? 1 : 0));
  for (std::size_t k = 0; k < problem.scales.size(); ++k)
    log_units_[k] = 2 * std::log(units_[kept_[problem.scales[k].first]]);
  if (rule.start.n_elem == log_units_.n_elem) problem.start = rule.start - log_units_;
  solution_ = solve_mixed(problem, rule.tolerance);
  if (is_constrained()) find_binding_constraints();
}

bool Priors::shrinks_levels() const {
  return spec_.basis.demeaned() && spec_.basis.demeaned()->spec.is_shrunk();
}

bool Priors::is_constrained() const {
  return std::ranges::any_of(spec_.priors,
                             [](const PartPrior& prior) { return !prior.constraints.is_empty(); });
}

// A part with a prior has one unit, so that only its scales change. The unit is of what the columns
// were computed from, which makes a column of rounding errors tiny.
void Priors::choose_units() {
  const Factor& factor = coordinates_.factor();
  units_ = factor.mean_magnitude;
  for (const PartPrior& prior : spec_.priors) {
    const arma::vec own = units_(prior.terms());
    units_(prior.terms()).fill(prior.axes.is_empty() ? own.max() : length(own));
  }
  units_.back() = std::hypot(factor.r.first_row().back(), factor.spread(factor.target()));
  units_.replace(0, 1);
}

arma::mat Priors::along_axes(arma::mat columns) const {
  columns.each_row() /= units_.t();
  for (const PartPrior& prior : spec_.priors) {
    if (!prior.axes.is_empty())
      columns.cols(prior.terms()) = columns.cols(prior.terms()) * prior.axes;
  }
  return columns;
}

arma::mat Priors::on_terms(const arma::mat& weights, const arma::uvec& axes) const {
  arma::mat all(spec_.size(), weights.n_cols, arma::fill::zeros);
  all.rows(axes) = weights;
  for (const PartPrior& prior : spec_.priors) {
    if (!prior.axes.is_empty()) all.rows(prior.terms()) = prior.axes * all.rows(prior.terms());
  }
  return all.each_col() / units_.head(spec_.size());
}

// Cholesky's method on the flat axes, skipping those that add nothing. Plain terms go first, so in
// x + smooth(x) it is the smooth that loses its straight line, unless x is penalized or bounded.
std::size_t Priors::drop_dependent(const arma::mat& products) {
  constexpr double kLeastPivot = 1e-10, kErrorOfProducts = 1e-14;
  std::vector<std::size_t> flat = spec_.all_terms();
  std::erase_if(flat, [&](std::size_t j) { return !is_flat_[j] || spec_.is_fixed(j); });
  std::ranges::stable_sort(flat, {}, [&](std::size_t j) {
    return spec_.has_prior[j] ? 1 : (spec_.is_restrained(j) ? 2 : 0);
  });
  arma::mat factor(flat.size(), flat.size(), arma::fill::zeros);
  std::vector<arma::uword> kept;
  for (const std::size_t j : flat) {
    const arma::vec known =
        solve_upper_transposed(factor, products(arma::uvec(kept), arma::uvec{j}));
    const double pivot = products(j, j) - arma::dot(known, known);
    if (pivot <= kLeastPivot) {
      note_dependence(arma::join_cols(arma::uvec(kept), arma::uvec{j}),
                      arma::join_cols(arma::vec(-solve_upper(factor, known)), arma::vec{1}));
      continue;
    }
    rounding_error_ = std::max(rounding_error_, kErrorOfProducts / pivot);
    factor.col(kept.size()).head(kept.size() + 1) =
        arma::join_cols(known, arma::vec{std::sqrt(pivot)});
    kept.push_back(j);
  }
  const std::size_t count = kept.size();
  for (std::size_t j = 0; j < spec_.size(); ++j) {
    if (!is_flat_[j]) kept.push_back(j);
  }
  kept_ = arma::sort(arma::uvec(kept));
  return count;
}

// The columns have lengths near 1, and what is left of a dropped one is below 1e-5.
void Priors::note_dependence(const arma::uvec& axes, arma::vec weights) {
  constexpr double kNegligible = 1e-4;
  weights.clean(1e-8);  // Rounding errors, which would grow without bound far from the data.
  const arma::uvec used = axes(arma::find(axes > 0 && arma::abs(weights) > kNegligible));
  const auto holds_all = [&](const PartPrior& prior) {
    return arma::all(used >= prior.first && used < prior.first + prior.precisions.n_rows);
  };
  if (used.is_empty() || std::ranges::any_of(spec_.priors, holds_all)) return;
  // As for least squares: scaled irregularly, so that breaking several does not cancel.
  const double scale = 2 + std::sin(axes.back());
  const arma::vec relation = scale * coordinates_.working(on_terms(weights, axes));
  const double tolerance = scale * kNegligible * arma::norm(weights, 1) / working_->root_weight();
  if (dependences_.size() <= kMostNamedDependences)
    return dependences_.push_back({axes.back(), converted<double>(relation), tolerance});
  Dependence& rest = dependences_.back();
  rest.weights = converted<double>(arma::vec(arma::vec(rest.weights) + relation));
  rest.tolerance += tolerance;
}

std::vector<MixedProblem::Scale> Priors::scales() const {
  std::vector<MixedProblem::Scale> all;
  for (const PartPrior& prior : spec_.priors) {
    const arma::uvec places =
        arma::find(kept_ >= prior.first && kept_ < prior.first + prior.precisions.n_rows);
    const arma::mat precisions = prior.precisions.rows(arma::uvec(kept_(places) - prior.first));
    for (arma::uword k = 0; k < precisions.n_cols && !places.is_empty(); ++k) {
      if (!precisions.col(k).is_zero()) all.push_back({places[0], precisions.col(k)});
    }
  }
  return all;
}

// The nearest weights u + root·t that keep to C·u ≥ 0. With B = (C·root)ᵀ, the step is t = B·μ for
// the μ ≥ 0 that minimizes ‖B·μ + root⁻¹·u‖.
void Priors::find_binding_constraints() {
  arma::mat constraints(0, spec_.size());
  for (const PartPrior& prior : spec_.priors) {
    if (prior.constraints.is_empty()) continue;
    arma::mat own(prior.constraints.n_rows, spec_.size(), arma::fill::zeros);
    own.cols(prior.terms()) = prior.constraints * units_[prior.first];
    constraints = arma::join_cols(constraints, own);
  }
  const arma::mat normals = (constraints * on_terms(solution_.root, kept_)).t();
  arma::mat q, r;
  arma::qr_econ(q, r, normals);
  Problem dual;
  dual.a = r;
  dual.b = -q.t() * solve_upper(solution_.root, solution_.weights);
  dual.nonnegative = true;
  const PenaltyPtr none = make_penalty("ols");
  const Path multipliers = none->solver(dual)->solve({0}, false);
  const arma::uvec binding = arma::find(multipliers.weights > 0);
  if (binding.is_empty()) return;
  binding_ = constraints.rows(binding);
  const arma::mat lost = solution_.root * arma::orth(arma::normalise(normals.cols(binding)));
  solution_.df -= arma::sum(lost % (solution_.products * lost), 1);
}

// A dropped axis changes the fitted values by under 1e-5, so a row of size 1 holds it at 0.
arma::mat Priors::prior_rows() const {
  arma::vec precisions(spec_.size(), arma::fill::ones);
  precisions(kept_) = solution_.precisions;
  arma::mat rows(spec_.size() + 1, spec_.size() + 1, arma::fill::zeros);
  for (const PartPrior& prior : spec_.priors) {
    arma::mat q, own = arma::diagmat(arma::sqrt(precisions(prior.terms())) * units_[prior.first]);
    if (!prior.axes.is_empty()) arma::qr_econ(q, own, arma::mat(own * arma::inv(prior.axes)));
    rows(prior.terms(), prior.terms()) = own;
  }
  // Without an intercept, the priors are on the named terms.
  for (arma::uword i = 0; coordinates_.columns().from_working && i < rows.n_rows; ++i) {
    const std::vector<Wide> named(rows.begin_row(i), rows.end_row(i));
    const std::vector<Wide> working =
        spec_.to_working->terms(std::vector(named.begin(), named.end() - 1));
    rows.row(i).head(spec_.size()) = arma::rowvec(converted<double>(working));
  }
  return rows;
}

// With its effect integrated out, a shrunk level's mean counts as a row of weight n·λ/(n + λ).
Factor Priors::added_to_factor() const {
  Factor factor = *working_;
  // A constraint's row must be heavy, and then holds it to 1e-10.
  constexpr double kSizeOfConstraint = 1e5;
  arma::mat r = factor.r.copy(),
            rows = arma::resize(kSizeOfConstraint * binding_, binding_.n_rows, r.n_cols);
  const arma::mat of_priors = prior_rows();
  const auto with_prior = std::ranges::count(spec_.has_prior, true);
  factor.prior_rows = rows.n_rows + with_prior - std::ranges::count_if(kept_, [&](arma::uword j) {
                        return spec_.has_prior[j] && is_flat_[j];
                      });
  if (shrinks_levels()) {
    const arma::vec n = factor.levels->weights(), kept = n / (1 + n / solution_.level_lambda);
    r.row(0).zeros();
    rows = arma::join_cols(rows_for(factor.levels->means(), kept), rows);
    // Each term keeps its spread.
    factor.between = rest_between(*factor.levels, kept);
    factor.magnitude = arma::max(factor.magnitude, factor.mean_magnitude);
  }
  if (!std::exchange(factor.is_triangular, true)) {
    rows = arma::join_cols(r, rows);
    r.zeros(r.n_cols, r.n_cols);
  }
  const bool are_triangular = rows.is_square() && rows.is_trimatu();
  add_to_triangle(r, std::move(rows), are_triangular);
  add_to_triangle(r, of_priors, of_priors.is_trimatu());
  if (r[0] < 0) r.row(0) *= -1;
  factor.r = LazyMatrix(std::move(r));
  factor.clear_noise();
  return factor;
}

// The parts with priors keep the df that they have without a penalty on the others.
void Priors::discount(Estimate& estimate, Outputs outputs) const {
  estimate.rounding_error = std::max(estimate.rounding_error, rounding_error_);
  make_constraints_exact(spec_, estimate.working);
  if (outputs == Outputs::predictor) return;
  make_constraints_exact(spec_, estimate.printed);

  arma::vec with_target = arma::join_cols(arma::vec(estimate.working), arma::vec{-1});
  with_target[0] += arma::dot(working_->shift - *estimate.anchor, with_target);
  arma::vec residuals = working_->r.times(with_target);
  if (shrinks_levels()) {
    const arma::vec n = working_->levels->weights();
    residuals[0] = length(arma::vec(working_->levels->means().transposed_times(with_target) %
                                    arma::sqrt(n) / (1 + n / solution_.level_lambda)));
  }
  estimate.penalty += estimate.rss;
  estimate.penalty -= estimate.rss = std::pow(Wide{length(residuals)}, 2);
  const arma::vec df = df_by_term();
  for (const PartPrior& prior : spec_.priors) estimate.df -= arma::accu(1 - df(prior.terms()));
}

double Priors::noise_sd() const {
  return spec_.known_noise_sd().value_or(units_.back() * std::sqrt(solution_.squares / freedom_));
}

double Priors::prior_variance(std::size_t term) const {
  return 1 / (solution_.precisions[std::ranges::lower_bound(kept_, term) - kept_.begin()] *
              units_[term] * units_[term]);
}

arma::vec Priors::df_by_term() const {
  arma::vec all(spec_.size(), arma::fill::zeros);
  all(kept_) = solution_.df;
  return all;
}

std::vector<std::size_t> Priors::dropped() const {
  std::vector<std::size_t> terms = spec_.all_terms();
  std::erase_if(terms, [&](std::size_t j) {
    return spec_.has_prior[j] || std::ranges::binary_search(kept_, j);
  });
  return terms;
}

}  // namespace basisfit
