#include "summary/summarize.h"

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <deque>

#include "dataset/tally.h"
#include "design/scan.h"
#include "summary/shift.h"
#include "support/memory.h"
#include "support/messages.h"
#include "support/text.h"

namespace basisfit {
namespace {

/// A vector would copy every square whenever it grew.
using KeyedSummaries = std::deque<std::pair<Key, Summary>>;

class Summarizer : public Accumulator {
 public:
  Summarizer(const Basis& basis, const SummaryOptions& options, bool has_one_summary)
      : basis_(basis), options_(options), has_one_summary_(has_one_summary) {}

  [[nodiscard]] const Basis& basis() const override { return basis_; }

  [[nodiscard]] std::size_t key_of(const RowKey& key) const override {
    if (key.role != Role::training) return key.role == Role::test ? kTestKey : kUnwanted;
    return options_.key_of ? options_.key_of(key) : key.fold;
  }

  [[nodiscard]] bool tells_rows_apart() const override { return options_.key_of != nullptr; }

  void prepare(const DesignChunk& first) override {
    if (options_.factorization == Factorization::cholesky) moments_ = basis_.moments();
    blank_ = blank_summary(first, options_.factorization, moments_.get());
    if (const auto& demeaned = basis_.demeaned(); demeaned && has_one_summary_)
      total_.try_emplace(0, *blank_).first->second.expect_levels(demeaned->spec.whole("levels"));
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
        const std::vector<std::uint64_t> cells = demeaned->cells_of(block.inputs);
        const arma::vec& shift = blank_->shift();
        const arma::uword values =
            block.terms.dense.n_cols + block.terms.local.n_cols + block.targets.n_cols;
        if (is_mostly_zeros(shift.n_elem, static_cast<double>(values))) {
          const MixedMatrix rows = shifted(std::move(block.terms), block.targets, shift.memptr());
          summary.add_by_level(CompactMatrix(rows.sparse_rows()), block.weights, cells, totals);
        } else {
          summary.add_by_level(transposed_shifted(block.terms, block.targets, shift), block.weights,
                               cells, totals);
        }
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
  bool has_one_summary_;  ///< All rows go to the key 0.
  std::shared_ptr<const Moments> moments_;
  std::optional<Summary> blank_;
  Summaries total_;
};

double summary_bytes(const Basis& basis, double rows, double keys) {
  const auto width = static_cast<double>(basis.size() + 2);
  return width * std::min(basis.demeaned() ? HUGE_VAL : rows, keys * width) * sizeof(double);
}

/// A few columns may expand to so many terms that filling the memory with them would take long.
/// Counting the rows then tells sooner whether they fit.
void require_room(const Dataset& dataset, const std::vector<Basis>& bases) {
  constexpr double kSquares = 3;  // The summary, and its factor with a copy.
  const Basis& largest = *std::ranges::max_element(bases, {}, &Basis::size);
  if (largest.size() < 4 * dataset.field_map().fields.size() ||
      summary_bytes(largest, HUGE_VAL, kSquares) <= memory_limit())
    return;
  const std::uint64_t rows =
      dataset.scan({.work = [](const Batch&) { return Collect(); }}).training;
  require_memory(
      summary_bytes(largest, static_cast<double>(rows), kSquares),
      fmt::format("a fit of {} on {}", counted(largest.size(), "term"), counted(rows, "row")),
      largest.absorbed_terms() > largest.size() / 2
          ? fmt::format("each level of all but the largest column of {} is a term in summaries, "
                        "and where the fit needs leverages: absorb fewer",
                        option::kAbsorb)
          : fmt::format("use fewer terms ({}, {}, {}, {})", option::kNoInteractions,
                        option::kDegree, option::kCount, option::kIgnore));
}

/// How many chunks' summaries fit in a quarter of the free memory.
std::size_t affordable_chunks(const Dataset& dataset, const std::vector<Basis>& bases) {
  const auto rows = static_cast<double>(dataset.table().most_rows_per_block());
  const auto folds =
      static_cast<double>(dataset.rules().fold_column ? kMostFolds : dataset.rules().folds);
  double bytes = rows * static_cast<double>(dataset.field_map().fields.size()) * sizeof(double);
  for (const Basis& basis : bases) bytes += summary_bytes(basis, rows, folds);
  return static_cast<std::size_t>(std::clamp(free_memory() / 4 / bytes, 1.0, 256.0));
}

}  // namespace

SummarizedRows summarize(const Dataset& dataset, const std::vector<Basis>& bases,
                         const SummaryOptions& options) {
  const Phase phase(options.factorization == Factorization::qr
                        ? "read and summarize by QR"
                        : "read and summarize by cross products");
  require_room(dataset, bases);
  const bool has_one_summary =
      !options.key_of && dataset.rules().folds == 1 && dataset.trains_on_every_row();
  std::deque<Summarizer> summarizers;
  std::vector<Accumulator*> accumulators;
  accumulators.reserve(bases.size());
  for (const Basis& basis : bases)
    accumulators.push_back(&summarizers.emplace_back(basis, options, has_one_summary));
  SummarizedRows result;
  InputTally tally(dataset.schema(), options.finds_sorting);
  result.counts = scan_design(
      dataset, accumulators,
      {.work = [&](const Batch& batch) { return options.tallies ? tally.add(batch) : Collect(); },
       .most_in_flight = affordable_chunks(dataset, bases),
       .with_test_file = true});
  result.schema = options.tallies ? tally.applied_to(dataset.schema()) : dataset.schema();
  result.sorted_by = sorting_input(tally.trends(), result.schema);
  result.targets_with_gaps = summarizers.front().targets_with_gaps;
  for (Summarizer& summarizer : summarizers)
    result.by_basis.push_back(std::move(summarizer).finish());
  return result;
}

Factor factor_of_rows(const Dataset& dataset, const Basis& basis, Factorization first,
                      bool has_priors) {
  const auto by = [&](Factorization how) {
    const SummaryOptions options{
        .factorization = how, .key_of = [](const RowKey&) { return Key{0}; }, .tallies = false};
    return factorize(summarize(dataset, {basis}, options).by_basis.front().at(0), has_priors);
  };
  std::optional<Factor> factor = by(first);
  return factor ? std::move(*factor) : by(Factorization::qr).value();
}

SummarizedRows SummarizedRows::for_target(std::size_t target) const {
  if (schema.targets.empty()) return *this;
  SummarizedRows one{{}, counts, basisfit::for_target(schema, target), {}, sorted_by};
  for (const Summaries& summaries : by_basis) {
    one.by_basis.emplace_back();
    for (const auto& [key, summary] : summaries)
      one.by_basis.back().emplace(key, summary.for_target(target));
  }
  return one;
}

}  // namespace basisfit
