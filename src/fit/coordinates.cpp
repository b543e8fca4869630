#include "fit/coordinates.h"

#include <algorithm>
#include <utility>

#include "summary/rebase.h"

namespace basisfit {
namespace {

template <class Convert>
arma::mat by_column(arma::mat u, const Convert& convert) {
  for (arma::uword k = 0; k < u.n_cols; ++k) {
    std::ranges::copy(convert(std::vector<Wide>(u.begin_col(k), u.end_col(k))), u.begin_col(k));
  }
  return u;
}

}  // namespace

Coordinates::Coordinates(const Design& design, std::shared_ptr<const Factor> working, View view)
    : design_(design), view_(view), factor_(std::move(working)) {
  arma::vec anchor = factor_->shift;
  if (view == View::uncentred) anchor.zeros();
  origin_.assign(anchor.begin(), anchor.end() - 1);
  anchor_ = std::make_shared<arma::vec>(std::move(anchor));

  if (is_mapped()) factor_ = std::make_shared<Factor>(mapped(*factor_, *design.to_named));
  if (view == View::uncentred) {
    factor_ = std::make_shared<Factor>(unshifted(*factor_));
  } else if (is_mapped()) {
    origin_[0] = 1;
    origin_ = design.to_named->terms(origin_);
    origin_[0] = 0;
  }
}

std::vector<double> Coordinates::coarseness() const {
  return (view_ == View::working ? design_.basis : design_.named_basis).coarseness();
}

arma::vec Coordinates::zero_row() const {
  arma::vec row = -arma::vec(converted<double>(origin_));
  row(0) = 1;
  return row;
}

// Between shifted columns the map's constant parts cancel.
template <class Number>
std::vector<Number> Coordinates::to_working(std::vector<Number> u) const {
  if (!is_mapped()) return u;
  std::vector<Number> weights = design_.to_named->weights(u);
  if (view_ == View::named) weights[0] = u[0];
  return weights;
}

std::vector<Quad> Coordinates::gradient(std::vector<Quad> working) const {
  if (!is_mapped()) return working;
  const Quad constant = working[0];
  if (view_ == View::named) working[0] = 0;
  std::vector<Quad> result = design_.to_named->terms(working);
  result[0] = constant;
  return result;
}

template <class Number>
std::vector<Number> Coordinates::to_printed(std::vector<Number> u,
                                            const std::vector<Number>& origin,
                                            double target_shift) const {
  u[0] += target_shift;
  for (std::size_t j = 1; j < u.size(); ++j) u[0] -= u[j] * origin[j];
  if (view_ == View::working && design_.to_working) return design_.to_working->weights(u);
  return u;
}

arma::mat Coordinates::to_printed(arma::mat u, double target_shift) const {
  const std::vector<Wide> origin = converted<Wide>(origin_);
  return by_column(std::move(u), [&](std::vector<Wide> column) {
    return to_printed(std::move(column), origin, target_shift);
  });
}

std::vector<Quad> Coordinates::working(std::vector<Quad> u) const {
  return to_working(std::move(u));
}

std::vector<Quad> Coordinates::printed(std::vector<Quad> u) const {
  return to_printed(std::move(u), origin_, anchor_->back());
}

arma::mat Coordinates::working(arma::mat u) const {
  if (!is_mapped()) return u;
  return by_column(std::move(u),
                   [&](std::vector<Wide> column) { return to_working(std::move(column)); });
}

arma::mat Coordinates::printed(arma::mat u) const {
  return to_printed(std::move(u), anchor_->back());
}

arma::mat Coordinates::printed_change(arma::mat u) const { return to_printed(std::move(u), 0); }

}  // namespace basisfit
