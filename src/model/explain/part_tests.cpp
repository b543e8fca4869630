#include "model/explain/part_tests.h"

#include <algorithm>

#include "basis/margins.h"
#include "model/distributions.h"

namespace basisfit {
namespace {

/// Tests of whole parts come out the same in the working terms, which keep more digits. But those
/// need an intercept to be the same model.
struct TestedWeights {
  explicit TestedWeights(const Model& model)
      : first(1 + model.basis.absorbed_terms()),
        root(model.intercept == Intercept::none ? printed_covariance(model, first)
                                                : working_covariance(model, first)),
        weights(model.intercept == Intercept::none ? model.weights : model.working_weights),
        uncertainty(model.uncertainty.value()),
        freedom(freedom_of_tests(model)) {}

  /// Leaves out the terms that the fit dropped.
  void add_fitted(std::vector<arma::uword>& terms, const PartTerms& part) const {
    for (arma::uword j = part.first; j < part.first + part.count; ++j) {
      if (weights[j] != 0 || !root.factor.row(j - first).is_zero()) terms.push_back(j);
    }
  }

  [[nodiscard]] std::optional<double> freedom_of(const arma::uvec& terms) const {
    return uncertainty.freedoms.empty() || terms.is_empty()
               ? freedom
               : arma::vec(uncertainty.freedoms)(terms).min();
  }

  [[nodiscard]] WaldTest test(const arma::uvec& terms) const {
    return wald_test(weights(terms), root.of(terms - first), freedom_of(terms));
  }

  arma::uword first;  ///< No test is of the weights before it.
  CovarianceRoot root;
  arma::vec weights;
  const Uncertainty& uncertainty;
  std::optional<double> freedom;
};

/// Under --prior every weight is shrunk, and its distance from 0 is no test.
bool has_tests(const Model& model) {
  return model.uncertainty && !model.weak && model.record &&
         (model.record->errors == FitRecord::Errors::sampling ||
          (model.record->errors == FitRecord::Errors::posterior && model.record->solver == "reml"));
}

bool is_testable(const Model& model, const std::vector<PartTerms>& parts, std::size_t k) {
  const PartSpec& spec = model.basis.specs()[parts[k].spec];

  return (k >= model.parts.size() || model.parts[k].is_testable) && !spec.is_absorbed() &&
         !spec.has_prior();
}

}  // namespace

bool contains_part(const PartSpec& whole, const PartSpec& part) {
  const auto is_in_whole = [&](const PartSpec& factor) {
    return std::ranges::any_of(whole.factors,
                               [&](const PartSpec& own) { return is_same_factor(own, factor); });
  };
  return whole.factors.size() > part.leaves().size() &&
         std::ranges::all_of(part.leaves(), is_in_whole);
}

// The statistic of a part with those that contain it, less that of those alone.
std::vector<WaldTest> test_parts(const Model& model) {
  const std::vector<PartTerms> parts = model.basis.boundaries();
  std::vector<WaldTest> tests(parts.size());
  if (!has_tests(model)) return tests;
  const TestedWeights tested(model);
  std::vector<PartTerms> products = parts;
  std::erase_if(products, [&](const PartTerms& part) {
    const PartSpec& spec = model.basis.specs()[part.spec];
    return spec.factors.empty() || spec.has_prior();
  });
  for (std::size_t k = 0; k < parts.size(); ++k) {
    if (!is_testable(model, parts, k)) continue;
    const PartSpec spec = model.basis.spec_of(parts[k], model.schema);
    std::vector<arma::uword> terms;
    for (const PartTerms& product : products) {
      if (contains_part(model.basis.specs()[product.spec], spec)) tested.add_fitted(terms, product);
    }
    const auto containing = static_cast<double>(terms.size());
    const double of_containing = terms.empty() ? 0 : containing * tested.test(terms).f;
    tested.add_fitted(terms, parts[k]);
    const double own = static_cast<double>(terms.size()) - containing;
    if (own == 0) continue;
    const double f =
        std::max(((own + containing) * tested.test(terms).f - of_containing) / own, 0.0);
    tests[k] = {f, f_tail(f, own, tested.freedom_of(terms))};
  }
  return tests;
}

std::vector<WaldTest> test_inputs(const Model& model, std::span<const InputParts> inputs) {
  std::vector<WaldTest> tests(inputs.size());
  if (!has_tests(model)) return tests;
  const std::vector<PartTerms> parts = model.basis.boundaries();
  const TestedWeights tested(model);
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    if (!std::ranges::all_of(inputs[k].parts,
                             [&](std::size_t part) { return is_testable(model, parts, part); }))
      continue;
    std::vector<arma::uword> terms;
    for (const std::size_t part : inputs[k].parts) tested.add_fitted(terms, parts[part]);
    std::erase_if(terms, [&](arma::uword term) {
      return std::ranges::binary_search(inputs[k].foreign_terms, term);
    });
    tests[k] = tested.test(terms);
  }
  return tests;
}

WaldTest test_all_terms(const Model& model) {
  const TestedWeights tested(model);
  std::vector<arma::uword> terms;
  const std::size_t absorbed = model.basis.absorbed_terms();
  tested.add_fitted(terms, {1 + absorbed, model.basis.size() - absorbed});
  return tested.test(terms);
}

}  // namespace basisfit
