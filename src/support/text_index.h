#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace basisfit {

/// Numbers distinct texts from 0, as they come. It is asked once per row for a category, and is
/// several times as fast at that as std::unordered_map.
class TextIndex {
 public:
  static constexpr std::uint32_t kAbsent = UINT32_MAX;

  TextIndex() = default;
  explicit TextIndex(std::size_t expected) : slots_(std::bit_ceil(2 * expected + 2)) {
    texts_.reserve(expected);
  }

  [[nodiscard]] std::uint32_t find(std::string_view text) const {
    return slots_.empty() ? kAbsent : slots_[place_of(key_of(text), text)].number;
  }

  /// Returns its number, whether or not it is new.
  std::uint32_t add(std::string_view text) {
    if (2 * texts_.size() >= slots_.size()) grow();
    const std::uint64_t key = key_of(text);
    Slot& slot = slots_[place_of(key, text)];
    if (slot.number == kAbsent) {
      slot = {key, static_cast<std::uint32_t>(texts_.size())};
      texts_.emplace_back(text);
    }
    return slot.number;
  }

  [[nodiscard]] std::size_t size() const { return texts_.size(); }
  [[nodiscard]] const std::vector<std::string>& texts() const& { return texts_; }
  [[nodiscard]] std::vector<std::string> texts() && { return std::move(texts_); }

 private:
  static constexpr std::uint64_t kOddMultiplier = 0x9e3779b97f4a7c15;

  struct Slot {
    std::uint64_t key = 0;
    std::uint32_t number = kAbsent;
  };

  template <class Word>
  static std::uint64_t word_at(std::string_view text, std::size_t at) {
    Word word = 0;
    std::memcpy(&word, text.data() + at, sizeof word);
    return word;
  }

  /// A text of under 8 bytes is its own key, with its length on top. A longer one gets a hash.
  static std::uint64_t key_of(std::string_view text) {
    const std::uint64_t size = text.size();
    if (size == 0) return 0;
    if (size < 4) {
      return size << 56 | word_at<std::uint8_t>(text, 0) |
             word_at<std::uint8_t>(text, size / 2) << 8 |
             word_at<std::uint8_t>(text, size - 1) << 16;
    }
    if (size < 8) {
      return size << 56 | word_at<std::uint32_t>(text, 0) |
             word_at<std::uint32_t>(text, size - 4) << 8 * (size - 4);
    }
    std::uint64_t hash = size;
    for (std::size_t at = 0; at < size; at += 8) {
      hash = (hash ^ word_at<std::uint64_t>(text, std::min<std::size_t>(at, size - 8))) *
             kOddMultiplier;
      hash ^= hash >> 32;
    }
    return hash | 1ULL << 63;
  }

  /// Open addressing: the text's own slot, or the first free one after it.
  [[nodiscard]] std::size_t place_of(std::uint64_t key, std::string_view text) const {
    const std::size_t mask = slots_.size() - 1;
    for (std::size_t at = key * kOddMultiplier >> std::countl_zero(std::uint64_t{mask});;
         at = (at + 1) & mask) {
      const Slot& slot = slots_[at];
      if (slot.number == kAbsent ||
          (slot.key == key && (text.size() < 8 || texts_[slot.number] == text)))
        return at;
    }
  }

  void grow() {
    const std::size_t size =
        std::max<std::size_t>(8, slots_.size() * (slots_.size() < (1 << 16) ? 4 : 2));
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(size))) {
      if (slot.number != kAbsent) slots_[place_of(slot.key, texts_[slot.number])] = slot;
    }
    texts_.reserve(size / 2);
  }

  std::vector<Slot> slots_;  ///< A power of two of them, at most half in use.
  std::vector<std::string> texts_;
};

}  // namespace basisfit
