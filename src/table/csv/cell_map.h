#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <utility>
#include <vector>

namespace basisfit {

/// The values of the cells seen so far in a column of categories. It is asked once per row, and is
/// several times as fast at that as std::unordered_map. The cells must outlive it.
class CellMap {
 public:
  /// The value of `cell`, which `compute()` gives if the cell is new.
  template <class Compute>
  double value_of(std::string_view cell, const Compute& compute) {
    if (2 * used_ >= slots_.size()) grow();
    Slot& slot = slot_of(cell);
    if (!slot.is_used) {
      slot = {cell, compute(), true};
      ++used_;
    }
    return slot.value;
  }

 private:
  struct Slot {
    std::string_view cell;
    double value = 0;
    bool is_used = false;
  };

  static std::uint64_t hash_of(std::string_view cell) {
    constexpr std::uint64_t kOddMultiplier = 0x9e3779b97f4a7c15;
    std::uint64_t hash = cell.size();
    const auto mix = [&](std::uint64_t word) {
      hash = (hash ^ hash >> 32 ^ word) * kOddMultiplier;
    };
    std::uint64_t word = 0;
    if (cell.size() < sizeof word) {
      for (const unsigned char byte : cell) word = word << 8 | byte;
    } else {
      for (std::size_t at = 0; at + sizeof word < cell.size(); at += sizeof word) {
        std::memcpy(&word, &cell[at], sizeof word);
        mix(word);
      }
      std::memcpy(&word, &cell[cell.size() - sizeof word], sizeof word);
    }
    mix(word);
    mix(0);
    return hash >> 32;
  }

  /// Open addressing: the cell's own slot, or the first free one after it.
  Slot& slot_of(std::string_view cell) {
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = hash_of(cell) & mask;
    while (slots_[at].is_used && slots_[at].cell != cell) at = (at + 1) & mask;
    return slots_[at];
  }

  void grow() {
    const std::size_t size = slots_.empty() ? 8 : 4 * slots_.size();
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(size))) {
      if (slot.is_used) slot_of(slot.cell) = slot;
    }
  }

  std::vector<Slot> slots_;  ///< A power of two of them, at most half in use.
  std::size_t used_ = 0;
};

}  // namespace basisfit
