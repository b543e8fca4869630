#include "summary/level_means.h"

#include <cmath>
#include <cstring>

#include "linalg/add_scaled.h"
#include "support/vectorized.h"

namespace basisfit {

namespace {

/// How one row moves the mean at some place.
struct Move {
  std::size_t row, place;
  double share, root;
};

BASISFIT_VECTORIZED void move_means(std::span<const Move> moves, std::size_t width, double* means,
                                    double* rows) {
  constexpr std::size_t kInFour = sizeof(Four) / sizeof(double);
  double* within = rows;
  for (const Move& one : moves) {
    double* const mean = means + one.place * width;
    const double* const z = rows + one.row * width;
    const double share = one.share, root = one.root;
    const auto move = [&]<class Values>(std::size_t j, Values& own, Values& distance) {
      std::memcpy(&own, mean + j, sizeof own);
      std::memcpy(&distance, z + j, sizeof own);
      distance -= own;
      own += share * distance;
      distance *= root;
      std::memcpy(mean + j, &own, sizeof own);
      std::memcpy(within + j, &distance, sizeof own);
    };
    std::size_t j = 0;
    for (Four own, distance; j + kInFour <= width; j += kInFour) move(j, own, distance);
    for (double own = 0, distance = 0; j < width; ++j) move(j, own, distance);
    within += width;
  }
}

}  // namespace

LevelMeans::LevelMeans(KeyIndex places, std::vector<double> weights, SparseColumns means)
    : width_(means.height()), weights_(std::move(weights)), places_(std::move(places)) {
  if (means.is_mostly_zeros()) {
    sparse_ = std::make_shared<SparseColumns>(std::move(means));
  } else {
    const arma::mat whole = means.whole(0, means.size());
    means_.assign(whole.begin(), whole.end());
  }
}

void LevelMeans::start_level(double weight, const double* mean) {
  weights_.push_back(weight);
  means_.insert(means_.end(), mean, mean + width_);
}

void LevelMeans::add_new(std::uint64_t level, double weight, const double* mean) {
  places_.add(level);
  start_level(weight, mean);
}

std::size_t LevelMeans::join(arma::mat& rows, const arma::vec& weights,
                             std::span<const std::uint64_t> levels) {
  if (means_.empty()) means_.reserve(weights_.capacity() * width_);
  std::vector<Move> moves;
  moves.reserve(levels.size());
  for (std::size_t i = 0, place = 0; i < levels.size(); ++i) {
    if (i == 0 || levels[i] != levels[i - 1]) place = places_.add(levels[i]);
    if (place == weights_.size()) {
      start_level(weights[i], rows.colptr(i));
      continue;
    }
    const double before = weights_[place], share = weights[i] / (weights_[place] += weights[i]);
    moves.push_back({i, place, share, std::sqrt(before * share)});
  }
  move_means(moves, width_, means_.data(), rows.memptr());
  return moves.size();
}

}  // namespace basisfit
