#include "table/block_cache.h"

#include <algorithm>
#include <utility>

#include "support/messages.h"
#include "table/pipeline.h"

namespace basisfit {
namespace {

constexpr std::size_t kCacheBytes = 32 << 20;

std::size_t bytes_held(const Block& block) {
  std::size_t bytes = sizeof block + block.values.capacity() * sizeof(double) +
                      block.line_offsets.capacity() * sizeof(std::uint32_t);
  for (const std::vector<std::string>& texts : block.texts) {
    for (const std::string& text : texts) bytes += sizeof(std::string) + text.size();
  }
  return bytes;
}

}  // namespace

BlockCache::Recording::Recording(std::vector<Field> fields, std::uint64_t source_bytes)
    : fields_(std::move(fields)), is_whole_(source_bytes <= 2 * kCacheBytes) {}

void BlockCache::Recording::add(const std::shared_ptr<const Block>& block) {
  if (!is_whole_) return;
  blocks_.push_back(block);
  bytes_ += bytes_held(*block);
  is_whole_ = bytes_ <= kCacheBytes;
  if (!is_whole_) blocks_.clear();
}

void BlockCache::keep(Recording recording) {
  if (!recording.is_whole_) return;
  for (bytes_ += recording.bytes_; bytes_ > kCacheBytes; recordings_.pop_front()) {
    bytes_ -= recordings_.front().bytes_;
  }
  recordings_.push_back(std::move(recording));
}

bool BlockCache::replay(const std::vector<Field>& fields, const Admit& admit,
                        std::size_t most_in_flight) const {
  const auto found = std::ranges::find(recordings_, fields, &Recording::fields_);
  if (found == recordings_.end()) return false;
  const auto blocks = found->blocks_;
  Progress progress("blocks", blocks.size());
  auto next = blocks.begin();
  const auto cut = [&]() -> Parse {
    if (next == blocks.end()) return {};
    progress.advance();
    const Deliver deliver = [&admit, block = *next++] { return admit(block); };
    return [deliver] { return Deliver(deliver); };
  };
  run_pipeline(cut, std::min(most_in_flight, blocks.size()));
  return true;
}

}  // namespace basisfit
