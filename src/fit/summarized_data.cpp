#include "fit/summarized_data.h"

#include <fmt/format.h>

#include "fit/shards.h"
#include "summary/shards/shard.h"
#include "support/text.h"

namespace basisfit {
namespace {

std::vector<Summary> with_rows(std::vector<Summary> folds) {
  std::erase_if(folds, [](const Summary& fold) { return fold.totals().rows == 0; });
  return folds;
}

}  // namespace

SummarizedData summarize_data(const PreparedData& data, Factorization route) {
  Gathered gathered = gather(data.dataset(), data.bases(), route);
  if (data.test_file() != nullptr) {
    Gathered test = gather(*data.test_file(), data.bases(), Factorization::qr);
    for (std::size_t k = 0; k < data.bases().size(); ++k) {
      gathered.by_basis[k].test = std::move(test.by_basis[k].test);
    }
  }
  SummarizedData study{with_extents(data.dataset().schema(), gathered.extents),
                       {},
                       gathered.tally.dropped,
                       &data.dataset()};
  for (std::size_t k = 0; k < data.bases().size(); ++k) {
    auto& [training, test] = gathered.by_basis[k];
    study.candidates.push_back({data.bases()[k], with_rows(std::move(training)), {}});
    if (test.totals().rows > 0) study.candidates.back().test = std::move(test);
  }
  return study;
}

SummarizedData summarize_data(const Sources& summaries, Intercept intercept,
                              std::optional<std::size_t> folds) {
  Shard shard = merged(summaries);
  const std::string& name = summaries.front()->name();
  if (shard.folds.empty()) throw Error(fmt::format("{}: the summary holds no rows", name));
  if (folds && *folds != shard.folds.size()) {
    throw UsageError(
        fmt::format("--cv {}: {} has {}", *folds, name, counted(shard.folds.size(), "fold")),
        fmt::format("use --cv {}, or summarize the rows again", shard.folds.size()));
  }
  if (intercept == Intercept::none) shard = with_baseline(std::move(shard));
  SummarizedData study{std::move(shard.schema), {}, shard.rows_dropped};
  study.candidates.push_back({std::move(shard.basis), with_rows(std::move(shard.folds)), {}});
  return study;
}

}  // namespace basisfit
