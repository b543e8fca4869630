#include "inference/sandwich/jackknife.h"

#include <algorithm>
#include <map>

#include "linalg/triangle.h"
#include "model/covariance_root.h"

namespace basisfit {
namespace {

/// Rows, a column for each, of which only the cross products matter.
class CrossProductRoot {
 public:
  explicit CrossProductRoot(arma::uword width) : width_(width) {}

  void add(const RunValues& rows) {
    values_.insert(values_.end(), rows[0], rows[rows.rows]);
    if (values_.size() < (2 * width_ + 64) * width_) return;
    arma::mat triangle(width_, width_, arma::fill::zeros);
    add_to_triangle(triangle, columns().t());
    arma::inplace_trans(triangle);
    values_.assign(triangle.begin(), triangle.end());
  }

  [[nodiscard]] arma::mat columns() const {
    return {values_.data(), width_, values_.size() / width_};
  }

 private:
  arma::uword width_;
  std::vector<double> values_;
};

}  // namespace

ClusterShares shares_of(const Sandwich& fit, ClusterRows& rows, std::size_t column,
                        const std::vector<PartTerms>& nested) {
  const Model& model = fit.model;
  arma::uvec is_judged(model.weights.size(), arma::fill::ones);
  is_judged.head(model.first_printed()).zeros();
  is_judged(arma::find(arma::vec(model.uncertainty.value().independent))).zeros();
  for (const PartTerms& part : nested)
    is_judged.subvec(part.first, arma::size(part.count, 1)).zeros();
  const arma::uvec judged = arma::find(is_judged);
  // With a direction per weight, a row costs only as many products as it has nonzero terms.
  Sandwich by_weight = fit;
  by_weight.directions =
      arma::normalise(printed_changes(model, fit.directions.t()).eval().rows(judged), 2, 1) *
      fit.directions;
  ClusterSums sums(judged.n_elem, rows.most_clusters(column));
  const auto shares = [&](const DesignBlock& block) -> arma::mat {
    ScoredRows scored = by_weight.rows_of(block);
    scored.g %= scored.g;
    if (fit.loss != nullptr) scored.g.each_row() %= scored.weights;
    return std::move(scored.g);
  };
  rows.for_each(shares, [&](const ClusterRows::Clusters& clusters, const RunValues& values) {
    sums.add(clusters[column], values);
  });
  const arma::mat all = std::move(sums).all();
  ClusterShares found{arma::zeros(is_judged.n_elem), arma::zeros(is_judged.n_elem)};
  found.largest(judged) = arma::max(all, 1);
  found.squares(judged) = arma::sum(arma::square(all), 1);
  return found;
}

void leave_each_cluster_out(const Sandwich& fit, ClusterRows& rows, std::size_t column,
                            arma::mat& scores, const arma::rowvec& leverages, Meat& meat) {
  // A cluster with less leverage would change its score by less than this share.
  constexpr double kNegligibleLeverage = 1e-3, kLeastSlack = 1e-9, kHeavyShare = 0.095;
  const arma::uword rank = scores.n_rows;
  const auto heavy = static_cast<double>(arma::accu(leverages > kNegligibleLeverage));
  const std::size_t slices =
      slices_for(2.0 * sizeof(double) * rank * std::min(fit.rows, heavy * (2 * rank + 64)));
  const auto weighted = [&](const DesignBlock& block) -> arma::mat {
    const ScoredRows scored = fit.rows_of(block);
    return scored.g.each_row() % arma::sqrt(scored.weights);
  };

  for (std::size_t slice = 0; slice < slices; ++slice) {
    std::map<std::uint32_t, CrossProductRoot> roots;
    rows.for_each(weighted, [&](const ClusterRows::Clusters& clusters, const RunValues& values) {
      const std::uint32_t cluster = clusters[column];
      if (cluster % slices == slice && leverages[cluster] > kNegligibleLeverage)
        roots.try_emplace(cluster, rank).first->second.add(values);
    });
    for (const auto& [cluster, root] : roots) {
      arma::mat axes, unused;
      arma::vec sizes;
      arma::svd_econ(axes, sizes, unused, root.columns(), "left");
      const arma::vec slack = 1 - arma::square(sizes);
      const arma::uvec alone = arma::find(slack < kLeastSlack);
      arma::vec gains = 1 / slack - 1;
      gains(alone).fill(-1);
      scores.col(cluster) += axes * (gains % (axes.t() * scores.col(cluster)));
      meat.blind = arma::join_rows(*meat.blind, axes.cols(alone));
      if (leverages[cluster] < kHeavyShare) continue;
      arma::svd_econ(axes, sizes, unused, root.columns().head_rows(fit.of_terms), "left");
      axes.each_row() %= sizes.t();
      const arma::uvec large = arma::find(arma::square(sizes) > kHeavyShare);
      if (!large.is_empty()) meat.heavy.emplace_back(axes.cols(large));
    }
  }
}

}  // namespace basisfit
