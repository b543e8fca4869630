#pragma once

#include "table/csv/sniff/sample.h"
#include "table/read_options.h"

namespace basisfit {

/// The sample of the delimiter that yields the most of the wanted columns. Failing that, one that
/// makes a plain table, and else the one under which the most lines form a regular table.
Sample best_sample(const Sampler& sampler, Position start, const ReadOptions& options);

}  // namespace basisfit
