#include "dataset/groups.h"

#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/split.hpp>

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "dataset/levels.h"

namespace basisfit {

std::vector<std::string> values_of(const GroupKey& group) {
  std::vector<std::string> values;
  if (!group.empty()) boost::split(values, group, [](char c) { return c == '\0'; });
  return values;
}

GroupKey key_of(const std::vector<std::string>& values) {
  return boost::join(values, std::string(1, '\0'));
}

BatchGroups::BatchGroups(const Batch& batch) : of_row(batch.rows()) {
  const Block& block = *batch.block;
  keys = {""};
  // Each column splits the groups of those before it.
  for (const std::size_t field :
       batch.rows() > 0 ? batch.field_map->groups : std::vector<std::size_t>()) {
    const std::vector<std::string>& texts = block.texts[field];
    const bool is_first = field == batch.field_map->groups.front();
    std::vector<GroupKey> finer;
    for (std::size_t k = 0; is_first && k < texts.size(); ++k)
      finer.emplace_back(level_key(texts[k]));
    std::unordered_map<std::uint64_t, std::uint32_t> numbers;
    for (std::size_t row = 0; row < of_row.size(); ++row) {
      const double cell = block.row(row)[field];
      if (std::isnan(cell)) of_row[row] = kNone;
      if (of_row[row] == kNone) continue;
      const auto text = static_cast<std::uint32_t>(cell);
      if (is_first) {
        of_row[row] = text;
        continue;
      }
      const auto [entry, is_new] =
          numbers.try_emplace(std::uint64_t{of_row[row]} << 32 | text, finer.size());
      if (is_new) finer.push_back(key_of({keys[of_row[row]], std::string(level_key(texts[text]))}));
      of_row[row] = entry->second;
    }
    keys = std::move(finer);
  }
}

std::vector<std::size_t> sorted_order(const std::vector<GroupKey>& groups) {
  std::vector<std::vector<std::string>> values;
  values.reserve(groups.size());
  for (const GroupKey& group : groups) values.push_back(values_of(group));
  std::vector<std::vector<std::size_t>> ranks(groups.size());
  for (std::size_t column = 0; !values.empty() && column < values.front().size(); ++column) {
    std::vector<std::string> texts;
    texts.reserve(values.size());
    for (const auto& own : values) texts.push_back(own[column]);
    sort_by_value(texts);
    std::unordered_map<std::string_view, std::size_t> rank_of;
    for (const std::string& text : texts) rank_of.emplace(text, rank_of.size());
    for (std::size_t k = 0; k < groups.size(); ++k)
      ranks[k].push_back(rank_of.at(values[k][column]));
  }
  std::vector<std::size_t> order(groups.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](std::size_t a, std::size_t b) { return ranks[a] < ranks[b]; });
  return order;
}

}  // namespace basisfit
