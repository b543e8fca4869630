#include "table/combinations.h"

#include <cmath>
#include "support/key_index.h"
#include "support/text_index.h"
#include "table/level_spelling.h"

namespace basisfit {

CombinedFields::CombinedFields(const std::vector<Field>& fields, const Combinations& combinations)
    : fields_(fields), plain_(fields) {
  for (std::size_t k = 0; k < fields.size(); ++k) {
    const auto found = combinations.find(fields[k].column);
    if (found == combinations.end()) continue;
    plain_[k] = {found->second.front(), Reading::category};
    parts_[k] = {k};
    for (const std::size_t column : std::span(found->second).subspan(1)) {
      parts_[k].push_back(plain_.size());
      plain_.push_back({column, Reading::category});
    }
  }
}

std::shared_ptr<Block> CombinedFields::combined(const Block& block) const {
  auto result = std::make_shared<Block>(block);
  const std::size_t width = result->width = fields_.size();
  result->texts.resize(width);
  result->values.resize(block.rows() * width);
  for (std::size_t row = 0; row < block.rows(); ++row)
    std::copy_n(block.row(row), width, &result->values[row * width]);
  for (const auto& [field, parts] : parts_) {
    const bool is_copied = fields_[field].reading == Reading::verbatim;
    KeyIndex pairs;
    std::vector<double> cells;  // By the number of a combination.
    Texts texts;
    for (std::size_t row = 0; row < block.rows(); ++row) {
      double& cell = result->values[row * width + field];
      if (std::ranges::any_of(parts,
                              [&](std::size_t part) { return std::isnan(block.row(row)[part]); })) {
        cell = is_copied ? static_cast<double>(result->verbatim.size()) : NAN;
        if (is_copied) result->verbatim += '\0';
        continue;
      }
      std::uint64_t number = UINT32_MAX;
      for (const std::size_t part : parts)
        number = pairs.add(number << 32 | static_cast<std::uint32_t>(block.row(row)[part]));
      cells.resize(std::max<std::size_t>(cells.size(), number + 1), NAN);
      if (std::isnan(cells[number])) {
        // A colon within a level is escaped, so that no two combinations share a text.
        std::string text;
        for (const std::size_t part : parts) {
          for (const char c : level_key(block.text(row, part)))
            text.append(c == ':' || c == '\\' ? 1 : 0, '\\').push_back(c);
          text += part == parts.back() ? "" : ":";
        }
        cells[number] = static_cast<double>(is_copied ? result->verbatim.size() : texts.size());
        is_copied ? result->verbatim.append(text).push_back('\0')
                  : texts.push_back(std::move(text));
      }
      cell = cells[number];
    }
    result->texts[field] = is_copied ? nullptr : std::make_shared<const Texts>(std::move(texts));
  }
  result->find_gaps();
  return result;
}

}  // namespace basisfit
