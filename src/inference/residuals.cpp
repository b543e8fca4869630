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

void give_working_rows(Batch& batch, const Basis& basis,
                       const std::function<WorkingRows(const DesignBlock&)>& of) {
  std::vector<double> factors(batch.rows(), 1), targets(batch.rows());
  for (std::size_t row = 0; row < batch.rows(); ++row)
    targets[row] = batch.response(row) - batch.offset(row);
  for_each_training_block(batch, basis, [&](const DesignBlock& block) {
    const WorkingRows working = of(block);
    for (arma::uword i = 0; i < working.weights.n_elem; ++i) {
      factors[block.inputs.rows[i]] = working.weights[i];
      targets[block.inputs.rows[i]] = working.targets[i];
    }
  });
  batch.factors = std::move(factors);
  batch.working_targets = std::move(targets);
}

Dataset with_working_rows(const Dataset& rows, const Model& model) {
  const auto of = [&model,
                   anchored = Anchoring(model.basis, model.anchor)](const DesignBlock& block) {
    const arma::vec fitted = anchored(block.terms).times(model.working_weights.data());
    WorkingRows working(fitted.n_elem);
    for (arma::uword i = 0; i < fitted.n_elem; ++i)
      working.set(block, i,
                  model.schema.loss->working_row(
                      {block.response(i), fitted[i] + model.anchor.back() + block.offset(i)}));
    return working;
  };
  return rows.reweighted([&model, of](Batch& batch) { give_working_rows(batch, model.basis, of); });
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
  return rows.reweighted(
      [of, none = Basis()](Batch& batch) { give_working_rows(batch, none, of); });
}

}  // namespace basisfit
