#include "solver/group/group_solver.h"

#include <algorithm>
#include <cmath>

#include "linalg/triangle.h"
#include "solver/optimality.h"

namespace basisfit {
namespace {

/// One block, in the coordinates z in which its norm is ‖z‖ and its columns are orthogonal.
struct Group {
  TermBlock block;
  arma::mat to_weights;  ///< w = to_weights·z, in the unit of the scaled problem.
  arma::mat columns;
  arma::vec squares;  ///< Of the columns' lengths.
  arma::vec z;

  [[nodiscard]] double root_size() const { return std::sqrt(block.count); }
};

/// The z that minimizes ½·Σ sⱼ·zⱼ² − pull·z + μ·‖z‖. It is pullⱼ·t/(sⱼ·t + μ), where t is its norm.
/// Newton's method finds t from below, on 1/‖z/t‖ = 1, which is concave and nearly straight.
arma::vec block_minimum(const arma::vec& squares, const arma::vec& pull, double mu) {
  if (arma::norm(pull) <= mu) return arma::zeros(pull.n_elem);
  double t = (arma::norm(pull) - mu) / squares.max();
  for (int step = 0; step < 100; ++step) {
    const arma::vec shares = pull / (squares * t + mu);
    const double norm = arma::norm(shares);
    const double change =
        (norm - 1) * norm * norm / arma::accu(arma::square(shares) % squares / (squares * t + mu));
    if (!(change > 1e-15 * t)) break;
    t += change;
  }
  return pull * t / (squares * t + mu);
}

/// Exact minimization over one block at a time. Where correlated parts make that slow, Newton's
/// method on all the nonzero blocks takes over.
class GroupSolver final : public Solver {
 public:
  GroupSolver(const Problem& problem, const Penalty& penalty)
      : unit_(problem), penalty_(penalty), scale_(unit_.norms().max()), residual_(unit_.b()) {
    for (const TermBlock& block : blocks_or_columns(problem)) {
      arma::mat columns(unit_.rows(), block.count);
      for (arma::uword j = 0; j < block.count; ++j)
        columns.col(j) = problem.a.col(block.first + j) / scale_;
      const arma::mat inverse = block.inverse.value_or(arma::eye(block.count, block.count));
      arma::mat left, right;
      arma::vec s;
      if (inverse.is_empty() || !arma::svd_econ(left, s, right, columns * inverse)) continue;
      const arma::uvec kept = arma::find(s > kRankTolerance * s.max());
      if (kept.is_empty()) continue;
      Group& group = groups_.emplace_back(Group{
          block, inverse * right.cols(kept), {}, arma::square(s(kept)), arma::zeros(kept.n_elem)});
      group.columns = columns * group.to_weights;
    }
  }

  Range range(double depth) override {
    double largest = 0;
    for (const Group& group : groups_)
      largest = std::max(largest, arma::norm(group.columns.t() * unit_.b()) / group.root_size());
    return positive_range(2 * unit_.b_norm() * scale_ * largest * (1 + 1e-14L), depth);
  }

  Path solve(const arma::vec& lambdas, bool with_df) override {
    Path path = blank_path(unit_.terms(), lambdas.n_elem);
    for (arma::uword k = 0; k < lambdas.n_elem; ++k) {
      const auto mu = static_cast<double>(
          std::clamp(lambdas[k] / (2 * unit_.b_norm() * scale_), 1e-150L, 1e150L));
      // Far from the last solution, the way down the path is the shortest.
      for (int stride = 0; stride < 20 && mu_ > 8 * mu; ++stride) minimize(mu_ / 4);
      minimize(mu);
      for (const Group& group : groups_) {
        path.weights.col(k).subvec(group.block.first, arma::size(group.block.count, 1)) =
            group.to_weights * group.z * static_cast<double>(unit_.b_norm() / scale_) + 0.0;
      }
      if (with_df) path.df[k] = df();
    }
    path.optimality = optimality(unit_, penalty_, lambdas, path.weights);
    return path;
  }

 private:
  void minimize(double mu) {
    constexpr int kMostGroupRounds = 200, kSweepsBeforeNewton = 25;
    constexpr double kSettled = 1e-13;
    mu_ = mu;
    for (int round = 0; round < kMostGroupRounds; ++round) {
      residual_ = unit_.b();
      for (const Group* group : active()) residual_ -= group->columns * group->z;
      double moved = sweep(true);
      if (moved <= kSettled) return;
      for (int count = 0; count < kSweepsBeforeNewton && moved > kSettled; ++count) {
        const double before = std::exchange(moved, sweep(false));
        if (count >= 3 && moved > 0.6 * before) break;
      }
      if (moved > kSettled && !newton_step() && moved < 1e-11) return;
    }
  }

  /// Returns the largest change of the fitted values that one block made.
  double sweep(bool over_all) {
    double largest = 0;
    for (Group& group : groups_) {
      if (!over_all && group.z.is_zero()) continue;
      const arma::vec pull = group.columns.t() * residual_ + group.squares % group.z;
      const arma::vec next = block_minimum(
          group.squares, pull, mu_ * group.root_size() * (group.z.is_zero() ? 1 + 1e-14 : 1));
      const arma::vec change = next - group.z;
      if (change.is_zero()) continue;
      residual_ -= group.columns * change;
      group.z = next;
      largest = std::max(largest, std::sqrt(arma::dot(group.squares, arma::square(change))));
    }
    return largest;
  }

  [[nodiscard]] std::vector<Group*> active() {
    std::vector<Group*> found;
    for (Group& group : groups_) {
      if (!group.z.is_zero()) found.push_back(&group);
    }
    return found;
  }

  /// Over the nonzero blocks.
  /// The penalty of one has the slope μ·ẑ and the curvature μ·(I − ẑẑᵀ)/‖z‖.
  struct Quadratic {
    std::vector<arma::span> spans;
    arma::mat columns, curvature, factor;
    arma::vec z, slopes;
  };

  [[nodiscard]] Quadratic quadratic() {
    Quadratic q;
    arma::uword size = 0;
    for (const Group* group : active()) {
      q.spans.emplace_back(size, size + group->z.n_elem - 1);
      size += group->z.n_elem;
    }
    q.columns.set_size(unit_.rows(), size);
    q.curvature.zeros(size, size);
    q.z = q.slopes = arma::zeros(size);
    auto span = q.spans.begin();
    for (const Group* group : active()) {
      const double norm = arma::norm(group->z), mu = mu_ * group->root_size();
      const arma::vec along = group->z / norm;
      q.columns.cols(*span) = group->columns;
      q.z(*span) = group->z;
      q.slopes(*span) = mu * along;
      q.curvature(*span, *span) =
          mu / norm * (arma::eye(along.n_elem, along.n_elem) - along * along.t());
      ++span;
    }
    arma::mat hessian = arma::symmatu(q.columns.t() * q.columns + q.curvature);
    hessian.diag() *= 1 + 1e-13;  // Parts may depend on each other.
    if (!arma::chol(q.factor, hessian)) q.factor.reset();
    return q;
  }

  /// Returns whether it lowered the objective. A block whose norm would pass through 0 leaves.
  bool newton_step() {
    const std::vector<Group*> groups = active();
    const Quadratic q = quadratic();
    if (q.factor.is_empty()) return false;
    const arma::vec step = solve_upper(
        q.factor, solve_upper_transposed(q.factor, q.columns.t() * residual_ - q.slopes));
    arma::vec reaches(groups.size());
    for (std::size_t g = 0; g < groups.size(); ++g) {
      const double rate =
          -arma::dot(step(q.spans[g]), groups[g]->z) / arma::dot(groups[g]->z, groups[g]->z);
      reaches[g] = rate > 1 ? 1 / rate : HUGE_VAL;
    }
    for (int halvings = -1; halvings < 30; ++halvings) {
      const double share = halvings < 0 ? 1 : std::ldexp(std::min(1.0, reaches.min()), -halvings);
      arma::vec change = share * step;
      double growth = 0;  // Of the penalty, from differences of squares, which do not cancel.
      for (std::size_t g = 0; g < groups.size(); ++g) {
        const arma::vec& z = groups[g]->z;
        if (reaches[g] <= share) change(q.spans[g]) = -z;
        const arma::vec own = change(q.spans[g]);
        growth += mu_ * groups[g]->root_size() * arma::dot(own, 2 * z + own) /
                  (arma::norm(z + own) + arma::norm(z));
      }
      const arma::vec fitted = q.columns * change;
      if (!(arma::dot(fitted, fitted / 2 - residual_) + growth < 0)) continue;
      for (std::size_t g = 0; g < groups.size(); ++g) groups[g]->z += change(q.spans[g]);
      residual_ -= fitted;
      return true;
    }
    return false;
  }

  /// The trace of B·(BᵀB + curvature)⁻¹·Bᵀ.
  [[nodiscard]] double df() {
    const Quadratic q = quadratic();
    if (q.factor.is_empty()) return static_cast<double>(std::min(q.z.n_elem, unit_.rows()));
    const arma::mat covariance = upper_times_transposed(inverse_of_upper(q.factor));
    return std::clamp<double>(q.z.n_elem - arma::accu(covariance % q.curvature), 0, unit_.rows());
  }

  UnitProblem unit_;
  const Penalty& penalty_;
  double scale_;  ///< What all columns are divided by.
  std::vector<Group> groups_;
  arma::vec residual_;
  double mu_ = 1;  ///< Of the present solution, which minimizes ½‖r‖² + μ·Σ √k·‖z‖.
};

}  // namespace

std::vector<TermBlock> blocks_or_columns(const Problem& problem) {
  std::vector<TermBlock> blocks = problem.blocks;
  for (arma::uword j = 0; problem.blocks.empty() && j < problem.a.n_cols; ++j)
    blocks.push_back({j, 1});
  return blocks;
}

std::unique_ptr<Solver> make_group_solver(const Problem& problem, const Penalty& penalty) {
  return std::make_unique<GroupSolver>(problem, penalty);
}

}  // namespace basisfit
