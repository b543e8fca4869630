#include "linalg/moments.h"

#include <algorithm>
#include <numeric>
#include <span>

namespace basisfit {
namespace {

/// Finds the column of a monomial, by multiplying 1 by each of its variables in turn.
class ColumnFinder {
 public:
  explicit ColumnFinder(const std::vector<Monomial>& monomials)
      : times_(monomials.size() + 1, monomials.back().back() + 1) {
    for (std::uint32_t k = 0; k < monomials.size(); ++k) {
      const std::span<const std::size_t> all = monomials[k];
      times_.at((*this)(all.first(all.size() - 1)), all.back()) = k + 1;
    }
  }

  std::uint32_t operator()(std::span<const std::size_t> variables) const {
    std::uint32_t column = 0;
    for (const std::size_t variable : variables) column = times_.at(column, variable);
    return column;
  }

 private:
  arma::Mat<std::uint32_t> times_;
};

/// Covers all pairs of a left and a right column with tiles, and notes the place of each product.
void cover(const std::vector<std::uint32_t>& left, const std::vector<std::uint32_t>& right,
           std::vector<Tile>& tiles, arma::Mat<std::uint32_t>& places) {
  for (std::size_t r = 0; r < right.size(); r += Tile::kRight) {
    for (std::size_t l = 0; l < left.size(); l += Tile::kLeft) {
      auto place = static_cast<std::uint32_t>(tiles.size() * Tile::kProducts);
      Tile& tile = tiles.emplace_back();
      for (std::size_t i = 0; i < Tile::kLeft; ++i) {
        tile.left[i] = left[std::min(l + i, left.size() - 1)];
        for (std::size_t j = 0; j < Tile::kRight; ++j) {
          tile.right[j] = right[std::min(r + j, right.size() - 1)];
          places.at(tile.left[i], tile.right[j]) = place++;
        }
      }
    }
  }
}

}  // namespace

// A moment is summed as its last `degree` variables times those before: x·x·y·z as x × xyz in a
// cubic. So a column that ends with one variable need only meet those of the highest degree that
// start with it or a later one. The constant meets all.
Moments::Moments(const std::vector<Monomial>& monomials) : columns_(monomials.size() + 1) {
  const std::size_t degree = monomials.back().size();
  arma::Mat<std::uint32_t> places(columns_, columns_);
  for (std::size_t variable = 0; variable <= monomials.back().back(); ++variable) {
    std::vector<std::uint32_t> left, right;
    for (std::uint32_t k = 0; k < monomials.size(); ++k) {
      if (monomials[k].back() == variable) left.push_back(k + 1);
      if (monomials[k].size() == degree && monomials[k].front() >= variable) right.push_back(k + 1);
    }
    cover(left, right, tiles_, places);
  }
  std::vector<std::uint32_t> all(columns_);
  std::iota(all.begin(), all.end(), 0);
  cover({0}, all, tiles_, places);

  const ColumnFinder column_of(monomials);
  const Monomial one;
  Monomial product(2 * degree);
  for (arma::uword j = 0; j < columns_; ++j) {
    for (arma::uword i = 0; i <= j; ++i) {
      const auto end = std::ranges::merge(i > 0 ? monomials[i - 1] : one,
                                          j > 0 ? monomials[j - 1] : one, product.begin());
      const std::span variables(product.begin(), end.out);
      const std::size_t cut = variables.size() - std::min(degree, variables.size());
      sources_.push_back(
          places.at(column_of(variables.first(cut)), column_of(variables.subspan(cut))));
    }
  }
}

double Moments::share_of_work() const {
  return static_cast<double>(tiles_.size() * Tile::kProducts) /
         static_cast<double>(sources_.size());
}

void Moments::add_cross_products(const arma::mat& matrix, arma::mat& sums) const {
  arma::vec moments(tiles_.size() * Tile::kProducts, arma::fill::none);
  tile_products(matrix.memptr(), matrix.n_rows, tiles_, moments.memptr());
  const std::uint32_t* source = sources_.data();
  for (arma::uword j = 0; j < columns_; ++j) {
    for (arma::uword i = 0; i <= j; ++i) sums.at(i, j) += moments[*source++];
  }
  const arma::uword others = matrix.n_cols - columns_;
  if (others > 0) sums.tail_cols(others) += arma::mat(matrix.t() * matrix.tail_cols(others));
}

}  // namespace basisfit
