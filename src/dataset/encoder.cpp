#include "dataset/encoder.h"

#include <fmt/format.h>

#include "support/text.h"

namespace basisfit {

Encoder::Encoder(const Schema& schema, Unseen unseen) : schema_(schema), unseen_(unseen) {
  for (std::size_t index = 0; index < schema.inputs.size(); ++index) {
    const Input& input = schema.inputs[index];
    if (input.fill) filled_.push_back(index);
    if (input.positive) positive_.push_back(index);
    if (!input.is_category()) continue;
    auto& numbers = level_numbers_[index];
    for (std::size_t level = 0; level < input.levels.size(); ++level) {
      numbers.emplace(input.levels[level], static_cast<double>(level));
    }
    // Exact spellings come first, as an older model may hold both 2 and 2.0.
    for (std::size_t level = 0; level < input.levels.size(); ++level) {
      numbers.emplace(level_key(input.levels[level]), static_cast<double>(level));
    }
  }
}

UnseenByInput Encoder::encode(Batch& batch) const {
  const Block& block = *batch.block;
  for (const std::size_t row : block.incomplete) {
    for (std::size_t input = 0; input < schema_.inputs.size(); ++input) {
      const bool stays_missing = std::isnan(block.row(row)[input]) && !schema_.inputs[input].fill;
      if (stays_missing) batch.keys[row].has_inputs = false;
    }
  }
  const bool has_gaps_to_fill = !filled_.empty() && !block.incomplete.empty();
  if (level_numbers_.empty() && positive_.empty() && !has_gaps_to_fill) return {};

  batch.encoded = block.values;
  UnseenByInput unseen;
  for (const auto& entry : level_numbers_) number_levels(batch, entry.first, unseen);
  for (const std::size_t input : positive_) require_positive(batch, input);
  for (const std::size_t row : block.incomplete) {
    for (const std::size_t input : filled_) {
      if (!std::isnan(block.row(row)[input])) continue;
      batch.encoded[row * block.width + input] = *schema_.inputs[input].fill;
    }
  }
  return unseen;
}

void Encoder::number_levels(Batch& batch, std::size_t input, UnseenByInput& unseen) const {
  if (batch.rows() == 0) return;
  const std::vector<std::string>& texts = batch.block->texts[input];
  const auto& numbers = level_numbers_.at(input);
  std::vector<double> level_of_text;
  for (const std::string& text : texts) {
    auto found = numbers.find(text);
    if (found == numbers.end()) found = numbers.find(level_key(text));
    level_of_text.push_back(found == numbers.end() ? NAN : found->second);
  }
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    double& cell = batch.encoded[row * batch.block->width + input];
    if (std::isnan(cell)) continue;
    const auto text = static_cast<std::size_t>(cell);
    cell = level_of_text[text];
    if (std::isnan(cell) && batch.keys[row].role != Role::left_out) {
      cell = unseen_level(batch, row, input, texts[text]);
      if (unseen[input].count++ == 0) unseen[input].first = texts[text];
    }
    if (std::isnan(cell)) batch.keys[row].has_inputs = false;
  }
}

double Encoder::unseen_level(const Batch& batch, std::size_t row, std::size_t input,
                             const std::string& text) const {
  const bool training = batch.keys[row].role == Role::training;
  if (!training && unseen_ != Unseen::error) return unseen_ == Unseen::baseline ? 0 : NAN;
  const Input& column = schema_.inputs[input];
  const std::string nearest = suggestion(text, column.levels);
  throw Error(fmt::format("{}: column {}: the model has not seen the level {}",
                          batch.block->place(row), in_quotes(column.name), in_quotes(text)),
              fmt::format("{}{}{}", nearest, nearest.empty() ? "" : " Otherwise ",
                          training ? "give --like a model that was fitted on every level"
                                   : "use --unseen missing for an empty prediction, or "
                                     "--unseen baseline for the first level"));
}

void Encoder::require_positive(Batch& batch, std::size_t input) const {
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    double& cell = batch.encoded[row * batch.block->width + input];
    if (!(cell <= 0)) continue;
    if (batch.keys[row].role != Role::left_out) {
      throw Error(fmt::format("{}: column {}: {} has no logarithm", batch.block->place(row),
                              in_quotes(schema_.inputs[input].name), cell),
                  "log() needs values above 0; --na can mark this one as missing");
    }
    cell = NAN;
    batch.keys[row].has_inputs = false;
  }
}

}  // namespace basisfit
