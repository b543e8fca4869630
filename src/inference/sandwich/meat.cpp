#include "inference/sandwich/meat.h"

namespace basisfit {

ScoredRows Sandwich::rows_of(const DesignBlock& block) const {
  const WeightedResiduals fitted(model, block, anchored);
  const arma::rowvec ones(fitted.roots.n_elem, arma::fill::ones);
  ScoredRows scored{fitted.z.transposed_product(directions), fitted.residuals.t(), fitted.roots.t(),
                    ones, ones};
  if (first_stages != nullptr) {
    scored.unexplained = arma::sum(arma::square(scored.g));
    scored.g -= directions.cols(first_stages->terms) * first_stages->of(block);
    scored.unexplained =
        (scored.unexplained - arma::sum(arma::square(scored.g))) % arma::square(scored.roots);
  }
  if (arma::any(fitted.roots != 1)) scored.g.each_row() %= fitted.roots.t();
  if (loss != nullptr) {
    const WorkingRows working = loss->of(block);
    scored.residuals = arma::trans(
        working.weights % (fitted.residuals + fitted.roots % (working.targets - block.targets)));
    scored.weights = working.weights.t();
    scored.curvatures = working.curvatures.t();
  }
  if (const double sigma = model.uncertainty.value().sigma; sigma > 0) scored.residuals /= sigma;
  return scored;
}

}  // namespace basisfit
