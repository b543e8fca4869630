#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <unordered_map>

#include "design/scan.h"
#include "inference/sandwich/meat.h"
#include "support/machine.h"
#include "support/text.h"
#include "table/missing.h"

namespace basisfit {
namespace {

/// With fewer, a 95% interval covers about 90% or less.
constexpr std::size_t kFewClusters = 20;

/// Σ v·(y − ŷ)·z for each of some clusters, which are numbered from 0 as they appear.
class ClusterSums {
 public:
  explicit ClusterSums(std::size_t width) : width_(width) {}

  [[nodiscard]] std::size_t count() const { return count_; }

  void add(std::size_t cluster, const MixedMatrix& z, arma::uword row, double factor) {
    for (; count_ <= cluster; ++count_) {
      if (count_ % kPerPage > 0) continue;
      require_memory(static_cast<double>(sizeof(double) * width_ * (count_ + kPerPage)),
                     "--cluster", "use fewer terms or clusters");
      pages_.emplace_back(width_, kPerPage, arma::fill::zeros);
    }
    double* sums = pages_[cluster / kPerPage].colptr(cluster % kPerPage);
    for (arma::uword k = 0; k < z.dense.n_cols; ++k) {
      sums[z.column_of(k)] += factor * z.dense.at(row, k);
    }
    for (arma::uword k = 0; k < z.local.n_cols; ++k) {
      sums[z.local_columns.at(row, k)] += factor * z.local.at(row, k);
    }
  }

  /// Σ s·sᵀ over the clusters' scores s.
  [[nodiscard]] arma::mat meat(const arma::mat& directions) const {
    arma::mat total(directions.n_rows, directions.n_rows, arma::fill::zeros);
    for (const arma::mat& page : pages_) {
      const arma::mat scores = directions * page;
      total += scores * scores.t();
    }
    return total;
  }

 private:
  static constexpr std::size_t kPerPage = 64;

  std::size_t width_;
  std::size_t count_ = 0;
  std::deque<arma::mat> pages_;
};

/// The clusters of one column.
struct Clustering {
  std::size_t field;
  ClusterSums sums;
  std::unordered_map<std::string, std::uint32_t> numbers = {};

  /// The cluster of each training row of a block.
  std::vector<std::uint32_t> number_rows(const Batch& batch) {
    const std::vector<std::string>& texts = batch.block->texts[field];
    std::vector<std::optional<std::uint32_t>> of_text(texts.size());
    std::vector<std::uint32_t> clusters(batch.rows());
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      if (batch.keys[row].role != Role::training) continue;
      const auto text = static_cast<std::size_t>(batch.block->row(row)[field]);
      std::optional<std::uint32_t>& number = of_text[text];
      if (!number) {
        number =
            numbers.try_emplace(std::string(level_key(texts[text])), numbers.size()).first->second;
      }
      clusters[row] = *number;
    }
    return clusters;
  }
};

/// Sums the scores by each column's clusters and, for two columns, by the pairs of them. Pairs can
/// be as many as the rows, so one pass takes only those in one of `slices`.
class ClusterScores : public Accumulator {
 public:
  ClusterScores(const Sandwich& fit, std::size_t slice, std::size_t slices)
      : pairs(fit.directions.n_cols), fit_(fit), slice_(slice), slices_(slices) {
    columns.reserve(fit.dataset.field_map().clusters.size());
    for (const std::size_t field : fit.dataset.field_map().clusters) {
      columns.push_back({field, ClusterSums(fit.directions.n_cols)});
    }
    scan_design(fit.dataset, std::array<Accumulator*, 1>{this});
  }

  [[nodiscard]] const Basis& basis() const final { return fit_.model.basis; }

  Collect add(const DesignChunk& chunk) final {
    std::vector<Scores> all;
    chunk.for_each_block([&](const DesignBlock& block) {
      WeightedResiduals rows(fit_.model, block);
      all.push_back({std::move(rows.z),
                     fit_.scaled_residuals(rows) % rows.roots.t(),
                     {block.inputs.rows.begin(), block.inputs.rows.end()}});
    });
    const Batch& batch = chunk.batch();
    return [this, all = std::move(all), rows = Batch{batch.block, batch.keys, {}}] {
      collect(rows, all);
    };
  }

  std::vector<Clustering> columns;
  ClusterSums pairs;

 private:
  struct Scores {
    MixedMatrix z;
    arma::rowvec factors;
    std::vector<std::uint32_t> rows;
  };

  void collect(const Batch& batch, const std::vector<Scores>& all) {
    if (all.empty()) return;
    std::vector<std::vector<std::uint32_t>> clusters;
    clusters.reserve(columns.size());
    for (Clustering& column : columns) clusters.push_back(column.number_rows(batch));
    for (const auto& [z, factors, rows] : all) {
      for (arma::uword i = 0; i < rows.size(); ++i) {
        for (std::size_t c = 0; c < columns.size(); ++c) {
          columns[c].sums.add(clusters[c][rows[i]], z, i, factors[i]);
        }
        if (columns.size() == 1) continue;
        const std::uint64_t first = clusters[0][rows[i]], second = clusters[1][rows[i]];
        if ((first + second) % slices_ != slice_) continue;
        const auto pair = pair_numbers_.try_emplace(first << 32 | second, pair_numbers_.size());
        pairs.add(pair.first->second, z, i, factors[i]);
      }
    }
  }

  const Sandwich& fit_;
  std::size_t slice_, slices_;
  std::unordered_map<std::uint64_t, std::uint32_t> pair_numbers_;
};

/// The passes that keep the sums of this many pairs within a fixed memory.
std::size_t slices_for(double pairs, const Sandwich& fit) {
  constexpr double kBytesForPairs = 1 << 27, kBytesToFindOne = 48;
  const double bytes = pairs * (sizeof(double) * fit.directions.n_cols + kBytesToFindOne);
  return static_cast<std::size_t>(std::ceil(bytes / kBytesForPairs));
}

}  // namespace

// With two columns, M is the sum of their meats less that of their pairs, which both have counted.
Meat cluster_meat(const Sandwich& fit) {
  std::vector<std::string> names;
  std::size_t fewest = SIZE_MAX;
  double most_pairs = 1;
  arma::mat meat(fit.directions.n_rows, fit.directions.n_rows, arma::fill::zeros);
  const std::size_t first_slices = slices_for(fit.rows, fit);
  {
    const ClusterScores scores(fit, 0, first_slices);
    for (const Clustering& column : scores.columns) {
      names.push_back(fit.dataset.field_map().names[column.field]);
      fewest = std::min(fewest, column.sums.count());
      most_pairs *= static_cast<double>(column.sums.count());
      meat += column.sums.meat(fit.directions);
    }
    if (first_slices == 1) meat -= scores.pairs.meat(fit.directions);
  }
  if (names.size() == 2 && first_slices > 1) {
    const std::size_t slices = slices_for(std::min(most_pairs, fit.rows), fit);
    for (std::size_t slice = 0; slice < slices; ++slice) {
      meat -= ClusterScores(fit, slice, slices).pairs.meat(fit.directions);
    }
  }

  if (fewest < 2) {
    throw Error("--cluster needs at least two clusters, and all rows are in one",
                "name another column, or use --se hc3");
  }
  if (fewest < kFewClusters) {
    fit.messages.warn(fmt::format(
        "--cluster: with only {}, the standard errors are rough and tend to be too small",
        counted(fewest, "cluster")));
  }
  const auto count = static_cast<double>(fewest);
  meat *= count / (count - 1) * (fit.rows - 1) / (fit.rows - fit.df);
  return {
      std::move(meat), count - 1,
      fmt::format("clustered by {} ({})", fmt::join(names, " and "), counted(fewest, "cluster"))};
}

}  // namespace basisfit
