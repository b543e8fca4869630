#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "table/table.h"

namespace basisfit {

/// The blocks of recent scans of a small table, so that it is parsed once.
class BlockCache {
 public:
  /// The blocks of one scan, until they outgrow the cache.
  class Recording {
   public:
    /// `source_bytes` is the size of the files, or 0 if it is not known.
    Recording(std::vector<Field> fields, std::uint64_t source_bytes);
    void add(const std::shared_ptr<const Block>& block);

   private:
    friend BlockCache;
    std::vector<Field> fields_;
    std::vector<std::shared_ptr<const Block>> blocks_;
    std::size_t bytes_ = 0;
    bool is_whole_;
  };

  /// Takes a scan that ran to its end, in place of the oldest ones if there is no room.
  void keep(Recording recording);

  /// Scans the blocks of `fields` if they are here.
  [[nodiscard]] bool replay(const std::vector<Field>& fields, const Admit& admit,
                            std::size_t most_in_flight) const;

 private:
  std::deque<Recording> recordings_;
  std::size_t bytes_ = 0;
};

}  // namespace basisfit
