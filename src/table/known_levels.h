#pragma once

#include <map>
#include <memory>
#include <mutex>
#include "support/text_index.h"

namespace basisfit {

/// The levels that the blocks so far have had, for the threads that parse later ones. Rows in no
/// order would otherwise list thousands of the same texts again in each block.
///
/// The cell of a known level holds −1 less its number here, in place of an index into the block's
/// own texts. Which cells those are depends on the threads, but the numbers that levels get do not.
class KnownLevels {
 public:
  static double cell_of(std::uint32_t number) { return -1.0 - number; }
  static std::uint32_t number_in(double cell) { return static_cast<std::uint32_t>(-1 - cell); }

  /// Null at first.
  [[nodiscard]] std::shared_ptr<const TextIndex> latest() const {
    const std::scoped_lock lock(mutex_);
    return latest_;
  }

  /// Tells that a block has listed so many of `all` anew. It copies them once that has cost as
  /// much.
  void add_repeats(std::size_t repeats, const TextIndex& all) {
    constexpr std::size_t kWorthSharing = 256;
    if (all.size() < kWorthSharing || (repeats_ += repeats) < all.size()) return;
    repeats_ = 0;
    // Cells are looked up as they are written, where a quote is doubled.
    const auto has_quote = [](const std::string& text) { return text.find('"') != text.npos; };
    if (std::ranges::any_of(all.texts(), has_quote)) return;
    auto copy = std::make_shared<const TextIndex>(all);
    const std::scoped_lock lock(mutex_);
    latest_.swap(copy);
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const TextIndex> latest_;
  std::size_t repeats_ = 0;
};

/// By field.
using KnownByField = std::map<std::size_t, const KnownLevels*>;

}  // namespace basisfit
