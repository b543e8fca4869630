#include "summary/summarize.h"

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <span>

#include "support/machine.h"
#include "support/messages.h"
#include "support/text.h"

namespace basisfit {
namespace {

constexpr std::size_t kRowsAtOnce = 512;
constexpr std::size_t kRowsForShift = 31;
constexpr std::size_t kWidthWorthThreads = 200;

using Rows = std::vector<std::uint32_t>;

/// The rows of each group, after those of the test set.
std::vector<Rows> rows_by_group(const Batch& batch, const Regroup& regroup) {
  std::vector<Rows> slots(1);
  for (std::uint32_t row = 0; row < batch.rows(); ++row) {
    Group group = batch.groups[row];
    if (group == kLeftOut) continue;
    if (regroup && group != kTestSet) group = regroup(batch.first_row + row);
    const std::size_t slot = group - kTestSet;
    if (slot >= slots.size()) slots.resize(slot + 1);
    slots[slot].push_back(row);
  }
  return slots;
}

/// The medians of a few rows. A median is one of the values, so a constant column becomes exactly
/// 0, and no outlier drags the shift away from the rest.
arma::vec typical_row(const Batch& batch, const Basis& basis) {
  const Group least = std::ranges::max(batch.groups) >= 0 ? 0 : kTestSet;
  Rows rows;
  for (std::uint32_t row = 0; row < batch.rows(); ++row) {
    if (batch.groups[row] >= least) rows.push_back(row);
  }
  arma::vec shift(basis.size() + 2, arma::fill::zeros);
  const std::size_t count = std::min(rows.size(), kRowsForShift);
  arma::mat sample(shift.n_elem, count);
  for (std::size_t k = 0; k < count; ++k) {
    shifted_row(batch, rows[k * rows.size() / count], basis, shift, sample.colptr(k));
  }
  sample.replace(arma::datum::nan, 0);
  arma::inplace_trans(sample);
  for (std::size_t j = 1; j < shift.n_elem; ++j) {
    double* values = sample.colptr(j);
    std::nth_element(values, values + count / 2, values + count);
    shift(j) = values[count / 2];
  }
  return shift;
}

void add_rows_to(Summary& summary, const Batch& batch, std::span<const std::uint32_t> rows,
                 const Basis& basis) {
  arma::mat z(summary.width(), rows.size(), arma::fill::none);
  Totals totals{rows.size(), 0, 0};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    shifted_row(batch, rows[i], basis, summary.shift(), z.colptr(i));
    const double weight = batch.weight(rows[i]);
    totals.weight += weight;
    if (weight == 1) continue;
    totals.log_weight += std::log(weight);
    z.col(i) *= std::sqrt(weight);
  }
  summary.add_rows(std::move(z), totals);
}

std::vector<Extent> extents_in(const Batch& batch, std::size_t inputs) {
  // Two plain arrays, so that the loop is vectorized.
  std::vector<double> low(inputs, Extent().low);
  std::vector<double> high(inputs, Extent().high);
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    if (batch.groups[row] < 0) continue;
    const double* x = batch.inputs(row);
    for (std::size_t j = 0; j < inputs; ++j) {
      low[j] = x[j] < low[j] ? x[j] : low[j];
      high[j] = x[j] > high[j] ? x[j] : high[j];
    }
  }
  std::vector<Extent> extents(inputs);
  for (std::size_t j = 0; j < inputs; ++j) extents[j] = {low[j], high[j]};
  return extents;
}

class Gatherer {
 public:
  Gatherer(const Dataset& dataset, const std::vector<Basis>& bases, Factorization route,
           const Regroup& regroup)
      : dataset_(dataset),
        bases_(bases),
        route_(route),
        regroup_(regroup),
        extents_(dataset.schema().inputs.size()) {}

  Gathered run() {
    // A block has at most a row for every two bytes of a line.
    const double block_rows =
        ReadOptions().chunk_bytes / (2.0 * dataset_.table().names().size()) + 1;
    const double affordable = memory_limit() / 4 / bytes_for(block_rows, dataset_.rules().folds);
    Gathered gathered;
    gathered.tally = dataset_.scan(
        {.work = [&](const Batch& batch) { return summarize(batch); },
         .prepare = [&](const Batch& batch) { choose_shifts(batch); },
         .most_in_flight = static_cast<std::size_t>(std::clamp(affordable, 1.0, 256.0))});
    for (std::size_t index = 0; index < bases_.size(); ++index) {
      std::vector<Summary>& slots = totals_[index];
      slots.resize(std::max(slots.size(), dataset_.rules().folds + 1), blanks_[index]);
      for (Summary& summary : slots) summary.settle();
      Summary test = std::move(slots.front());
      slots.erase(slots.begin());
      gathered.by_basis.push_back({std::move(slots), std::move(test)});
    }
    gathered.extents = std::move(extents_);
    return gathered;
  }

 private:
  /// Per basis, the summary of each slot that has rows.
  using Parts = std::vector<std::vector<std::pair<std::size_t, Summary>>>;

  /// The memory that `summaries` summaries of each basis take for this many rows between them.
  [[nodiscard]] double bytes_for(double rows, std::size_t summaries) const {
    double numbers = 0;
    for (const Basis& basis : bases_) {
      const auto width = static_cast<double>(basis.size() + 2);
      numbers += width * std::min(rows, static_cast<double>(summaries) * width);
    }
    return numbers * sizeof(double);
  }

  void require_room(const Batch& batch, std::size_t folds) const {
    constexpr double kCopiesToSolve = 4;
    const auto rows = static_cast<double>(batch.first_row + batch.rows());
    const std::size_t terms = std::ranges::max_element(bases_, {}, &Basis::size)->size();
    require_memory(
        bytes_for(rows, folds) + kCopiesToSolve * bytes_for(rows, 1),
        fmt::format("a fit of {} on {} rows or more", counted(terms, "term"), rows),
        "use fewer terms (--no-interactions, --degree, --count, --ignore) or fewer folds (--cv)");
  }

  void choose_shifts(const Batch& batch) {
    require_room(batch, 1);
    for (const Basis& basis : bases_) blanks_.emplace_back(route_, typical_row(batch, basis));
    totals_.resize(bases_.size());
  }

  Collect summarize(const Batch& batch) {
    if (std::ranges::all_of(batch.groups, [](Group group) { return group == kLeftOut; })) return {};
    const std::vector<Rows> slots = rows_by_group(batch, regroup_);
    require_room(batch, std::max<std::size_t>(slots.size() - 1, 1));
    Parts parts(bases_.size());
    for (std::size_t index = 0; index < bases_.size(); ++index) {
      for (std::size_t slot = 0; slot < slots.size(); ++slot) {
        if (slots[slot].empty()) continue;
        Summary& summary = parts[index].emplace_back(slot, blanks_[index]).second;
        for (std::span<const std::uint32_t> left = slots[slot]; !left.empty();) {
          const std::size_t count = std::min(left.size(), kRowsAtOnce);
          add_rows_to(summary, batch, left.first(count), bases_[index]);
          left = left.subspan(count);
        }
        summary.settle();
      }
    }
    return [this, parts = std::move(parts), extents = extents_in(batch, extents_.size())] {
      for (std::size_t j = 0; j < extents.size(); ++j) extents_[j].include(extents[j]);
      for (std::size_t index = 0; index < parts.size(); ++index) collect(index, parts[index]);
    };
  }

  void collect(std::size_t index, const Parts::value_type& parts) {
    std::vector<Summary>& slots = totals_[index];
    slots.resize(std::max(slots.size(), parts.back().first + 1), blanks_[index]);
    const auto add = [&](std::size_t k) { slots[parts[k].first].add(parts[k].second); };
    if (blanks_[index].width() >= kWidthWorthThreads) {
      tbb::parallel_for(std::size_t{0}, parts.size(), add);
    } else {
      for (std::size_t k = 0; k < parts.size(); ++k) add(k);
    }
  }

  const Dataset& dataset_;
  const std::vector<Basis>& bases_;
  Factorization route_;
  const Regroup& regroup_;
  std::vector<Summary> blanks_;               ///< Per basis.
  std::vector<std::vector<Summary>> totals_;  ///< Per basis and slot.
  std::vector<Extent> extents_;
};

}  // namespace

void shifted_row(const Batch& batch, std::size_t row, const Basis& basis, const arma::vec& shift,
                 double* z) {
  const std::size_t width = shift.n_elem;
  z[0] = 1;
  basis.expand(batch.inputs(row), z + 1);
  z[width - 1] = batch.response(row);
  const double* by = shift.memptr();
  for (std::size_t j = 1; j < width; ++j) z[j] -= by[j];
}

Gathered gather(const Dataset& dataset, const std::vector<Basis>& bases, Factorization route,
                const Regroup& regroup) {
  const Phase phase(route == Factorization::qr ? "read and summarize by QR"
                                               : "read and summarize by cross products");
  return Gatherer(dataset, bases, route, regroup).run();
}

}  // namespace basisfit
