#include "fit/shards.h"

#include <fmt/format.h>

#include <algorithm>

#include "summary/shards/shard.h"
#include "summary/shards/shard_file.h"
#include "summary/summarize.h"
#include "support/messages.h"

namespace basisfit {
namespace {

// The rows cannot be read again by whoever fits the summary, so it is always made by QR.
Shard summarized_shard(const PreparedData& data) {
  constexpr double kCopiesToEncode = 4;
  const Basis& basis = data.bases().front();
  const auto bytes_needed = [&](double rows, double folds) {
    return kCopiesToEncode * summary_bytes(basis, rows, folds);
  };
  return shard_of(data.dataset(), basis,
                  summarize(data.dataset(), {basis}, {.bytes_needed = bytes_needed}));
}

}  // namespace

std::string summary_file_of(Sources sources, const DataRequest& request,
                            const std::optional<Model>& like) {
  try {
    return encode_shard(like ? summarized_shard(PreparedData(std::move(sources), request, *like))
                             : summarized_shard(PreparedData(std::move(sources), request)));
  } catch (const EmptyInput& cause) {
    warn(fmt::format("{}; the summary is empty", cause.what()));
    Shard empty;
    if (const auto* no_rows = dynamic_cast<const NoRows*>(&cause)) {
      empty.rows_dropped = no_rows->dropped;
    }
    return encode_shard(empty);
  }
}

Shard merged(const Sources& summaries) {
  const Phase phase("read summaries");
  Progress progress("summaries", summaries.size());
  Merger merger;
  for (const auto& source : summaries) {
    merger.add(load_shard(*source), source->name());
    progress.advance();
  }
  return merger.take();
}

std::string merged_file_of(const Sources& summaries) { return encode_shard(merged(summaries)); }

bool are_summaries(const Sources& sources) {
  const bool first = is_summary(*sources.front());
  const auto other = std::ranges::find_if(
      sources, [&](const auto& source) { return is_summary(*source) != first; });
  if (other == sources.end()) return first;
  const auto& [summary, table] =
      first ? std::pair(sources.front(), *other) : std::pair(*other, sources.front());
  throw Error(fmt::format("{} is a summary and {} is not", summary->name(), table->name()),
              "summarize the rows first, or leave the summary out");
}

}  // namespace basisfit
