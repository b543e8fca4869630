#include "estimate/coordinates.h"

#include <algorithm>
#include <utility>

#include "linalg/wide_columns.h"
#include "summary/rebase.h"

namespace basisfit {

Coordinates::Coordinates(Columns columns, std::shared_ptr<const Factor> working)
    : columns_(std::move(columns)), factor_(std::move(working)) {
  arma::vec anchor = factor_->shift;
  if (!columns_.centred) anchor.zeros();
  origin_.assign(anchor.begin(), anchor.end() - 1);
  anchor_ = std::make_shared<arma::vec>(std::move(anchor));
  const TermMap* map = columns_.from_working.get();
  if (map != nullptr) factor_ = std::make_shared<Factor>(mapped(*factor_, *map));
  if (!columns_.centred) {
    factor_ = std::make_shared<Factor>(unshifted(*factor_));
  } else if (map != nullptr) {
    origin_[0] = 1;
    origin_ = map->terms(origin_);
    origin_[0] = 0;
  }
}

Coordinates Coordinates::with_noise(double size, std::uint64_t seed, bool spreads_means) const {
  Factor factor = *factor_;
  if (spreads_means) factor.magnitude = arma::max(factor.magnitude, factor.mean_magnitude);
  Coordinates copy = *this;
  copy.factor_ = std::make_shared<Factor>(perturbed(std::move(factor), size, seed));
  return copy;
}

// With the terms x and poly(x), the second x depends on the first and is dropped. But the working
// term (x − c)² that follows is made with that second x, which so gets a printed weight after all.
Eliminated eliminate(const Specification& spec, const Columns& columns,
                     const std::shared_ptr<const Factor>& working,
                     const std::vector<std::size_t>& terms) {
  Eliminated result({columns, working}, terms);
  if (!columns.from_named) return result;
  std::vector<bool> dropped(spec.size());
  for (const Dependent& dependent : result.elimination.dependent())
    dropped[dependent.column] = true;
  const auto revives = [&](const TermMap::Entry& entry) {
    return dropped[entry.from] && !dropped[entry.to];
  };
  if (std::ranges::none_of(columns.from_named->entries, revives)) return result;
  return {{spec.columns(std::vector(spec.size(), false), columns.centred), working}, terms};
}

std::vector<Wide> named_sizes(const Specification& spec, const Factor& working) {
  std::vector<Wide> sizes(spec.size());
  for (std::size_t j = 0; j < sizes.size(); ++j) sizes[j] = working.size(j);
  if (!spec.to_named) return sizes;
  std::vector<Wide> named(sizes.size());
  for (const TermMap::Entry& entry : spec.to_named->entries) {
    named[entry.to] += std::abs(entry.value) * sizes[entry.from];
  }
  return named;
}

arma::vec Coordinates::zero_row() const {
  arma::vec row = -arma::vec(converted<double>(origin_));
  row(0) = 1;
  return row;
}

// Between shifted columns the map's constant parts cancel.
template <class Number>
std::vector<Number> Coordinates::to_working(std::vector<Number> u) const {
  if (!columns_.from_working) return u;
  std::vector<Number> weights = columns_.from_working->weights(u);
  if (columns_.centred) weights[0] = u[0];
  return weights;
}

std::vector<Quad> Coordinates::gradient(std::vector<Quad> working) const {
  if (!columns_.from_working) return working;
  const Quad constant = working[0];
  if (columns_.centred) working[0] = 0;
  std::vector<Quad> result = columns_.from_working->terms(working);
  result[0] = constant;
  return result;
}

template <class Number>
std::vector<Number> Coordinates::to_printed(std::vector<Number> u,
                                            const std::vector<Number>& origin,
                                            double target_shift) const {
  u[0] += target_shift;
  for (std::size_t j = 1; j < u.size(); ++j) u[0] -= u[j] * origin[j];
  if (!columns_.from_named) return u;
  return columns_.from_named->weights(u);
}

arma::mat Coordinates::to_printed(arma::mat u, double target_shift) const {
  const std::vector<Wide> origin = converted<Wide>(origin_);
  convert_columns(u, [&](std::vector<Wide> column) {
    return to_printed(std::move(column), origin, target_shift);
  });
  return u;
}

std::vector<Quad> Coordinates::working(std::vector<Quad> u) const {
  return to_working(std::move(u));
}

std::vector<Quad> Coordinates::printed(std::vector<Quad> u) const {
  return to_printed(std::move(u), origin_, anchor_->back());
}

arma::mat Coordinates::working(arma::mat u) const {
  if (!columns_.from_working) return u;
  convert_columns(u, [&](std::vector<Wide> column) { return to_working(std::move(column)); });
  return u;
}

arma::mat Coordinates::printed(arma::mat u) const {
  return to_printed(std::move(u), anchor_->back());
}

arma::mat Coordinates::printed_change(arma::mat u) const { return to_printed(std::move(u), 0); }

}  // namespace basisfit
