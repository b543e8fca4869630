#include "dataset/groups.h"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include <cmath>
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

std::uint32_t GroupNumbers::of(const Block& block, std::size_t row,
                               std::span<const std::size_t> fields) {
  std::uint64_t codes = 0;
  for (const std::size_t field : fields) {
    if (std::isnan(block.row(row)[field])) return TextIndex::kAbsent;
    const auto code = static_cast<std::uint32_t>(block.row(row)[field]);
    codes = field == fields.front() ? code : pairs_.add(codes << 32 | code);
  }
  if (codes >= by_codes_.size()) by_codes_.resize(codes + 1, TextIndex::kAbsent);
  if (by_codes_[codes] == TextIndex::kAbsent) by_codes_[codes] = add(block, row, fields);
  return by_codes_[codes];
}

std::vector<std::uint32_t> GroupNumbers::of_all(const Block& block,
                                                std::span<const std::size_t> fields) {
  std::vector<std::uint32_t> groups(block.rows(), TextIndex::kAbsent);
  // With one field, a short loop finds the groups that have come before.
  const auto known = static_cast<double>(fields.size() == 1 ? by_codes_.size() : 0);
  const double* cell = block.values.data() + fields.front();
  for (std::size_t row = 0; row < groups.size(); ++row, cell += block.width) {
    if (*cell < known) groups[row] = by_codes_[static_cast<std::uint32_t>(*cell)];
  }
  for (std::size_t row = 0; row < groups.size(); ++row) {
    if (groups[row] == TextIndex::kAbsent) groups[row] = of(block, row, fields);
  }
  return groups;
}

std::uint32_t GroupNumbers::add(const Block& block, std::size_t row,
                                std::span<const std::size_t> fields) {
  if (!names_later_) {
    const std::uint32_t number = keys_.add(key_of(block, row, fields));
    size_ = keys_.size();
    return number;
  }
  for (const std::size_t field : fields)
    unnamed_.push_back(static_cast<std::uint32_t>(block.row(row)[field]));
  return size_++;
}

bool GroupNumbers::name(std::span<const Texts* const> texts) {
  names_later_ = false;
  std::vector<std::string> values(texts.size());
  for (std::size_t group = 0; group * texts.size() < unnamed_.size(); ++group) {
    for (std::size_t k = 0; k < texts.size(); ++k)
      values[k] = level_key((*texts[k])[unnamed_[group * texts.size() + k]]);
    if (keys_.add(key_of(values)) != group) return false;
  }
  unnamed_ = std::vector<std::uint32_t>();
  return true;
}

}  // namespace basisfit
