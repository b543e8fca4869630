#include "fit/data/summarized_data.h"

#include <fmt/format.h>

#include "summary/shards/shard.h"
#include "summary/summarize.h"
#include "support/text.h"

namespace basisfit {

SummarizedRows summarize_view(const View& view, bool must_use_qr, bool tallies) {
  if (auto rows = view.shared && !must_use_qr ? view.shared() : std::nullopt)
    return std::move(*rows);
  // With priors, cross products are squared anyway.
  const std::size_t most_terms = view.bases.front().has_priors() ? 100 : 500;
  const bool is_small = view.rows.is_shorter_than(kMostBytesOfSmallData);
  const bool is_quick =
      std::ranges::max_element(view.bases, {}, &Basis::size)->size() <= most_terms && is_small;
  return summarize(
      view.rows, view.bases,
      {.factorization = must_use_qr || is_quick ? Factorization::qr : Factorization::cholesky,

       .finds_sorting = is_small,
       .tallies = tallies});
}

SummarizedData summarize_data(const View& view, bool must_use_qr) {
  SummarizedRows rows = summarize_view(view, must_use_qr, view.reweighted == nullptr);
  SummarizedData data{std::move(rows.schema), {}, rows.counts.dropped, &view};
  data.is_small = !view.is_one_of_many && view.rows.is_shorter_than(kMostBytesOfSmallData);
  data.sorted_by = rows.sorted_by;
  data.has_inner_targets = rows.counts.has_inner_targets;
  for (std::size_t k = 0; k < view.bases.size(); ++k) {
    auto test = rows.by_basis[k].extract(kTestKey);
    data.candidates.push_back({view.bases[k], std::move(rows.by_basis[k]),
                               test ? std::optional(std::move(test.mapped())) : std::nullopt});
  }
  return data;
}

SummarizedData summarize_data(Shard shard, const std::string& name, const FitRequest& request) {
  if (shard.folds.empty()) throw Error(fmt::format("{}: the summary holds no rows", name));
  if (request.folds && *request.folds != shard.folds.size()) {
    throw UsageError(
        fmt::format("{} {}: {} has {}", option::kCv, *request.folds, name,
                    counted(shard.folds.size(), "fold")),
        fmt::format("use {} {}, or summarize the rows again", option::kCv, shard.folds.size()));
  }
  if (request.objective.intercept == Intercept::none) {
    if (shard.basis.demeaned()) {
      throw UsageError(
          fmt::format("{}: {} has absorbed or shrunk levels", option::kNoIntercept, name),
          "they are measured from the intercept, so leave the flag out");
    }
    shard = with_baseline(std::move(shard));
  }

  Summaries folds;

  for (Key key = 0; key < shard.folds.size(); ++key) {
    if (shard.folds[key].totals().rows > 0) folds.emplace(key, std::move(shard.folds[key]));
  }
  SummarizedData result{std::move(shard.schema), {}, shard.rows_dropped};
  result.candidates.push_back({std::move(shard.basis), std::move(folds), {}});
  return result;
}

}  // namespace basisfit
