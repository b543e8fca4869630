#pragma once

#include <optional>
#include <string>

#include "fit/data/prepared_data.h"
#include "summary/shards/shard_set.h"

namespace basisfit {

/// The bytes of the summary file of these rows. Files without rows give an empty summary.
std::string summary_file_of(Sources sources, const DataRequest& request,
                            const std::optional<ModelSet>& like);

/// The sum of summary files, and its bytes.
ShardSet merged(const Sources& summaries);
std::string merged_file_of(const Sources& summaries);

/// True if all are summary files, false if none is, and otherwise an error.
bool are_summaries(const Sources& sources);

}  // namespace basisfit
