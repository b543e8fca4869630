#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "inference/sandwich/jackknife.h"
#include "support/error.h"
#include "support/key_index.h"
#include "support/messages.h"
#include "support/text.h"
#include "support/vectorized.h"

namespace basisfit {
namespace {

/// Up to this share of a weight's information in one cluster, the usual errors hold their level.
constexpr double kMostShare = 0.1;

/// Whether each level of a category lies within one cluster of some column.
struct Nesting {
  PartTerms part;
  std::size_t input;
  std::vector<std::optional<ClusterRows::Clusters>> clusters_of_level;
  std::array<bool, 2> holds{true, true};

  [[nodiscard]] bool holds_in_any() const { return holds[0] || holds[1]; }

  /// The levels of some rows that share their clusters.
  void add(std::span<const double> levels, const ClusterRows::Clusters& clusters) {
    for (std::size_t i = 0; i < levels.size() && holds_in_any(); ++i) {
      if (i > 0 && levels[i] == levels[i - 1]) continue;
      std::optional<ClusterRows::Clusters>& known =
          clusters_of_level[static_cast<std::size_t>(levels[i])];
      for (std::size_t c = 0; known && c < holds.size(); ++c)
        holds[c] = holds[c] && (*known)[c] == clusters[c];
      known = clusters;
    }
  }
};

/// For each category of an absorbed part and, if the fit has priors, of the others.
std::vector<Nesting> nestings_of(const Sandwich& fit, std::size_t columns) {
  std::vector<Nesting> all;
  for (const PartTerms& part : fit.model.basis.boundaries()) {
    const PartSpec& spec = fit.model.basis.specs()[part.spec];
    for (const PartSpec& factor : spec.leaves()) {
      if (!factor.is_category() || (!spec.is_absorbed() && !fit.has_priors)) continue;
      all.push_back({part, factor.inputs[0], {}, {true, columns > 1}});
      all.back().clusters_of_level.resize(factor.whole("levels"));
    }
  }
  return all;
}

/// The df of absorbed levels that are nested in clusters, which the clusters have paid for.
double df_of(const Nesting& nested, const Model& model) {
  const PartTerms& part = nested.part;
  const std::vector<double>& own = model.uncertainty.value().independent;
  const bool is_demeaned = !own.empty() && arma::any(arma::vec(&own[part.first], part.count));
  double df = 0;
  // A level counts if it was estimated: it then has a variance of its own, or else a weight.
  for (std::size_t j = part.first; j < part.first + part.count; ++j)
    df += (is_demeaned ? own[j] : model.weights[j]) != 0 ? 1 : 0;
  const std::vector<double>& weights = model.schema.inputs[nested.input].level_weights;
  // The weights of crossed levels do not show which of them the others determine.
  std::size_t determined = 0;
  for (const Dependence& dependence : model.dependences) {
    if (dependence.term >= part.first && dependence.term < part.first + part.count)
      determined = std::max(determined, dependence.crossed_levels);
  }
  if (determined > 0) df = static_cast<double>(arma::accu(arma::vec(weights) > 0) - 1 - determined);
  // The fit's df lack those whose rows are singletons already.
  for (std::size_t level = 0; level < weights.size(); ++level)
    df -= weights[level] > 0 && !nested.clusters_of_level[level] ? 1 : 0;
  return std::max(df, 0.0);
}

/// The meat of the pairs of two columns' clusters. They can be as many as the rows, so each of
/// several passes may take only a slice of them.
class PairSums {
 public:
  PairSums(const Sandwich& fit, double most_pairs)
      : meat(fit.directions.n_rows, fit.directions.n_rows, arma::fill::zeros),
        slices_(slices_for(most_pairs * (sizeof(double) * meat.n_rows + kBytesToFindOne))),
        expected_(static_cast<std::size_t>(most_pairs) / slices_),
        sums_(meat.n_rows, expected_),
        pairs_(expected_) {}

  void add(const ClusterRows::Clusters& clusters, const RunValues& scores) {
    if (slices_ == 1 || (clusters[0] + clusters[1]) % slices_ == slice_)
      sums_.add(pairs_.add(std::bit_cast<std::uint64_t>(clusters)), scores);
  }

  [[gnu::always_inline]] void prefetch(const ClusterRows::Clusters& clusters) const {
    pairs_.prefetch(std::bit_cast<std::uint64_t>(clusters));
  }

  /// Ends a pass. Returns whether it needs another.
  bool end_pass() {
    meat += std::exchange(sums_, ClusterSums(meat.n_rows, 0)).outer_products();
    if (++slice_ == slices_) return false;
    sums_ = ClusterSums(meat.n_rows, expected_);
    pairs_ = KeyIndex(expected_);
    return true;
  }

  arma::mat meat;

 private:
  static constexpr double kBytesToFindOne = 24;

  std::size_t slices_, slice_ = 0, expected_;
  ClusterSums sums_;
  KeyIndex pairs_;
};

/// The clusters of one column: a score for each, and the sum of its rows' leverages.
struct Clustering {
  arma::mat scores;
  arma::rowvec leverages;
};

/// The same for runs of rows, of these sizes. Leverages count the first `of_terms` directions.
BASISFIT_VECTORIZED Clustering sums_by_run(const ScoredRows& rows,
                                           std::span<const std::uint32_t> sizes,
                                           std::size_t of_terms) {
  const arma::uword rank = rows.g.n_rows;
  Clustering runs{arma::zeros(rank, sizes.size()), arma::rowvec(sizes.size(), arma::fill::none)};
  arma::vec squares(of_terms);
  double* __restrict const sums = squares.memptr();
  for (std::size_t run = 0, i = 0; run < sizes.size(); ++run) {
    squares.zeros();
    for (const std::size_t end = i + sizes[run]; i < end; ++i) {
      const double *const g = rows.g.colptr(i), weight = rows.weights[i];
      add_scaled(runs.scores.colptr(run), rows.residuals[i], g, rank);
      for (std::size_t k = 0; k < of_terms; ++k) sums[k] += weight * g[k] * g[k];
    }
    runs.leverages[run] = arma::accu(squares);
  }
  return runs;
}

std::vector<Clustering> clusterings_of(const Sandwich& fit, ClusterRows& rows,
                                       std::vector<Nesting>& nestings,
                                       std::optional<PairSums>& pairs) {
  const arma::uword rank = fit.directions.n_rows;
  std::vector<ClusterSums> scores, leverages;
  for (std::size_t c = 0; c < rows.columns(); ++c) {
    scores.emplace_back(rank, rows.most_clusters(c));
    leverages.emplace_back(1, rows.most_clusters(c));
  }
  rows.for_each_block([&](const DesignBlock& block, std::span<const std::uint32_t> runs) {
    std::vector<std::vector<double>> by_nesting(nestings.size());
    for (std::size_t k = 0; k < nestings.size(); ++k)
      by_nesting[k] = block.inputs.column(nestings[k].input);
    return [&, own = sums_by_run(fit.rows_of(block), runs, fit.of_terms),
            levels = std::move(by_nesting), sizes = std::vector(runs.begin(), runs.end())](
               std::span<const ClusterRows::Clusters> clusters) {
      for (std::size_t run = 0, first = 0; run < sizes.size(); first += sizes[run++]) {
        // Clusters that come in no order would each wait for memory.
        constexpr std::size_t kAhead = 8;
        const ClusterRows::Clusters& later = clusters[std::min(run + kAhead, sizes.size() - 1)];
        if (pairs) pairs->prefetch(later);
        const RunValues score{own.scores.memptr() + run * rank, 1, rank};
        for (std::size_t c = 0; c < scores.size(); ++c) {
          scores[c].prefetch(later[c]);
          leverages[c].prefetch(later[c]);
          scores[c].add(clusters[run][c], score);
          leverages[c].add(clusters[run][c], {own.leverages.memptr() + run, 1, 1});
        }
        if (pairs) pairs->add(clusters[run], score);
        for (std::size_t k = 0; k < nestings.size(); ++k)
          nestings[k].add(std::span(levels[k]).subspan(first, sizes[run]), clusters[run]);
      }
    };
  });
  std::vector<Clustering> columns(scores.size());
  for (std::size_t c = 0; c < scores.size(); ++c)
    columns[c] = {std::move(scores[c]).all(), std::move(leverages[c]).all()};
  return columns;
}

/// If a cluster holds too large a share of some weight, this makes the scores a jackknife's, and
/// gives each weight 1/Σ L² − 1 degrees of freedom. Returns whether it did.
bool jackknife_if_due(const Sandwich& fit, ClusterRows& rows, std::vector<Clustering>& columns,
                      Meat& meat) {
  arma::vec largest(fit.model.weights.size(), arma::fill::zeros), squares = largest;
  for (std::size_t c = 0; c < columns.size(); ++c) {
    if (columns[c].leverages.max() <= kMostShare) continue;  // No share can be larger.
    const ClusterShares shares = shares_of(fit, rows, c, meat.nested);
    largest = arma::max(largest, shares.largest);
    squares = arma::max(squares, shares.squares);
  }
  if (largest.max() <= kMostShare * (1 + 1e-9)) return false;
  for (std::size_t c = 0; c < columns.size(); ++c) {
    auto& [scores, leverages] = columns[c];
    leave_each_cluster_out(fit, rows, c, scores, leverages, meat);
    scores *= std::sqrt(1 - 1 / static_cast<double>(scores.n_cols));
  }
  for (const double sum : squares)
    meat.freedoms.push_back(1 / sum - 1 < kLeastFreedom ? 0 : std::min(1 / sum - 1, meat.freedom));
  const std::size_t term = largest.index_max();
  note(fmt::format(
      "{}: one cluster holds {:.0f}% of the information on {}, so the errors are a jackknife's; {} "
      "cr1 gives Stata's and fixest's",
      option::kCluster, 100 * largest[term],
      in_quotes(term == 0 ? kInterceptName : fit.model.basis.names(fit.model.schema)[term - 1]),
      option::kSe));
  return true;
}

}  // namespace

// With two columns, M is the sum of their meats less that of their pairs, which both have counted.
Meat cluster_meat(const Sandwich& fit, bool cr1) {
  ClusterRows rows(fit);
  std::vector<Nesting> nestings = nestings_of(fit, rows.columns());
  std::optional<PairSums> pairs;
  if (rows.columns() == 2)
    pairs.emplace(fit, std::min(fit.rows, static_cast<double>(rows.most_clusters(0) *
                                                              rows.most_clusters(1))));
  std::vector<Clustering> columns = clusterings_of(fit, rows, nestings, pairs);
  const std::size_t fewest = std::min(columns.front().scores.n_cols, columns.back().scores.n_cols);
  if (fewest < 2) {
    throw Error(
        fmt::format("{} needs at least two clusters, and all rows are in one", option::kCluster),
        fmt::format("name another column, or use {} hc3", option::kSe));
  }
  const arma::uword rank = fit.directions.n_rows;
  Meat meat{.matrix = arma::zeros(rank, rank),
            .freedom = static_cast<double>(fewest - 1),
            .name = "",
            .blind = arma::mat(rank, 0)};
  double df = fit.df;
  for (const Nesting& nesting : nestings) {
    if (!nesting.holds_in_any()) continue;
    meat.nested.push_back(nesting.part);
    if (fit.model.basis.specs()[nesting.part.spec].is_absorbed()) df -= df_of(nesting, fit.model);
  }
  const bool is_jackknife = !cr1 && jackknife_if_due(fit, rows, columns, meat);
  std::vector<std::string> names;
  for (std::size_t c = 0; c < columns.size(); ++c) {
    meat.matrix += columns[c].scores * columns[c].scores.t();
    names.push_back(fit.dataset.field_map().names[fit.dataset.field_map().clusters[c]]);
  }
  while (pairs && pairs->end_pass())
    rows.for_each([&](const DesignBlock& block) { return fit.rows_of(block).scores(); },
                  std::bind_front(&PairSums::add, &*pairs));
  if (pairs) meat.matrix -= pairs->meat;
  if (!is_jackknife)
    meat.matrix *= (meat.freedom + 1) / meat.freedom * (fit.rows - 1) / (fit.rows - df);
  meat.name = fmt::format("clustered by {} ({}{})", fmt::join(names, " and "),
                          counted(fewest, "cluster"), is_jackknife ? ", jackknife" : "");
  return meat;
}

}  // namespace basisfit
