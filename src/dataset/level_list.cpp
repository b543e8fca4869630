#include "dataset/level_list.h"

#include <cmath>
#include <mutex>

#include "support/text_index.h"
#include "table/level_spelling.h"

namespace basisfit {

struct LevelList::Lookup {
  std::once_flag is_indexed;
  TextIndex spellings;
  std::vector<std::uint32_t> levels;  ///< By spelling.

  std::mutex mutex;
  std::shared_ptr<const Texts> last_texts;
  std::shared_ptr<const std::vector<double>> last_numbers;

  void index(const Texts& all) {
    spellings = TextIndex(all.size());
    levels.reserve(all.size());
    const auto add = [&](std::string_view text, std::uint32_t level) {
      if (spellings.add(text) == levels.size()) levels.push_back(level);
    };
    for (std::uint32_t level = 0; level < all.size(); ++level) add(all[level], level);
    // Exact spellings come first, as a model may hold both 2 and 2.0.
    for (std::uint32_t level = 0; level < all.size(); ++level) {
      const std::string_view key = level_key(all[level]);
      if (key.size() < all[level].size()) add(key, level);
    }
  }
};

LevelList::LevelList(Texts levels)
    : SharedList(std::move(levels)), lookup_(std::make_shared<Lookup>()) {}

double LevelList::number_of(std::string_view text) const {
  if (empty()) return NAN;
  std::call_once(lookup_->is_indexed, [&] { lookup_->index(all()); });
  std::uint32_t found = lookup_->spellings.find(text);
  if (found == TextIndex::kAbsent) found = lookup_->spellings.find(level_key(text));
  return found == TextIndex::kAbsent ? NAN : static_cast<double>(lookup_->levels[found]);
}

std::shared_ptr<const std::vector<double>> LevelList::numbers_of(
    const std::shared_ptr<const Texts>& texts) const {
  if (empty()) return std::make_shared<std::vector<double>>(texts->size(), NAN);
  const std::scoped_lock lock(lookup_->mutex);
  if (lookup_->last_texts == texts) return lookup_->last_numbers;
  const auto numbers = std::make_shared<std::vector<double>>();
  numbers->reserve(texts->size());
  // A file that is sorted by its levels needs no index of them.
  for (std::size_t k = 0; k < texts->size(); ++k) {
    const std::string& text = (*texts)[k];
    numbers->push_back(k < size() && all()[k] == text ? static_cast<double>(k) : number_of(text));
  }
  lookup_->last_texts = texts;
  return lookup_->last_numbers = numbers;
}

}  // namespace basisfit
