#include "fit/summarized_data.h"

#include <fmt/format.h>

#include "fit/memory.h"
#include "fit/shards.h"
#include "summary/shards/shard.h"
#include "summary/summarize.h"
#include "support/machine.h"
#include "support/text.h"

namespace basisfit {
namespace {

constexpr std::size_t kMostBytesOfSmallData = 1 << 20;
constexpr std::size_t kMostTermsForQuickQr = 500;

std::optional<Summary> take_test_set(Summaries& summaries) {
  auto entry = summaries.extract(kTestKey);
  return entry ? std::optional(std::move(entry.mapped())) : std::nullopt;
}

}  // namespace

SummarizedData summarize_data(const FitRows& data, const std::vector<std::size_t>& numbers,
                              const FitRequest& request, bool must_use_qr) {
  std::vector<Basis> bases;
  bases.reserve(numbers.size());
  for (const std::size_t k : numbers) bases.push_back(data.bases[k]);
  const Dataset& dataset = data.dataset;
  const bool is_small = dataset.table().is_shorter_than(kMostBytesOfSmallData);
  const bool is_narrow = std::ranges::max_element(bases, {}, &Basis::size)->size() <=
                         kMostTermsForQuickQr / (bases.front().has_priors() ? 5 : 1);
  const auto bytes_needed = [&](double rows, double folds) {
    return bytes_to_fit(data.bases, request, rows, folds + (data.has_test_set() ? 1 : 0));
  };
  SummarizedRows rows =
      summarize(dataset, bases,
                {.factorization = must_use_qr || (is_small && is_narrow) ? Factorization::qr
                                                                         : Factorization::cholesky,
                 .bytes_needed = bytes_needed});
  SummarizedRows test_rows;
  if (data.test_file != nullptr)
    test_rows = summarize(*data.test_file, bases, {.bytes_needed = bytes_needed});

  SummarizedData result{
      std::move(rows.schema), {}, rows.counts.dropped, &dataset, is_small, data.test_file,
      data.all_inputs};
  for (std::size_t k = 0; k < bases.size(); ++k) {
    std::optional<Summary> test =
        take_test_set((data.test_file != nullptr ? test_rows : rows).by_basis[k]);
    result.candidates.push_back(
        {bases[k], std::move(rows.by_basis[k]), std::move(test), &data.requests[numbers[k]]});
  }
  return result;
}

SummarizedData summarize_data(const Sources& summaries, const FitRequest& request) {
  Shard shard = merged(summaries);
  const std::string& name = summaries.front()->name();
  if (shard.folds.empty()) throw Error(fmt::format("{}: the summary holds no rows", name));
  if (request.folds && *request.folds != shard.folds.size()) {
    throw UsageError(fmt::format("--cv {}: {} has {}", *request.folds, name,
                                 counted(shard.folds.size(), "fold")),
                     fmt::format("use --cv {}, or summarize the rows again", shard.folds.size()));
  }
  if (request.objective.intercept == Intercept::none) shard = with_baseline(std::move(shard));

  Summaries folds;
  double rows = 0;
  for (Key key = 0; key < shard.folds.size(); ++key) {
    rows += static_cast<double>(shard.folds[key].totals().rows);
    if (shard.folds[key].totals().rows > 0) folds.emplace(key, std::move(shard.folds[key]));
  }
  require_memory(bytes_to_fit({shard.basis}, request, rows, static_cast<double>(folds.size())),
                 "a fit of " + counted(shard.basis.size(), "term"),
                 "summarize with fewer terms or folds, use fewer values of --lambda");
  SummarizedData result{std::move(shard.schema), {}, shard.rows_dropped};
  result.candidates.push_back({std::move(shard.basis), std::move(folds), {}});
  return result;
}

}  // namespace basisfit
