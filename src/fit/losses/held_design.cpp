#include "fit/losses/held_design.h"

#include <tbb/parallel_reduce.h>
#include <tbb/task_arena.h>
#include "design/scan.h"
#include "linalg/cross_products.h"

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
    std::vector<HeldDesign::Piece> own;
    chunk.for_each_block([&](const DesignBlock& block) {
      const MixedMatrix z = anchored_(block.terms);
      const arma::mat rows = to_columns_.is_empty() ? arma::mat(z.transposed().each_col() % units_)
                                                    : z.transposed_product(to_columns_);
      HeldDesign::Piece& piece = own.emplace_back(
          HeldDesign::Piece{static_cast<Key>(block.key), {rows.begin(), rows.end()}});
      for (arma::uword i = 0; i < rows.n_cols; ++i) {
        piece.targets.push_back(block.response(i));
        piece.offsets.push_back(block.offset(i));
        piece.weights.push_back(block.weights[i]);
      }
    });
    return [this, own = std::move(own)] {
      for (const HeldDesign::Piece& piece : own) append(piece);
    };
  }

  std::vector<HeldDesign::Piece> pieces;

 private:
  /// Joins the small pieces of a fold, as far as they stay in the cache.
  void append(const HeldDesign::Piece& more) {
    constexpr std::size_t kNumbersPerPiece = 1 << 15, kFewestRows = 64;
    const auto [entry, is_new] = open_.try_emplace(more.fold, pieces.size());
    if (is_new) pieces.push_back({more.fold});
    HeldDesign::Piece& piece = pieces[entry->second];
    using Piece = HeldDesign::Piece;
    for (const auto list : {&Piece::z, &Piece::targets, &Piece::offsets, &Piece::weights})
      (piece.*list).insert((piece.*list).end(), (more.*list).begin(), (more.*list).end());
    if (piece.z.size() < kNumbersPerPiece || piece.targets.size() < kFewestRows) return;
    piece.z.shrink_to_fit();
    open_.erase(entry);
  }

  const Basis& basis_;
  std::vector<double> anchor_;
  Anchoring anchored_;
  const arma::vec& units_;
  arma::mat to_columns_;
  std::map<Key, std::size_t> open_;
};

}  // namespace

HeldDesign::HeldDesign(const LossProblem& problem) : loss_(*problem.request.loss) {
  const Coordinates& coordinates = problem.plain.penalized().coordinates();
  units_ = coordinates.factor().root_weight() /
           coordinates.factor().mean_magnitude.head(problem.spec.size());
  units_.replace(HUGE_VAL, 1);
  Holder holder(problem.spec.basis, coordinates, units_);
  scan_design(problem.view.rows, holder);
  pieces_ = std::move(holder.pieces);
}

arma::mat HeldDesign::rows_of(const Piece& piece) const {
  return {const_cast<double*>(piece.z.data()), units_.n_elem, piece.targets.size(), false, true};
}

arma::vec HeldDesign::etas(const Piece& piece, const arma::vec& weights) const {
  return rows_of(piece).t() * weights + arma::vec(piece.offsets);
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
  const arma::uvec used = arma::find(arma::any(weights, 1));
  const bool is_sparse = 3 * used.n_elem < weights.n_rows;
  const arma::mat of_used = weights.rows(used);
  return sum_over_pieces(arma::size(weights), [&](arma::mat& sum, const Piece& piece) {
    const arma::mat z = rows_of(piece);
    arma::mat scores = is_sparse ? arma::mat(z.rows(used).t() * of_used) : z.t() * weights;
    scores.each_col() += arma::vec(piece.offsets);
    for (arma::uword k = 0; k < scores.n_cols; ++k) {
      if (held_out[k] == piece.fold) {
        scores.col(k).zeros();
      } else {
        turn_into_scores(loss_, {scores.colptr(k), scores.n_rows}, piece.targets.data());
      }
    }
    scores.each_col() %= arma::vec(piece.weights);
    sum += z * scores;
  });
}

arma::mat HeldDesign::hessian(const arma::vec& weights, Key held_out,
                              const arma::uvec& columns) const {
  return arma::symmatu(sum_over_pieces(arma::size(columns.n_elem, columns.n_elem), [&](arma::mat&
                                                                                           sum,
                                                                                       const Piece&
                                                                                           piece) {
    if (piece.fold == held_out) return;
    arma::mat z = rows_of(piece).rows(columns);
    const arma::vec at = z.t() * weights(columns) + arma::vec(piece.offsets);
    for (arma::uword i = 0; i < z.n_cols; ++i)
      z.col(i) *= std::sqrt(piece.weights[i] * loss_.working_row({piece.targets[i], at[i]}).weight);
    add_outer_products(z, sum);
  }));
}

LossSums HeldDesign::sums_of_fold(const arma::vec& weights, Key fold) const {
  LossSums sums;
  for (const Piece& piece : pieces_) {
    const arma::vec at = piece.fold == fold ? etas(piece, weights) : arma::vec();
    for (arma::uword i = 0; i < at.n_elem; ++i) {
      const double v = piece.weights[i], y = piece.targets[i];
      const Wide error = y - mean_at(loss_.link(), at[i]);
      sums += {v, v * Wide{loss_.value({y, at[i]})}, v * error * error};
    }
  }
  return sums;
}

}  // namespace basisfit
