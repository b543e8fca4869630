#include "model/predict/scores.h"

#include <array>
#include <cmath>

namespace basisfit {

void ScoreSums::add(const Batch& batch, std::size_t row, std::size_t target,
                    const Prediction& predicted) {
  const double observed = batch.target(row, target), response = batch.response(row, target);
  if (!std::isfinite(response) || std::isnan(predicted.value)) return;
  if (batch.field_map->weight && !(batch.weight(row) > 0)) return;  // As in a test set.
  const Wide error = response - (batch.log_target ? std::log(predicted.value) : predicted.value);
  ScoreSums one;
  one.rows_ = 1;
  one.with_interval_ = std::isnan(predicted.upper) ? 0 : 1;
  one.covered_ = predicted.lower <= observed && observed <= predicted.upper ? 1 : 0;
  one.weight_ = std::isnan(batch.weight(row)) ? 1 : batch.weight(row);
  one.squares_ = one.weight_ * error * error;
  one.sizes_ = one.weight_ * std::abs(error);
  one.errors_ = one.weight_ * error;
  one.shares_ =
      observed == 0 ? NAN : one.weight_ * std::abs((predicted.value - observed) / observed);
  one.mean_ = response;
  one.loss_ = batch.schema->loss;
  if (one.loss_->reweighs()) one.losses_ = one.weight_ * predicted.loss;
  *this += one;
  if (loss_->link() == Link::logit)
    ranking_.add(
        std::isnan(predicted.fitted) ? link_of(Link::logit, predicted.value) : predicted.fitted,
        response, static_cast<double>(one.weight_));
}

void ScoreSums::operator+=(const ScoreSums& more) {
  if (more.rows_ == 0) return;
  const Wide distance = more.mean_ - mean_;
  const Wide share = more.weight_ / (weight_ + more.weight_);
  variation_ += more.variation_ + distance * distance * weight_ * share;
  mean_ += distance * share;
  rows_ += more.rows_;
  with_interval_ += more.with_interval_;
  covered_ += more.covered_;
  weight_ += more.weight_;
  squares_ += more.squares_;
  sizes_ += more.sizes_;
  errors_ += more.errors_;
  shares_ += more.shares_;
  loss_ = more.loss_;
  losses_ += more.losses_;
  ranking_ += more.ranking_;
}

Scores ScoreSums::scores() const {
  return {rows_,
          squares_ / weight_,
          sizes_ / weight_,
          variation_ > 0 ? 1 - squares_ / variation_ : NAN,
          static_cast<Wide>(covered_) / with_interval_,
          loss_->reweighs() ? std::optional(losses_ / weight_) : std::nullopt,
          loss_->link() == Link::logit ? std::optional<Wide>(ranking_.auc()) : std::nullopt,
          -errors_ / weight_,
          shares_ / weight_};
}

}  // namespace basisfit
