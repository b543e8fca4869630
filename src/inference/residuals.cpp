#include "inference/residuals.h"

namespace basisfit {

WeightedResiduals::WeightedResiduals(const Model& model, const DesignBlock& block,
                                     const Anchoring& anchored)
    : z(anchored(block.terms)),
      fitted(z.times(model.working_weights.data())),
      roots(roots_of(block.weights)),
      residuals(roots % (block.targets.col(0) - model.anchor.back() - fitted)) {
  const Loss& loss = *model.schema.loss;
  for (arma::uword i = 0; loss.family != nullptr && i < roots.n_elem; ++i) {
    const double eta = fitted[i] + model.anchor.back() + block.offset(i);
    const WorkingRow row = loss.working_row({block.response(i), eta});
    roots[i] *= std::sqrt(row.weight);
    residuals[i] = roots[i] * (row.target - eta);
  }
}

Dataset with_working_rows(const Dataset& rows, const Basis& basis,
                          std::function<WorkingRows(const DesignBlock&)> of) {
  return rows.reweighted([basis, of = std::move(of)](DesignBlock& block, const Basis& its_basis) {
    // A pass may have another basis, or this one less a category that is demeaned.
    const bool is_other = &its_basis.specs() != &basis.specs();
    MixedMatrix own =
        is_other ? std::exchange(block.terms, basis.evaluate(block.inputs)) : MixedMatrix();
    const WorkingRows working = of(block);
    if (is_other) block.terms = std::move(own);
    block.weights %= working.weights;
    block.targets = working.targets;
  });
}

Dataset with_working_rows(const Dataset& rows, const Model& model) {
  const auto of = [&model,
                   anchored = Anchoring(model.basis, model.anchor)](const DesignBlock& block) {
    const arma::vec fitted = anchored.times(block.terms, model.working_weights.data());
    WorkingRows working(fitted.n_elem);
    for (arma::uword i = 0; i < fitted.n_elem; ++i)
      working.set(block, i,
                  model.schema.loss->working_row(
                      {block.response(i), fitted[i] + model.anchor.back() + block.offset(i)}));
    return working;
  };
  return with_working_rows(rows, model.basis, of);
}

Dataset with_first_working_rows(const Dataset& rows, double mean) {
  const auto of = [&loss = *rows.schema().loss, mean](const DesignBlock& block) {
    WorkingRows working(block.weights.n_elem);
    for (arma::uword i = 0; i < block.weights.n_elem; ++i)
      working.set(block, i,
                  loss.working_row(
                      {block.response(i), link_of(loss.link(), (block.response(i) + mean) / 2)}));
    return working;
  };
  return with_working_rows(rows, Basis(), of);
}

}  // namespace basisfit
