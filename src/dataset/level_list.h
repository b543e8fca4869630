#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "support/shared_list.h"
#include "table/block.h"

namespace basisfit {

/// The levels of a category, which may be millions. Copies share them, and what is looked up.
class LevelList : public SharedList<std::string> {
 public:
  LevelList() = default;
  LevelList(Texts levels);  // NOLINT(google-explicit-constructor)

  /// The number of the level that a cell with this text has, or NaN.
  [[nodiscard]] double number_of(std::string_view text) const;

  /// The same for each text. The answer is kept, as the blocks of a table share their texts.
  [[nodiscard]] std::shared_ptr<const std::vector<double>> numbers_of(
      const std::shared_ptr<const Texts>& texts) const;

 private:
  struct Lookup;
  std::shared_ptr<Lookup> lookup_;
};

}  // namespace basisfit
