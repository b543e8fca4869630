#include "dataset/groups.h"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "dataset/levels.h"

namespace basisfit {

std::vector<std::string> values_of(const GroupKey& group) {
  std::vector<std::string> values(group.empty() ? 0 : 1);
  for (const char c : group) {
    if (c == '\0') {
      values.emplace_back();
    } else {
      values.back().push_back(c);
    }
  }
  return values;
}

GroupKey key_of(const std::vector<std::string>& values) {
  return fmt::to_string(fmt::join(values, std::string_view("\0", 1)));
}

GroupKey key_of(const Block& block, std::size_t row, std::span<const std::size_t> fields) {
  GroupKey key;
  for (const std::size_t field : fields)
    key.append(field == fields.front() ? 0 : 1, '\0').append(level_key(block.text(row, field)));
  return key;
}

std::vector<std::size_t> sorted_order(const std::vector<GroupKey>& groups) {
  std::vector<std::size_t> order(groups.size());
  std::iota(order.begin(), order.end(), 0);
  // Each sort keeps the order of equal texts, so the last column goes first.
  for (std::size_t column = groups.empty() ? 0 : values_of(groups.front()).size(); column-- > 0;) {
    std::vector<std::string_view> texts;
    texts.reserve(groups.size());
    for (const std::size_t group : order) {
      std::string_view rest = groups[group];
      for (std::size_t k = 0; k < column; ++k) rest.remove_prefix(rest.find('\0') + 1);
      texts.push_back(rest.substr(0, rest.find('\0')));
    }
    const std::vector<std::size_t> before = order;
    std::ranges::transform(order_of(texts, true), order.begin(),
                           [&](std::uint32_t k) { return before[k]; });
  }
  return order;
}

std::uint32_t GroupNumbers::add(std::uint64_t codes, const GroupKey& key) {
  if (codes >= by_codes_.size()) by_codes_.resize(codes + 1, TextIndex::kAbsent);
  return by_codes_[codes] = keys_.add(key);
}

}  // namespace basisfit
