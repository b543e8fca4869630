#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

namespace basisfit {

/// Numbers distinct whole numbers from 0, as they come: `TextIndex` for keys that are no texts.
class KeyIndex {
 public:
  KeyIndex() = default;
  explicit KeyIndex(std::size_t expected) : slots_(std::bit_ceil(2 * expected + 2), kFree) {
    keys_.reserve(expected);
  }

  /// The count of keys, if it is none of them.
  [[nodiscard]] std::size_t find(std::uint64_t key) const {
    return slots_.empty() ? 0 : std::min<std::size_t>(slots_[slot_of(key)] & mask(), keys_.size());
  }

  /// Returns its number, whether or not it is new.
  std::uint32_t add(std::uint64_t key) {
    if (2 * keys_.size() >= slots_.size()) grow();
    std::uint32_t& slot = slots_[slot_of(key)];
    if (slot == kFree) {
      slot = tag_of(key) | static_cast<std::uint32_t>(keys_.size());
      keys_.push_back(key);
    }
    return slot & mask();
  }

  /// Starts loading what `find` and `add` will need.
  [[gnu::always_inline]] void prefetch(std::uint64_t key) const {
    if (!slots_.empty()) __builtin_prefetch(&slots_[home_of(key)]);
  }

  [[nodiscard]] std::size_t size() const { return keys_.size(); }
  [[nodiscard]] const std::vector<std::uint64_t>& keys() const { return keys_; }

 private:
  static constexpr std::uint32_t kFree = UINT32_MAX;
  static constexpr std::uint64_t kSpread = 0x9e3779b97f4a7c15;  ///< 2⁶⁴ over the golden ratio.

  [[nodiscard]] std::uint32_t mask() const { return static_cast<std::uint32_t>(slots_.size() - 1); }

  [[nodiscard]] std::size_t home_of(std::uint64_t key) const {
    return key * kSpread >> std::countl_zero(slots_.size() - 1);
  }

  /// More of the hash, in the bits of a slot that its number leaves. It tells most keys apart
  /// without a wait for `keys_`.
  [[nodiscard]] std::uint32_t tag_of(std::uint64_t key) const {
    return static_cast<std::uint32_t>(key * kSpread >> 8) & ~mask();
  }

  /// Open addressing: the key's own slot, or the first free one after it.
  [[nodiscard]] std::size_t slot_of(std::uint64_t key) const {
    const auto holds_key = [&, tag = tag_of(key)](std::uint32_t slot) {
      return (slot & ~mask()) == tag && keys_[slot & mask()] == key;
    };
    std::size_t at = home_of(key);
    while (slots_[at] != kFree && !holds_key(slots_[at])) at = (at + 1) & mask();
    return at;
  }

  void grow() {
    slots_.assign(std::max<std::size_t>(16, 4 * slots_.size()), kFree);
    for (std::uint32_t k = 0; k < keys_.size(); ++k)
      slots_[slot_of(keys_[k])] = tag_of(keys_[k]) | k;
  }

  std::vector<std::uint32_t> slots_;  ///< A power of two of them, at most half in use.
  std::vector<std::uint64_t> keys_;
};

}  // namespace basisfit
