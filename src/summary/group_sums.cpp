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

/// A record has the inputs' least values, greatest values and weighted sums; the shift, which is
/// the group's first row; and the upper half of the cross products, column by column.
BASISFIT_VECTORIZED void add_to_record(const GroupSums::Layout& layout, const double* inputs,
                                       const double* z, double weight, double* __restrict record) {
  const std::size_t step = layout.padded_inputs;
  for (std::size_t j = 0; j < layout.inputs; ++j) {
    record[j] = inputs[j] < record[j] ? inputs[j] : record[j];
    record[step + j] = inputs[j] > record[step + j] ? inputs[j] : record[step + j];
    record[2 * step + j] += weight * inputs[j];
  }
  const double* const shift = record + 3 * step;
  Four weighted[kMostWidth / kVector];
  for (std::size_t k = 0; k * kVector < layout.width; ++k) {
    Four own, origin;
    std::memcpy(&own, z + k * kVector, sizeof own);
    std::memcpy(&origin, shift + k * kVector, sizeof origin);
    weighted[k] = weight * (own - origin);
  }
  double* sums = record + 3 * step + layout.padded_width;
  for (std::size_t j = 0; j < layout.width; ++j) {
    const double value = z[j] - shift[j];
    for (std::size_t k = 0; k * kVector <= j; ++k, sums += kVector)
      add_four(sums, value, weighted[k]);
  }
}

}  // namespace

bool GroupSums::suit(const Dataset& dataset, const Basis& basis) {
  const auto is_as_read = [](const Input& input) {
    return !input.is_category() && !input.is_derived() && !input.fill && !input.positive;
  };
  const RowRules& rules = dataset.rules();
  return basis.size() + 2 <= kMostWidth && rules.folds == 1 && !rules.fold_column &&
         !dataset.has_test_set() && dataset.schema().targets.empty() &&
         std::ranges::all_of(dataset.schema().inputs, is_as_read);
}

GroupSums::GroupSums(const Schema& schema, const Basis& basis)
    : basis_(basis),
      layout_{schema.inputs.size(), basis.size() + 2, padded(schema.inputs.size()),
              padded(basis.size() + 2), 0} {
  layout_.size = 3 * layout_.padded_inputs + layout_.padded_width;
  for (std::size_t j = 0; j < layout_.width; ++j) layout_.size += padded(j + 1);
}

const double* GroupSums::record(std::size_t group) const {
  return pages_[group / kGroupsPerPage].colptr(group % kGroupsPerPage);
}

std::function<void(std::span<const std::uint32_t>)> GroupSums::add(const Batch& batch) {
  std::deque<std::pair<std::vector<std::uint32_t>, arma::mat>> blocks;
  const arma::vec no_shift(layout_.padded_width, arma::fill::zeros);
  for_each_training_block(batch, basis_, [&](const DesignBlock& block) {
    blocks.emplace_back(std::vector(block.inputs.rows.begin(), block.inputs.rows.end()),
                        transposed_shifted(block.terms, block.targets, no_shift));
  });
  return [this, own = Batch{batch.block, {}, {}, batch.field_map},
          all = std::move(blocks)](std::span<const std::uint32_t> groups) {
    for (const auto& [rows, z] : all) add_rows(own, rows, z, groups);
  };
}

void GroupSums::add_rows(const Batch& batch, std::span<const std::uint32_t> rows,
                         const arma::mat& z, std::span<const std::uint32_t> groups) {
  constexpr std::size_t kRowsAhead = 4;
  std::vector<double*> records(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::uint32_t group = groups[rows[i]];
    if (group >= groups_.size()) groups_.resize(group + 1);
    while (pages_.size() * kGroupsPerPage <= group)
      pages_.emplace_back(layout_.size, kGroupsPerPage, arma::fill::zeros);
    records[i] = pages_[group / kGroupsPerPage].colptr(group % kGroupsPerPage);
    prefetch(&groups_[group].totals.weight, 1);
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    prefetch(records[std::min(i + kRowsAhead, rows.size() - 1)], layout_.size);
    const double* const inputs = batch.inputs(rows[i]);
    auto& [totals, trends] = groups_[groups[rows[i]]];
    if (totals.rows == 0) {
      for (const std::size_t list : {0, 1})
        std::copy_n(inputs, layout_.inputs, records[i] + list * layout_.padded_inputs);
      std::copy_n(z.colptr(i) + 1, layout_.width - 1, records[i] + 3 * layout_.padded_inputs + 1);
      trends.resize(layout_.inputs);
    }
    const double weight = batch.weight(rows[i]);
    totals += {1, weight, weight == 1 ? 0 : std::log(weight)};
    add_to_record(layout_, inputs, z.colptr(i), weight, records[i]);
    for (std::size_t j = 0; j < trends.size(); ++j) trends[j].add(inputs[j]);
    if (!trends.empty() && std::ranges::all_of(trends, &Trend::has_turned))
      trends = std::vector<Trend>();
  }
}

std::optional<SummarizedRows> GroupSums::of(std::size_t group, const Schema& schema) const {
  constexpr double kLeastSquares = 1e-250;  // Less may have underflowed.
  const auto& [totals, trends] = groups_[group];
  const double *const low = record(group), *const high = low + layout_.padded_inputs,
                      *const weighted = high + layout_.padded_inputs,
                      *const shift = weighted + layout_.padded_inputs;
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
