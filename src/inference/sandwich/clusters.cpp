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
#include "support/text_index.h"
#include "table/missing.h"

namespace basisfit {
namespace {

/// With fewer, a 95% interval covers about 90% or less.
constexpr std::size_t kFewClusters = 20;

/// The sum of the scores for each of some clusters, which are numbered from 0 as they appear.
class ClusterSums {
 public:
  explicit ClusterSums(std::size_t width) : width_(width) {}

  [[nodiscard]] std::size_t count() const { return count_; }

  void add(std::size_t cluster, const double* score) {
    for (; count_ <= cluster; ++count_) {
      if (count_ % kPerPage > 0) continue;
      require_memory(static_cast<double>(sizeof(double) * width_ * (count_ + kPerPage)),
                     spelled(option::kCluster), "use fewer terms or clusters");
      pages_.emplace_back(width_, kPerPage, arma::fill::zeros);
    }
    double* sums = pages_[cluster / kPerPage].colptr(cluster % kPerPage);
    for (std::size_t k = 0; k < width_; ++k) sums[k] += score[k];
  }

  /// Σ s·sᵀ over the clusters' scores s.
  [[nodiscard]] arma::mat meat() const {
    arma::mat total(width_, width_, arma::fill::zeros);
    for (const arma::mat& page : pages_) total += page * page.t();
    return total;
  }

 private:
  static constexpr std::size_t kPerPage = 64;

  std::size_t width_;
  std::size_t count_ = 0;
  std::deque<arma::mat> pages_;
};

/// Whether each level of a category lies within one cluster.
struct Nesting {
  PartTerms part;
  std::size_t input;
  std::vector<std::optional<std::uint32_t>> cluster_of_level;
  bool holds = true;

  void add(double level, std::uint32_t cluster) {
    std::optional<std::uint32_t>& known = cluster_of_level[static_cast<std::size_t>(level)];
    holds = holds && known.value_or(cluster) == cluster;
    known = cluster;
  }
};

/// The clusters of one column.
struct Clustering {
  std::size_t field;
  ClusterSums sums;
  std::vector<Nesting> categories;
  TextIndex numbers = {};
  std::vector<std::optional<std::uint32_t>> of_text = {};

  /// The cluster of each training row of a block.
  std::vector<std::uint32_t> number_rows(const Batch& batch) {
    const Texts& texts = *batch.block->texts[field];  // All kept blocks share them.
    of_text.resize(texts.size());
    std::vector<std::uint32_t> clusters(batch.rows());
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      if (batch.keys[row].role != Role::training) continue;
      const auto text = static_cast<std::size_t>(batch.block->row(row)[field]);
      std::optional<std::uint32_t>& number = of_text[text];
      if (!number) number = numbers.add(level_key(texts[text]));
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
      : pairs(fit.directions.n_rows), fit_(fit), slice_(slice), slices_(slices) {
    std::vector<Nesting> categories;
    for (const PartTerms& part : fit.model.basis.boundaries()) {
      const PartSpec& spec = fit.model.basis.specs()[part.spec];
      if (!spec.is_absorbed() && !fit.has_priors) continue;
      for (const PartSpec& factor : spec.leaves()) {
        if (!factor.is_category()) continue;
        const std::size_t levels = fit.model.schema.inputs[factor.inputs[0]].levels.size();
        categories.push_back({part, factor.inputs[0], decltype(Nesting::cluster_of_level)(levels)});
      }
    }
    columns.reserve(fit.dataset.field_map().clusters.size());
    for (const std::size_t field : fit.dataset.field_map().clusters) {
      columns.push_back({field, ClusterSums(fit.directions.n_rows), categories});
    }
    scan_design(fit.dataset, *this);
  }

  [[nodiscard]] const Basis& basis() const final { return fit_.model.basis; }

  Collect add(const DesignChunk& chunk) final {
    std::vector<Scores> all;
    chunk.for_each_block([&](const DesignBlock& block) {
      Scores& own = all.emplace_back(
          Scores{fit_.scores(block), {block.inputs.rows.begin(), block.inputs.rows.end()}});
      for (const Nesting& nesting : columns.front().categories)
        own.levels.push_back(block.inputs.column(nesting.input));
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
    arma::mat values;  ///< A column per row.
    std::vector<std::uint32_t> rows;
    std::vector<std::vector<double>> levels = {};  ///< Of each of those categories.
  };

  void collect(const Batch& batch, const std::vector<Scores>& all) {
    if (all.empty()) return;
    std::vector<std::vector<std::uint32_t>> clusters;
    clusters.reserve(columns.size());
    for (Clustering& column : columns) clusters.push_back(column.number_rows(batch));
    for (const auto& [scores, rows, levels] : all) {
      for (arma::uword i = 0; i < rows.size(); ++i) {
        for (std::size_t c = 0; c < columns.size(); ++c) {
          columns[c].sums.add(clusters[c][rows[i]], scores.colptr(i));
          for (std::size_t k = 0; k < levels.size(); ++k)
            columns[c].categories[k].add(levels[k][i], clusters[c][rows[i]]);
        }
        if (columns.size() == 1) continue;
        const std::uint64_t first = clusters[0][rows[i]], second = clusters[1][rows[i]];
        if ((first + second) % slices_ != slice_) continue;
        const auto pair = pair_numbers_.try_emplace(first << 32 | second, pair_numbers_.size());
        pairs.add(pair.first->second, scores.colptr(i));
      }
    }
  }

  const Sandwich& fit_;
  std::size_t slice_, slices_;
  std::unordered_map<std::uint64_t, std::uint32_t> pair_numbers_;
};

std::vector<PartTerms> nested_parts(const std::vector<Clustering>& columns) {
  std::vector<PartTerms> parts;
  for (std::size_t k = 0; k < columns.front().categories.size(); ++k) {
    if (std::ranges::any_of(columns,
                            [&](const Clustering& column) { return column.categories[k].holds; }))
      parts.push_back(columns.front().categories[k].part);
  }
  return parts;
}

/// The df of the absorbed levels that are nested in clusters, which the clusters have paid for.
double nested_df(const std::vector<PartTerms>& nested, const Model& model) {
  double df = 0;
  for (const PartTerms& part : nested) {
    if (!model.basis.specs()[part.spec].is_absorbed()) continue;
    const std::vector<double>& own = model.uncertainty.value().independent;
    for (std::size_t j = part.first; j < part.first + part.count; ++j) {
      // A level counts if it was estimated: it then has a variance of its own if it is demeaned,
      // and otherwise a weight.
      const bool is_demeaned = own[part.first + part.count - 1] > 0 || own[j] > 0;
      df += (is_demeaned ? own[j] : model.weights[j]) != 0 ? 1 : 0;
    }
  }
  return df;
}

/// The passes that keep the sums of this many pairs within a fixed memory.
std::size_t slices_for(double pairs, const Sandwich& fit) {
  constexpr double kBytesForPairs = 1 << 27, kBytesToFindOne = 48;
  const double bytes = pairs * (sizeof(double) * fit.directions.n_rows + kBytesToFindOne);
  return static_cast<std::size_t>(std::ceil(bytes / std::min(kBytesForPairs, memory_limit() / 4)));
}

}  // namespace

// With two columns, M is the sum of their meats less that of their pairs, which both have counted.
Meat cluster_meat(const Sandwich& fit) {
  std::vector<std::string> names;
  std::vector<PartTerms> nested;
  std::size_t fewest = SIZE_MAX;
  double most_pairs = 1, df = fit.df;
  arma::mat meat(fit.directions.n_rows, fit.directions.n_rows, arma::fill::zeros);
  const std::size_t first_slices = slices_for(fit.rows, fit);
  {
    const ClusterScores scores(fit, 0, first_slices);
    for (const Clustering& column : scores.columns) {
      names.push_back(fit.dataset.field_map().names[column.field]);
      fewest = std::min(fewest, column.sums.count());
      most_pairs *= static_cast<double>(column.sums.count());
      meat += column.sums.meat();
    }
    nested = nested_parts(scores.columns);
    df -= nested_df(nested, fit.model);
    if (first_slices == 1) meat -= scores.pairs.meat();
  }
  if (names.size() == 2 && first_slices > 1) {
    const std::size_t slices = slices_for(std::min(most_pairs, fit.rows), fit);
    for (std::size_t slice = 0; slice < slices; ++slice) {
      meat -= ClusterScores(fit, slice, slices).pairs.meat();
    }
  }

  if (fewest < 2) {
    throw Error(
        fmt::format("{} needs at least two clusters, and all rows are in one", option::kCluster),
        fmt::format("name another column, or use {} hc3", option::kSe));
  }
  if (fewest < kFewClusters) {
    warn(fmt::format("{}: with only {}, the standard errors are rough and tend to be too small",
                     option::kCluster, counted(fewest, "cluster")));
  }
  const auto count = static_cast<double>(fewest);
  meat *= count / (count - 1) * (fit.rows - 1) / (fit.rows - df);
  return {
      std::move(meat), count - 1,
      fmt::format("clustered by {} ({})", fmt::join(names, " and "), counted(fewest, "cluster")),
      std::move(nested)};
}

}  // namespace basisfit
