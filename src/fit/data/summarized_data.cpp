#include "fit/data/summarized_data.h"

#include <fmt/format.h>

#include "fit/memory.h"
#include "summary/shards/shard.h"
#include "summary/summarize.h"
#include "support/machine.h"
#include "support/text.h"

namespace basisfit {
namespace {

constexpr std::size_t kMostTermsForQuickQr = 500;

std::optional<Summary> take_test_set(Summaries& summaries) {
  auto entry = summaries.extract(kTestKey);
  return entry ? std::optional(std::move(entry.mapped())) : std::nullopt;
}

SharedSummaries summarize_for(const FitRows& data, const std::vector<Basis>& bases,
                              const FitRequest& request, bool must_use_qr) {
  // With priors, cross products are squared anyway.
  const std::size_t most_terms = kMostTermsForQuickQr / (bases.front().has_priors() ? 5 : 1);
  const bool is_quick = std::ranges::max_element(bases, {}, &Basis::size)->size() <= most_terms &&
                        data.dataset.is_shorter_than(kMostBytesOfSmallData);
  const auto bytes_needed = [&](double rows, double folds) {
    return bytes_to_fit(data.bases, request, rows, folds + (data.has_test_set() ? 1 : 0));
  };
  SharedSummaries all;
  all.rows = summarize(
      data.dataset, bases,
      {.factorization = must_use_qr || is_quick ? Factorization::qr : Factorization::cholesky,
       .bytes_needed = bytes_needed});
  if (data.test_file == nullptr) return all;
  SummaryOptions alike{.bytes_needed = bytes_needed};
  for (const Summaries& training : all.rows.by_basis)
    alike.shifts.push_back(training.begin()->second.shift());
  all.test_rows = summarize(*data.test_file, bases, alike);
  return all;
}

}  // namespace

SharedSummaries summarize_all_targets(const FitRows& data, const FitRequest& request) {
  return summarize_for(data, data.bases, request, false);
}

SummarizedData summarize_data(const FitRows& data, const std::vector<std::size_t>& numbers,
                              const FitRequest& request, bool must_use_qr) {
  std::vector<Basis> bases;
  bases.reserve(numbers.size());
  for (const std::size_t k : numbers) bases.push_back(data.bases[k]);
  auto [rows, test_rows] = data.shared != nullptr && !must_use_qr
                               ? SharedSummaries{data.shared->rows.for_target(data.target),
                                                 data.shared->test_rows.for_target(data.target)}
                               : summarize_for(data, bases, request, must_use_qr);
  SummarizedData result{std::move(rows.schema), {}, rows.counts.dropped, &data};
  if (data.dataset.is_shorter_than(kMostBytesOfSmallData)) {
    result.is_small = !data.is_one_of_many && !data.is_interim;
    result.sorted_by = rows.sorted_by;
  }
  for (std::size_t k = 0; k < bases.size(); ++k) {
    std::optional<Summary> test =
        take_test_set((data.test_file != nullptr ? test_rows : rows).by_basis[k]);
    result.candidates.push_back({std::move(bases[k]), std::move(rows.by_basis[k]), std::move(test),
                                 &data.requests[numbers[k]]});
  }
  return result;
}

SummarizedData summarize_data(Shard shard, const std::string& name, const FitRequest& request) {
  if (shard.folds.empty()) throw Error(fmt::format("{}: the summary holds no rows", name));
  if (request.folds && *request.folds != shard.folds.size()) {
    throw UsageError(fmt::format("--cv {}: {} has {}", *request.folds, name,
                                 counted(shard.folds.size(), "fold")),
                     fmt::format("use --cv {}, or summarize the rows again", shard.folds.size()));
  }
  if (request.objective.intercept == Intercept::none) {
    if (shard.basis.set_aside()) {
      throw UsageError(fmt::format("--no-intercept: {} has absorbed or shrunk levels", name),
                       "they are measured from the intercept, so leave the flag out");
    }
    shard = with_baseline(std::move(shard));
  }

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
