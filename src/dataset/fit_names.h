#pragma once

#include <string>
#include <vector>

#include "dataset/groups.h"

namespace basisfit {

/// Which fits a run makes: one for each group and target, the targets varying fastest.
struct FitNames {
  std::vector<std::string> group_columns = {};
  std::vector<GroupKey> groups = {""};  ///< Sorted.
  std::vector<std::string> targets = {""};

  [[nodiscard]] std::size_t size() const { return groups.size() * targets.size(); }
  [[nodiscard]] bool is_single() const { return group_columns.empty() && targets.size() == 1; }

  /// The columns that tables lead with, and their cells for one fit.
  [[nodiscard]] std::vector<std::string> header() const;
  [[nodiscard]] std::vector<std::string> cells(std::size_t fit) const;
  /// For messages: store=7 target=sales
  [[nodiscard]] std::string name(std::size_t fit) const;
};

}  // namespace basisfit
