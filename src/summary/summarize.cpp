#include "summary/summarize.h"

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <deque>

#include "dataset/tally.h"
#include "design/scan.h"
#include "summary/shift.h"
#include "support/machine.h"
#include "support/messages.h"
#include "support/text.h"

namespace basisfit {
namespace {

/// A vector would copy every square whenever it grew.
using KeyedSummaries = std::deque<std::pair<Key, Summary>>;

class Summarizer : public Accumulator {
 public:
  Summarizer(const Basis& basis, const SummaryOptions& options)
      : basis_(basis), options_(options) {}

  [[nodiscard]] const Basis& basis() const override { return basis_; }

  [[nodiscard]] std::size_t key_of(const RowKey& key) const override {
    if (key.role != Role::training) return key.role == Role::test ? kTestKey : kUnwanted;
    return options_.key_of ? options_.key_of(key) : key.fold;
  }

  void prepare(const DesignChunk& first) override {
    if (options_.factorization == Factorization::cholesky) moments_ = basis_.moments();
    blank_ = blank_summary(first, options_.factorization, moments_.get());
  }

  Collect add(const DesignChunk& chunk) override {
    KeyedSummaries own;
    std::vector<std::size_t> with_gaps;
    chunk.for_each_block([&](DesignBlock block) {
      for (arma::uword k = 0; block.targets.n_cols > 1 && k < block.targets.n_cols; ++k) {
        if (block.targets.col(k).is_finite()) continue;
        block.targets.col(k).zeros();
        with_gaps.push_back(k);
      }
      if (own.empty() || own.back().first != block.key) own.emplace_back(block.key, *blank_);
      const Totals totals = totals_of(block.weights);
      Summary& summary = own.back().second;
      if (const auto& demeaned = basis_.demeaned()) {
        const std::vector<double> levels = block.inputs.column(demeaned->input());
        summary.add_by_level(
            shifted(std::move(block.terms), block.targets, blank_->shift().memptr()).transposed(),
            block.weights, std::vector<std::uint32_t>(levels.begin(), levels.end()), totals);
      } else {
        MixedMatrix rows = std::move(block).weighted_rows(blank_->shift());
        rows.moments = moments_;
        summary.add_rows(std::move(rows), totals);
      }
    });
    for (auto& [key, summary] : own) {
      if (!summary.square().is_empty()) summary.finish();
    }
    return [this, own = std::move(own), with_gaps] {
      collect(own);
      targets_with_gaps.insert(with_gaps.begin(), with_gaps.end());
    };
  }

  Summaries finish() && {
    for (auto& [key, summary] : total_) {
      summary.finish();
      summary.join_kept_rows();
    }
    return std::move(total_);
  }

  std::set<std::size_t> targets_with_gaps;

 private:
  void collect(const KeyedSummaries& more) {
    constexpr std::size_t kWidthWorthThreads = 200;
    for (const auto& [key, summary] : more) total_.try_emplace(key, *blank_);
    const auto add_one = [&](std::size_t k) { total_.at(more[k].first).add(more[k].second); };
    if (basis_.size() >= kWidthWorthThreads) {
      tbb::parallel_for(std::size_t{0}, more.size(), add_one);
    } else {
      for (std::size_t k = 0; k < more.size(); ++k) add_one(k);
    }
  }

  const Basis& basis_;
  const SummaryOptions& options_;
  std::shared_ptr<const Moments> moments_;
  std::optional<Summary> blank_;
  Summaries total_;
};

/// The rows so far need more memory than the limit.
struct OutOfRoom {};

void check_room(const Batch& batch, const SummaryOptions& options) {
  const RowKey& last_fold = *std::ranges::max_element(batch.keys, {}, &RowKey::fold);
  const auto rows = static_cast<double>(batch.keys.back().number + 1);
  if (options.bytes_needed(rows, last_fold.fold + 1.0) > memory_limit()) throw OutOfRoom();
}

/// Counts the rows first, so that the size which the refusal names will do for all of them.
void refuse_for_memory(const Dataset& dataset, const std::vector<Basis>& bases,
                       const SummaryOptions& options) {
  const RowCounts counts =
      dataset.scan({.work = [](const Batch&) { return Collect(); }, .most_in_flight = 2});
  const std::size_t folds = std::max(dataset.rules().folds, counts.fold_labels.size());
  const std::size_t terms = std::ranges::max_element(bases, {}, &Basis::size)->size();
  require_memory(
      options.bytes_needed(static_cast<double>(counts.read), static_cast<double>(folds)),
      fmt::format("a fit of {} on {}", counted(terms, "term"), counted(counts.read, "row")),
      bases.front().absorbed_terms() > terms / 2
          ? fmt::format("only the largest column of {} may be huge, as each level of the others is "
                        "a term: absorb fewer",
                        option::kAbsorb)
          : fmt::format("use fewer terms ({}, {}, {}, {}), folds ({}) or values of {}",
                        option::kNoInteractions, option::kDegree, option::kCount, option::kIgnore,
                        option::kCv, option::kLambda));
}

/// How many chunks' summaries fit in a quarter of the memory.
std::size_t affordable_chunks(const Dataset& dataset, const std::vector<Basis>& bases) {
  const auto rows = static_cast<double>(dataset.table().most_rows_per_block());
  const auto folds =
      static_cast<double>(dataset.rules().fold_column ? kMostFolds : dataset.rules().folds);
  double bytes = rows * static_cast<double>(dataset.field_map().fields.size()) * sizeof(double);
  for (const Basis& basis : bases) bytes += summary_bytes(basis, rows, folds);
  return static_cast<std::size_t>(std::clamp(memory_limit() / 4 / bytes, 1.0, 256.0));
}

}  // namespace

double summary_bytes(const Basis& basis, double rows, double keys) {
  constexpr double kBytesPerSummary = 1500;
  constexpr double kBytesPerLevel = 64;
  const auto width = static_cast<double>(basis.size() + 2);
  if (const auto& demeaned = basis.demeaned()) {
    const double means = std::min(rows, keys * demeaned->spec.positive("levels"));
    return (std::min(rows, keys) * width + 2 * means) * width * sizeof(double) +
           means * kBytesPerLevel;
  }
  return width * std::min(rows, keys * width) * sizeof(double) +
         std::min(rows, keys) * kBytesPerSummary;
}

SummarizedRows summarize(const Dataset& dataset, const std::vector<Basis>& bases,
                         const SummaryOptions& options) {
  const Phase phase(options.factorization == Factorization::qr
                        ? "read and summarize by QR"
                        : "read and summarize by cross products");
  std::deque<Summarizer> summarizers;
  std::vector<Accumulator*> accumulators;
  accumulators.reserve(bases.size());
  for (const Basis& basis : bases)
    accumulators.push_back(&summarizers.emplace_back(basis, options));
  SummarizedRows result;
  InputTally tally(dataset.schema(), options.finds_sorting);
  const auto work = [&](const Batch& batch) {
    check_room(batch, options);
    return tally.add(batch);
  };
  try {
    result.counts = scan_design(dataset, accumulators,
                                {.work = work,
                                 .prepare = [&](const Batch& batch) { check_room(batch, options); },
                                 .most_in_flight = affordable_chunks(dataset, bases),
                                 .with_test_file = true});
  } catch (const OutOfRoom&) {
    summarizers.clear();
    refuse_for_memory(dataset, bases, options);
    throw std::bad_alloc();
  }
  result.schema = tally.applied_to(dataset.schema());
  result.sorted_by = tally.sorting_input();
  result.targets_with_gaps = summarizers.front().targets_with_gaps;
  for (Summarizer& summarizer : summarizers)
    result.by_basis.push_back(std::move(summarizer).finish());
  return result;
}

SummarizedRows SummarizedRows::for_target(std::size_t target) const {
  SummarizedRows one{{}, counts, basisfit::for_target(schema, target), {}, sorted_by};
  for (const Summaries& summaries : by_basis) {
    one.by_basis.emplace_back();
    for (const auto& [key, summary] : summaries)
      one.by_basis.back().emplace(key, summary.for_target(target));
  }
  return one;
}

}  // namespace basisfit
