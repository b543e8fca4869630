#include "summary/group_sums.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "design/scan.h"
#include "linalg/add_scaled.h"
#include "support/prefetch.h"
#include "support/vectorized.h"

namespace basisfit {
namespace {

constexpr std::size_t kMostWidth = 32, kGroupsPerPage = 256;

constexpr std::size_t kVector = sizeof(Four) / sizeof(double);

constexpr std::size_t padded(std::size_t count) {
  return (count + kVector - 1) / kVector * kVector;
}

[[gnu::always_inline]] inline void load_four(Four& values, const double* from) {
  std::memcpy(&values, from, sizeof values);
}

/// Adds Σ weight·z·zᵀ to `Columns` columns of the products, from column `first` on. All have the
/// same padded length.
template <std::size_t Columns>
[[gnu::always_inline]] inline void add_columns(std::size_t first, const double* z, std::size_t step,
                                               std::span<const double> weights, double* sums) {
  const std::size_t length = first + kVector;
  for (std::size_t k = 0; k < length; k += kVector) {
    Four totals[Columns], own;
    for (std::size_t j = 0; j < Columns; ++j) load_four(totals[j], sums + j * length + k);
    for (std::size_t i = 0; i < weights.size(); ++i) {
      load_four(own, z + i * step + k);
      own *= weights[i];
      for (std::size_t j = 0; j < Columns; ++j) totals[j] += z[i * step + first + j] * own;
    }
    for (std::size_t j = 0; j < Columns; ++j)
      std::memcpy(sums + j * length + k, &totals[j], sizeof own);
  }
}

/// The upper half of the cross products follows the shift, column by column.
BASISFIT_VECTORIZED void add_shifted_products(const GroupSums::Layout& layout, double* z,
                                              std::span<const double> weights, double* shift) {
  const std::size_t step = layout.padded_width;
  for (std::size_t k = 0; k < step; k += kVector) {
    Four origin;
    load_four(origin, shift + k);
    for (std::size_t i = 0; i < weights.size(); ++i) add_four(z + i * step + k, -1, origin);
  }
  double* sums = shift + step;
  for (std::size_t first = 0; first < layout.width; first += kVector, sums += kVector * first) {
    switch (layout.width - first) {
      case 1:
        add_columns<1>(first, z, step, weights, sums);
        break;
      case 2:
        add_columns<2>(first, z, step, weights, sums);
        break;
      case 3:
        add_columns<3>(first, z, step, weights, sums);
        break;
      default:
        add_columns<kVector>(first, z, step, weights, sums);
    }
  }
}

}  // namespace

bool GroupSums::suit(const Dataset& dataset, const Basis& basis) {
  const auto is_as_read = [](const Input& input) {
    return !input.is_category() && !input.is_derived() && !input.fill && !input.positive;
  };
  const RowRules& rules = dataset.rules();
  return basis.size() + 2 <= kMostWidth && !basis.has_frames() && rules.folds == 1 &&
         !rules.fold_column && !dataset.has_test_set() && dataset.schema().targets.empty() &&
         std::ranges::all_of(dataset.schema().inputs, is_as_read);
}

GroupSums::GroupSums(const Schema& schema, const Basis& basis)
    : basis_(basis), layout_{schema.inputs.size(), basis.size() + 2, padded(basis.size() + 2), 0} {
  layout_.size = 3 * layout_.inputs + layout_.padded_width;
  for (std::size_t j = 0; j < layout_.width; ++j) layout_.size += padded(j + 1);
}

const double* GroupSums::record(std::size_t group) const {
  return pages_[group / kGroupsPerPage].colptr(group % kGroupsPerPage);
}

void GroupSums::expect(std::size_t groups) {
  groups_.resize(groups);
  while (pages_.size() * kGroupsPerPage < groups)
    pages_.emplace_back(layout_.size, kGroupsPerPage, arma::fill::zeros);
}

void GroupSums::add(const Batch& batch, std::span<const std::uint32_t> groups) {
  const arma::vec no_shift(layout_.padded_width, arma::fill::zeros);
  for_each_training_block(batch, basis_, [&](const DesignBlock& block) {
    arma::mat z = transposed_shifted(block.terms, block.targets, no_shift);
    const std::span<const std::uint32_t> rows = block.inputs.rows;
    for (std::size_t first = 0, end = 0; first < rows.size(); first = end) {
      const std::uint32_t group = groups[rows[first]];
      while (end < rows.size() && groups[rows[end]] == group) ++end;
      if (end < rows.size()) prefetch(record(groups[rows[end]]), layout_.size);
      add_run(group, batch, rows.subspan(first, end - first), block.weights.memptr() + first,
              z.colptr(first));
    }
  });
}

void GroupSums::add_run(std::size_t group, const Batch& batch, std::span<const std::uint32_t> rows,
                        const double* weights, double* z) {
  const std::size_t inputs = layout_.inputs;
  double *const low = pages_[group / kGroupsPerPage].colptr(group % kGroupsPerPage),
                *const high = low + inputs, *const weighted = high + inputs,
                *const shift = weighted + inputs;
  auto& [totals, trends] = groups_[group];
  if (totals.rows == 0) {
    for (double* const ends : {low, high}) std::copy_n(batch.inputs(rows.front()), inputs, ends);
    std::copy_n(z + 1, layout_.width - 1, shift + 1);
    trends.resize(inputs);
  }
  tally_rows(batch, rows, weights, inputs, low, high, weighted);
  add_shifted_products(layout_, z, {weights, rows.size()}, shift);
  for (const double weight : std::span(weights, rows.size()))
    totals += {1, weight, weight == 1 ? 0 : std::log(weight)};
  for (std::size_t j = 0; j < trends.size(); ++j) {
    for (std::size_t i = 0; i < rows.size() && !trends[j].has_turned(); ++i)
      trends[j].add(batch.inputs(rows[i])[j]);
  }
  if (!trends.empty() && std::ranges::all_of(trends, &Trend::has_turned))
    trends = std::vector<Trend>();
}

bool GroupSums::has_small_group() const {
  return std::ranges::any_of(groups_, [&](const Group& group) {
    return group.totals.rows > 0 && group.totals.rows < layout_.width;
  });
}

std::optional<SummarizedRows> GroupSums::of(std::size_t group, const Schema& schema) const {
  constexpr double kLeastSquares = 1e-250;  // Less may have underflowed.
  const auto& [totals, trends] = groups_[group];
  const double *const low = record(group), *const high = low + layout_.inputs,
                      *const weighted = high + layout_.inputs,
                      *const shift = weighted + layout_.inputs;
  arma::mat products(layout_.width, layout_.width, arma::fill::zeros);
  const double* column = shift + layout_.padded_width;
  for (std::size_t j = 0; j < layout_.width; column += padded(++j))
    std::copy_n(column, j + 1, products.colptr(j));
  if (totals.rows < layout_.width || !(products.diag().min() > kLeastSquares)) return {};

  SummarizedRows rows{std::vector<Summaries>(1), {}, schema, {}, sorting_input(trends, schema)};
  Summary& summary = rows.by_basis.front()
                         .try_emplace(0, Factorization::cholesky, arma::vec(shift, layout_.width))
                         .first->second;
  summary.add_triangle(products, totals);
  for (std::size_t j = 0; j < layout_.inputs; ++j)
    set_tally(rows.schema.inputs[j], {low[j], high[j]}, weighted[j] / totals.weight);
  return rows;
}

}  // namespace basisfit
