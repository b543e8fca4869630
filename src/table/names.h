#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace basisfit {

/// Names blank columns col1, col2… by their place, and repeats of x as x_2, x_3…
/// Returns the names that were repeated.
std::vector<std::string> make_distinct(std::vector<std::string>& names);

/// Finds columns by name in constant time. The names must outlive it.
class NameIndex {
 public:
  explicit NameIndex(const std::vector<std::string>& names) : names_(names) {}

  /// The column of this exact name, else the only one that differs in case or outer spaces.
  std::optional<std::size_t> find(std::string_view name);

 private:
  const std::vector<std::string>& names_;
  // Each is filled when it is first needed.
  std::unordered_map<std::string_view, std::size_t> exact_;
  std::unordered_map<std::string, std::optional<std::size_t>> loose_;
};

}  // namespace basisfit
