#include "inference/influence.h"

#include <cmath>
#include <utility>

#include "inference/residuals.h"

namespace basisfit {

Influence::Influence(Model model, const Statistics& statistics)
    : model_(std::move(model)),
      predictor_(model_, Interval{Interval::Of::confidence}),
      sigma_(static_cast<double>(statistics.sigma)),
      df_(statistics.df),
      freedom_(static_cast<double>(statistics.rows) - statistics.df) {
  if (model_.schema.loss->family == nullptr) return;
  sigma_ = static_cast<double>(std::sqrt(statistics.dispersion.value()));
  estimates_sigma_ = sigma_ != 1;
}

arma::mat Influence::of(const DesignBlock& block) const {
  const WeightedResiduals rows(model_, block);
  const arma::vec leverages = arma::square(rows.roots) % predictor_.relative_variances(rows.z);
  arma::mat columns(leverages.n_elem, 3, arma::fill::value(NAN));
  for (arma::uword i = 0; i < columns.n_rows; ++i) {
    if (block.row_key(i).role != Role::training) continue;
    const double slack = 1 - leverages[i];
    columns(i, 0) = slack < kLeverageOfOne ? 1 : leverages[i];
    if (slack < kLeverageOfOne) continue;
    const double t = rows.residuals[i] / (sigma_ * std::sqrt(slack));
    if (!estimates_sigma_) columns(i, 1) = t;
    if (estimates_sigma_ && freedom_ > 1)
      columns(i, 1) = t * std::sqrt((freedom_ - 1) / std::max(freedom_ - t * t, 0.0));
    columns(i, 2) = t * t * leverages[i] / (slack * df_);
  }
  return columns;
}

}  // namespace basisfit
