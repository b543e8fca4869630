#include "solver/warm_lasso.h"

#include "linalg/add_scaled.h"
#include "linalg/triangle.h"

namespace basisfit {

bool WarmLasso::add(arma::uword term) {
  constexpr double kLeastPivot = 1e-9;
  const arma::vec known =
      solve_upper_transposed(factor_, hessian_(arma::uvec(active_), arma::uvec{term}));
  const double pivot = hessian_(term, term) - arma::dot(known, known);
  if (!(pivot > kLeastPivot * hessian_(term, term))) return false;
  *std::ranges::copy(known, factor_.colptr(active_.size())).out = std::sqrt(pivot);
  active_.push_back(term);
  return true;
}

// Each later column moves left, takes the rotations so far, and gets one that clears its last row.
void WarmLasso::remove(std::size_t place) {
  active_.erase(active_.begin() + static_cast<std::ptrdiff_t>(place));
  std::vector<std::pair<double, double>> rotations;
  rotations.reserve(active_.size() - place);
  for (std::size_t k = place; k < active_.size(); ++k) {
    double* const column = factor_.colptr(k);
    std::copy_n(factor_.colptr(k + 1), k + 2, column);
    double* pair = column + place;
    for (const auto& [cosine, sine] : rotations) {
      std::tie(pair[0], pair[1]) =
          std::pair(cosine * pair[0] + sine * pair[1], cosine * pair[1] - sine * pair[0]);
      ++pair;
    }
    const double size = std::hypot(pair[0], pair[1]);
    rotations.emplace_back(pair[0] / size, pair[1] / size);
    pair[0] = size;
  }
}

// With the signs fixed the problem is a quadratic one. Each step goes to its minimum, or until a
// weight reaches 0 and leaves. At the minimum, the term that breaks its condition most enters.
std::optional<arma::vec> WarmLasso::minimize(arma::vec w, arma::vec g, const arma::vec& l1) {
  arma::vec signs = arma::sign(w);
  arma::uvec is_lacking = w != 0 || l1 == 0;
  for (std::size_t place = active_.size(); place-- > 0;) {
    if (std::exchange(is_lacking[active_[place]], 0) == 0) remove(place);
  }
  for (const arma::uword term : arma::uvec(arma::find(is_lacking))) {
    if (!add(term)) return {};
  }
  for (arma::uword count = 0; count < 100 + 10 * w.n_elem; ++count) {
    const arma::uvec terms(active_);
    const arma::vec step =
        solve_upper(factor_, solve_upper_transposed(factor_, g(terms) - l1(terms) % signs(terms)));
    double share = 1;
    std::optional<std::size_t> leaving;
    for (std::size_t k = 0; k < terms.n_elem; ++k) {
      if (l1[terms[k]] == 0 || signs[terms[k]] * (w[terms[k]] + share * step[k]) >= 0) continue;
      share = -w[terms[k]] / step[k];
      leaving = k;
    }
    w(terms) += share * step;
    for (std::size_t k = 0; k < terms.n_elem; ++k)
      add_scaled(g.memptr(), -share * step[k], hessian_.colptr(terms[k]), g.n_elem);
    if (leaving) {
      w[terms[*leaving]] = 0;
      remove(*leaving);
      continue;
    }
    arma::vec excess = arma::abs(g) - l1 * (1 + 1e-10);
    excess(terms).zeros();
    const arma::uword worst = excess.index_max();
    if (!(excess[worst] > 0)) return w;
    signs[worst] = g[worst] > 0 ? 1 : -1;
    if (!add(worst)) return {};
  }
  return {};
}

}  // namespace basisfit
