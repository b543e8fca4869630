#include "fit/data/shards.h"

#include <fmt/format.h>

#include <algorithm>

#include "fit/data/step_shard.h"
#include "fit/data/views.h"
#include "fit/side_by_side.h"
#include "summary/shards/shard.h"
#include "summary/shards/shard_file.h"
#include "summary/summarize.h"
#include "support/messages.h"

namespace basisfit {
namespace {

// The rows cannot be read again by whoever fits the summary, so it is always made by QR.
SummarizedRows summarized_by_qr(const View& view) {
  if (auto rows = view.shared ? view.shared() : std::nullopt) return std::move(*rows);
  return summarize(view.rows, view.bases, {});
}

Shard step_of(const Views& views, const Views::Lot& lot, std::size_t fit) {
  const Model* const model = views.like(lot.group, fit % views.names().targets.size());
  if (model != nullptr) return step_shard(views.of(lot, fit, {}), *model);
  throw Error(fmt::format("{}: the model has no fit for {} to take a step from", option::kLike,
                          views.names().name(fit)),
              "fit it on a sample that has every group");
}

ShardSet summarized_set(const PreparedData& data) {
  const bool is_step = data.dataset().schema().loss->family != nullptr;
  if (is_step && data.like() == nullptr) {
    throw UsageError(
        fmt::format("{} holds text, and a logistic model takes several passes",
                    in_quotes(data.dataset().schema().target)),
        fmt::format("fit a sample, and give that model to {}; each summary is then one step",
                    option::kLike));
  }
  const Views views(data, Views::For::summary_file);
  ShardSet set{views.names(), std::vector<Shard>(views.names().size())};
  side_by_side(views.lots(), "groups", data.view().bases.front(), [&](std::size_t number) {
    const Views::Lot lot = views.lot(number);
    std::optional<SummarizedRows> shared;
    if (const auto all = is_step ? std::nullopt : views.of_all_targets(lot))
      shared = summarized_by_qr(*all);
    for (std::size_t fit = lot.first_fit; fit < lot.first_fit + lot.fits; ++fit) {
      try {
        if (is_step) {
          set.shards[fit] = step_of(views, lot, fit);
          continue;
        }
        const View view = views.of(lot, fit, shared);
        set.shards[fit] = shard_of(view.rows, view.bases.front(), summarized_by_qr(view));
      } catch (const NoRows&) {
        if (set.names.is_single()) throw;
      }
    }
  });
  if (!set.names.is_single()) share_fingerprint(set);
  return set;
}

}  // namespace

std::string summary_file_of(Sources sources, const DataRequest& request,
                            const std::optional<ModelSet>& like) {
  try {
    return encode_shards(like ? summarized_set(PreparedData(std::move(sources), request, *like))
                              : summarized_set(PreparedData(std::move(sources), request)));
  } catch (const EmptyInput& cause) {
    warn(fmt::format("{}; the summary is empty", cause.what()));
    Shard empty;
    if (const auto* no_rows = dynamic_cast<const NoRows*>(&cause)) {
      empty.rows_dropped = no_rows->dropped;
    }
    return encode_shards({FitNames(), {empty}});
  }
}

ShardSet merged(const Sources& summaries) {
  const Phase phase("read summaries");
  Progress progress("summaries", summaries.size());
  SetMerger merger;
  for (const auto& source : summaries) {
    merger.add(load_shards(*source), source->name());
    progress.advance();
  }
  return merger.take();
}

std::string merged_file_of(const Sources& summaries) { return encode_shards(merged(summaries)); }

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
