#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "io/source.h"

namespace basisfit {

struct Shard;

/// True if the bytes begin as a summary file does.
bool is_summary(Source& source);

/// The bytes of a summary file, which docs/formats.md describes. Requires finished folds.
std::string encode_shard(const Shard& shard);

/// A truncated, damaged or newer file is an error that names `file`.
Shard decode_shard(std::string_view bytes, const std::string& file);

Shard load_shard(Source& source);

/// Tells one unmerged shard from another.
std::uint64_t fingerprint(const Shard& shard, std::uint64_t seed);

}  // namespace basisfit
