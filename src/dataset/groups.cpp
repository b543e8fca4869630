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
    const Texts& texts = *block.texts[field];
    std::vector<GroupKey> finer;
    TextIndex numbers;  // Of a row's group so far and its text, as 8 bytes.
    for (std::size_t row = 0; row < of_row.size(); ++row) {
      const double cell = block.row(row)[field];
      if (std::isnan(cell)) of_row[row] = kNone;
      if (of_row[row] == kNone) continue;
      const auto text = static_cast<std::uint32_t>(cell);
      const std::uint64_t pair = std::uint64_t{of_row[row]} << 32 | text;
      const std::uint32_t number =
          numbers.add({reinterpret_cast<const char*>(&pair), of_row[row] < (1 << 24) ? 7U : 8U});
      if (number == finer.size()) {
        const std::string own(level_key(texts[text]));
        finer.push_back(
            field == batch.field_map->groups.front() ? own : key_of({keys[of_row[row]], own}));
      }
      of_row[row] = number;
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
