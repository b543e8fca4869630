// Any bytes are either refused with an Error, or give a summary that can be saved again, merged and
// factorized. They are tried as a file, and as the body of a file whose checksum is right.

#include <zlib.h>

#include <cstdint>
#include <cstdlib>
#include <numeric>

#include "../model/mutation.h"
#include "basis/description.h"
#include "summary/elimination.h"
#include "summary/rebase.h"
#include "summary/shards/shard.h"
#include "summary/shards/shard_file.h"
#include "summary/shards/shard_set.h"
#include "support/memory.h"

namespace basisfit {
namespace {

void use(const Shard& shard) {
  Shard twin = shard;
  twin.fingerprints.clear();
  twin.basis = shard.basis.as_named(shard.schema);
  Merger merger;
  merger.add(shard, "one");
  merger.add(twin, "other");
  const Shard sum = with_baseline(merger.take());
  if (sum.folds.empty()) return;

  Summary all = sum.folds.front().blank();
  for (const Summary& fold : sum.folds) all.add(fold);
  all.finish();
  Factor factor = factorize(all).value();
  if (const auto map = sum.basis.map_to(sum.basis.as_named(sum.schema))) {
    factor = mapped(factor, *map);
  }
  std::vector<std::size_t> columns(factor.target());
  std::iota(columns.begin(), columns.end(), 0);
  const Elimination elimination(factor, columns, sum.basis.error_factors());
  if (elimination.rank() + elimination.dependent().size() != columns.size()) std::abort();
}

void try_file(std::string_view bytes) {
  ShardSet set;
  try {
    set = decode_shards(bytes, "fuzz");
    for (const Shard& shard : set.shards) use(shard);
  } catch (const Error&) {
    return;
  }
  const std::string saved = encode_shards(set);
  if (encode_shards(decode_shards(saved, "saved")) != saved) std::abort();
}

}  // namespace
}  // namespace basisfit

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  using namespace basisfit;
  std::minstd_rand draws(seed);
  if (seed % 2 == 0) return LLVMFuzzerMutate(data, size, most);
  try {
    Json document =
        parse_document({reinterpret_cast<const char*>(data), size}, Json::input_format_t::msgpack);
    mutate(document, draws);
    const auto bytes = Json::to_msgpack(document);
    if (bytes.size() <= most) return std::copy(bytes.begin(), bytes.end(), data) - data;
  } catch (const std::exception&) {
    // It is no document, so only its bytes can change.
  }
  return LLVMFuzzerMutate(data, size, most);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace basisfit;
  set_memory_limit(0x1p28);
  try_file({reinterpret_cast<const char*>(data), size});

  const Json body = Json::binary(std::vector(data, data + size));
  std::string sealed;
  Json::to_msgpack(Json::array({"basisfit-summary", 1, crc32_z(0, data, size), body}), sealed);
  try_file(sealed);
  return 0;
}
