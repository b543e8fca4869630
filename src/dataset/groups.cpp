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

GroupKey key_of(const Block& block, std::size_t row, std::span<const std::size_t> fields) {
  GroupKey key;
  for (const std::size_t field : fields)
    key.append(field == fields.front() ? 0 : 1, '\0').append(level_key(block.text(row, field)));
  return key;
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
