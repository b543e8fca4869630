#include "fit/losses/held_design.h"

#include <tbb/blocked_range.h>
#include <tbb/parallel_reduce.h>
#include <tbb/task_arena.h>
#include "design/scan.h"
#include "linalg/cross_products.h"
#include "linalg/tile_products.h"

namespace basisfit {
namespace {

class Holder : public Accumulator {
 public:
  Holder(const Basis& basis, const Coordinates& coordinates, const arma::vec& units)
      : basis_(basis),
        anchor_(converted<double>(*coordinates.anchor())),
        anchored_(basis, anchor_),
        units_(units) {
    if (coordinates.columns().from_working)
      to_columns_ = coordinates.working(arma::mat(arma::diagmat(units))).t();
  }

  [[nodiscard]] const Basis& basis() const override { return basis_; }
  [[nodiscard]] std::size_t key_of(const RowKey& key) const override {
    return key.role == Role::training ? key.fold : kUnwanted;
  }

  Collect add(const DesignChunk& chunk) override {
    std::deque<std::pair<Key, arma::mat>>
        own;  // A column for each row: z, target, offset and weight.
    chunk.for_each_block([&](const DesignBlock& block) {
      const MixedMatrix z = anchored_(block.terms);
      const arma::mat rows = to_columns_.is_empty() ? arma::mat(z.transposed().each_col() % units_)
                                                    : z.transposed_product(to_columns_);
      const bool has_offsets = !block.offsets.is_empty();
      own.emplace_back(
          block.key,
          arma::join_cols(
              rows, (has_offsets ? block.responses : block.targets).t(),
              (has_offsets ? block.offsets : arma::vec(rows.n_cols, arma::fill::zeros)).t(),
              block.weights.t()));
    });
    return [this, own = std::move(own)] {
      // A piece should stay in the cache.
      constexpr std::size_t kNumbersPerPiece = 1 << 15;
      const std::size_t width = units_.n_elem + 3,
                        rows = kRowsToCombine *
                               std::max<std::size_t>(3, kNumbersPerPiece / kRowsToCombine / width);
      for (const auto& [fold, more] : own) {
        std::vector<double>& open = open_[fold];
        for (arma::uword i = 0; i < more.n_cols; ++i) {
          open.insert(open.end(), more.begin_col(i), more.end_col(i));
          if (open.size() == rows * width) close(fold, open);
        }
      }
    };
  }

  std::deque<HeldDesign::Piece> finish() && {
    for (auto& [fold, open] : open_) {
      if (!open.empty()) close(fold, open);
    }
    return std::move(pieces_);
  }

 private:
  void close(Key fold, std::vector<double>& open) {
    const arma::uword terms = units_.n_elem, width = terms + 3;
    // The rows that fill it up repeat the first.
    while (open.size() / width % kRowsToCombine != 0) {
      for (arma::uword j = 0; j < width; ++j) open.push_back(j + 1 < width ? open[j] : 0);
    }
    const arma::mat rows(open.data(), width, open.size() / width, false, true);
    pieces_.push_back({fold, rows.head_rows(terms).t(), rows.row(terms).t(),
                       rows.row(terms + 1).t(), rows.row(terms + 2).t()});
    open.clear();
  }

  const Basis& basis_;
  std::vector<double> anchor_;
  Anchoring anchored_;
  const arma::vec& units_;
  arma::mat to_columns_;
  std::map<Key, std::vector<double>> open_;
  std::deque<HeldDesign::Piece> pieces_;
};

}  // namespace

HeldDesign::HeldDesign(const LossProblem& problem) : loss_(*problem.request.loss) {
  const Coordinates& coordinates = problem.plain.penalized().coordinates();
  units_ = coordinates.factor().root_weight() /
           coordinates.factor().mean_magnitude.head(problem.spec.size());
  units_.replace(HUGE_VAL, 1);
  Holder holder(problem.spec.basis, coordinates, units_);
  scan_design(problem.view.rows, holder);
  pieces_ = std::move(holder).finish();
}

HeldDesign::SparseWeights::SparseWeights(const arma::mat& weights) {
  const arma::uvec used = arma::find(arma::any(weights, 1));
  columns = arma::conv_to<std::vector<std::uint32_t>>::from(used);
  transposed = weights.rows(used).t();
}

arma::mat HeldDesign::SparseWeights::etas(const Piece& piece) const {
  arma::mat sums(piece.z.n_rows, transposed.n_rows, arma::fill::none);
  combine_columns(piece.z.memptr(), sums.n_rows, columns, transposed.memptr(), sums.n_cols,
                  sums.memptr());
  sums.each_col() += piece.offsets;
  return sums;
}

arma::mat HeldDesign::sum_over_pieces(
    arma::SizeMat size, const std::function<void(arma::mat&, const Piece&)>& add) const {
  constexpr std::size_t kStretches = 16;
  const tbb::blocked_range<std::size_t> all(0, pieces_.size(), 2 + pieces_.size() / kStretches);
  return tbb::this_task_arena::isolate([&] {
    return tbb::parallel_deterministic_reduce(
        all, arma::mat(size, arma::fill::zeros),
        [&](const auto& some, arma::mat sum) {
          for (std::size_t k = some.begin(); k < some.end(); ++k) add(sum, pieces_[k]);
          return sum;
        },
        [](const arma::mat& a, const arma::mat& b) -> arma::mat { return a + b; });
  });
}

arma::mat HeldDesign::gradients(const arma::mat& weights, std::span<const Key> held_out) const {
  const SparseWeights sparse(weights);
  const auto terms = static_cast<std::uint32_t>(weights.n_rows),
             fits = static_cast<std::uint32_t>(weights.n_cols);
  std::vector<Tile> tiles;
  for (std::uint32_t term = 0; term < terms; term += Tile::kRight) {
    for (std::uint32_t fit = 0; fit < fits; fit += Tile::kLeft) {
      Tile& tile = tiles.emplace_back();
      for (std::uint32_t i = 0; i < Tile::kLeft; ++i) tile.left[i] = std::min(fit + i, fits - 1);
      for (std::uint32_t j = 0; j < Tile::kRight; ++j)
        tile.right[j] = std::min(term + j, terms - 1);
    }
  }
  const arma::mat by_tile = sum_over_pieces(
      arma::size(Tile::kProducts, tiles.size()), [&](arma::mat& sum, const Piece& piece) {
        arma::mat scores = sparse.etas(piece), products(arma::size(sum), arma::fill::none);
        for (arma::uword k = 0; k < fits; ++k) {
          if (held_out[k] == piece.fold) {
            scores.col(k).zeros();
          } else {
            turn_into_scores(loss_, {scores.colptr(k), scores.n_rows}, piece.targets.memptr());
          }
        }
        scores.each_col() %= piece.weights;
        tile_products(scores.memptr(), piece.z.memptr(), scores.n_rows, tiles, products.memptr());
        sum += products;
      });
  arma::mat all(terms, fits, arma::fill::none);
  for (std::size_t t = 0; t < tiles.size(); ++t) {
    for (std::size_t k = 0; k < Tile::kProducts; ++k)
      all.at(tiles[t].right[k % Tile::kRight], tiles[t].left[k / Tile::kRight]) = by_tile.at(k, t);
  }
  return all;
}

arma::mat HeldDesign::hessian(const arma::vec& weights, Key held_out,
                              const arma::uvec& columns) const {
  const SparseWeights sparse(weights);
  return arma::symmatu(sum_over_pieces(
      arma::size(columns.n_elem, columns.n_elem), [&](arma::mat& sum, const Piece& piece) {
        if (piece.fold == held_out) return;
        arma::vec roots = sparse.etas(piece);
        for (arma::uword i = 0; i < roots.n_elem; ++i)
          roots[i] =
              std::sqrt(piece.weights[i] * loss_.working_row({piece.targets[i], roots[i]}).weight);
        MixedMatrix rows(arma::mat(roots.n_elem, columns.n_elem, arma::fill::none));
        for (arma::uword k = 0; k < columns.n_elem; ++k)
          rows.dense.col(k) = piece.z.col(columns[k]) % roots;
        add_cross_products(rows, sum);
      }));
}

LossSums HeldDesign::sums_of_fold(const arma::vec& weights, Key fold) const {
  const SparseWeights sparse(weights);
  LossSums sums;
  for (const Piece& piece : pieces_) {
    const arma::vec at = piece.fold == fold ? sparse.etas(piece) : arma::mat(0, 1);
    for (arma::uword i = 0; i < at.n_elem; ++i) {
      const double v = piece.weights[i], y = piece.targets[i];
      const Wide error = y - mean_at(loss_.link(), at[i]);
      sums += {v, v * Wide{loss_.value({y, at[i]})}, v * error * error, v * std::abs(error)};
    }
  }
  return sums;
}

void HeldDesign::rank_fold(const arma::vec& weights, Key fold, Ranking& ranking) const {
  const SparseWeights sparse(weights);
  for (const Piece& piece : pieces_) {
    const arma::vec at = piece.fold == fold ? sparse.etas(piece) : arma::mat(0, 1);
    for (arma::uword i = 0; i < at.n_elem && piece.weights[i] > 0; ++i)
      ranking.add(at[i], piece.targets[i], piece.weights[i]);
  }
}

}  // namespace basisfit
