#include "model/questions/quantity.h"

#include <algorithm>
#include "model/distributions.h"
#include "support/messages.h"

namespace basisfit {

Quantity operator-(const Quantity& a, const Quantity& b) {
  if (a.gradient.is_empty() || b.gradient.is_empty()) return {a.value - b.value};
  return {a.value - b.value, a.gradient - b.gradient};
}

Answer tested(double estimate, double std_error, std::optional<double> freedom, double reach) {
  const double t = std_error > 0 ? estimate / std_error : NAN;
  return {estimate,
          std_error,
          t,
          two_sided_p(t, freedom),
          estimate - reach * std_error,
          estimate + reach * std_error};
}

DeltaMethod::DeltaMethod(const Model& model, double level) : model_(model), level_(level) {
  if (!model.uncertainty) return;
  if (model.uncertainty->is_of_weights_only) first_ = 1 + model.basis.absorbed_terms();
  root_ = working_covariance(model, first_);
  if (!model.uncertainty->information.empty()) cluster_freedom_.emplace(model);
}

bool DeltaMethod::has_valid_error(const arma::vec& gradient) const {
  if (!model_.uncertainty || gradient.is_empty() || !gradient.is_finite()) return false;
  if (arma::any(gradient.head(first_))) {
    note(
        "what depends on the absorbed levels has no standard error, as this model has none for "
        "those");
    return false;
  }
  if (model_.weak) {
    warn(
        "the instruments are weak, so a standard error would be too small; only the table of "
        "weights has valid intervals");
    return false;
  }
  return true;
}

std::optional<double> DeltaMethod::freedom_of(const Quantity& quantity) const {
  const Uncertainty& uncertainty = model_.uncertainty.value();
  if (quantity.sole_weight) return uncertainty.freedom_of(*quantity.sole_weight);
  if (!cluster_freedom_) return freedom_of_tests(model_);
  return cluster_freedom_->of(MixedMatrix(quantity.gradient.t()))[0];
}

Answer DeltaMethod::operator()(const Quantity& quantity) const {
  const double value = quantity.value;
  if (!std::isfinite(value)) return {};
  if (!has_valid_error(quantity.gradient)) return {value};
  const double error = root_.along(quantity.gradient.tail(root_.factor.n_rows)).std_errors()[0];
  const std::optional<double> freedom = freedom_of(quantity);
  if (std::isnan(error) || (freedom && *freedom <= kLeastFreedom)) {
    note(
        "what depends on a weight that a single row or cluster determines has no robust standard "
        "error");
    return {value};
  }
  return tested(value, error, freedom, critical_value(level_, freedom));
}

WaldTest DeltaMethod::jointly(std::span<const Quantity> quantities) const {
  arma::vec values(quantities.size());
  arma::mat gradients(root_.factor.n_rows, quantities.size());
  std::optional<double> least;
  for (std::size_t k = 0; k < quantities.size(); ++k) {
    if (std::isnan((*this)(quantities[k]).std_error)) return {};
    values[k] = quantities[k].value;
    gradients.col(k) = quantities[k].gradient.tail(gradients.n_rows);
    if (const auto freedom = freedom_of(quantities[k]))
      least = std::min(*freedom, least.value_or(*freedom));
  }
  return wald_test(values, root_.along(gradients), least);
}

std::vector<double> holm_adjusted(std::vector<double> p_values) {
  std::vector<double*> known;
  for (double& p : p_values) {
    if (!std::isnan(p)) known.push_back(&p);
  }
  std::ranges::sort(known, {}, [](const double* p) { return *p; });
  double largest = 0;
  for (std::size_t k = 0; k < known.size(); ++k)
    *known[k] = largest =
        std::clamp(static_cast<double>(known.size() - k) * *known[k], largest, 1.0);
  return p_values;
}

}  // namespace basisfit
