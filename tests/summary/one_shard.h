#pragma once

#include "summary/shards/shard_file.h"
#include "summary/shards/shard_set.h"

namespace basisfit {

// Files of a single shard.
inline std::string encode_shard(const Shard& shard) { return encode_shards({{}, {shard}}); }
inline Shard decode_shard(std::string_view bytes, const std::string& file) {
  return decode_shards(bytes, file).shards.front();
}
inline Shard load_shard(Source& source) { return load_shards(source).shards.front(); }

}  // namespace basisfit
