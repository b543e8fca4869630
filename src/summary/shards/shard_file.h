#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "io/source.h"

namespace basisfit {

struct Shard;
struct ShardSet;

/// True if the bytes begin as a summary file does.
bool is_summary(Source& source);

/// The bytes of a summary file, which docs/formats.md describes. Requires finished folds.
std::string encode_shards(const ShardSet& set);

/// A truncated, damaged or newer file is an error that names `file`.
ShardSet decode_shards(std::string_view bytes, const std::string& file);

ShardSet load_shards(Source& source);

/// Tells one unmerged shard from another.
std::uint64_t fingerprint(const Shard& shard, std::uint64_t seed);

}  // namespace basisfit
