#include "dataset/encoder.h"

#include <fmt/format.h>

#include "dataset/text_targets.h"
#include "support/messages.h"
#include "support/text.h"

namespace basisfit {

namespace {

/// Makes a derived category's cells like those that are read: numbers of texts.
void number_values(Batch& batch, std::size_t input) {
  Texts texts;
  std::unordered_map<double, double> numbers;
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    double& cell = batch.encoded[row * batch.block->width + input];
    if (std::isnan(cell)) continue;
    const auto [entry, is_new] = numbers.try_emplace(cell, texts.size());
    if (is_new) texts.push_back(level_of_value(cell));
    cell = entry->second;
  }
  batch.derived_texts[input] = std::make_shared<const Texts>(std::move(texts));
}

std::string fate_of_unseen(const Input& input, Unseen rule) {
  if (input.takes_new_levels) return "it adds 0";
  if (rule == Unseen::average) return "taken as the average of the levels";
  if (rule != Unseen::baseline) return "the prediction is left empty";
  return fmt::format("taken as the baseline, {}; {} average is usually nearer the truth",
                     in_quotes(input.levels[input.first_present_level()]), option::kUnseen);
}

}  // namespace

Encoder::Encoder(const Schema& schema, Unseen unseen)
    : schema_(schema), unseen_(unseen), read_(read_inputs(schema).size()), derived_(schema) {
  if (!schema.target_levels.empty()) text_targets_ = targets_of(schema);
  for (std::size_t index = 0; index < schema.inputs.size(); ++index) {
    const Input& input = schema.inputs[index];
    if (input.fill) filled_.push_back(index);
    if (input.positive) positive_.push_back(index);
    if (input.is_category()) categories_.push_back(index);
  }
}

UnseenByInput Encoder::encode(Batch& batch) const {
  const Block& block = *batch.block;
  for (const std::size_t row : block.incomplete) {
    for (std::size_t input = 0; input < schema_.inputs.size(); ++input) {
      const Input& column = schema_.inputs[input];
      if (column.fill || column.is_derived()) continue;
      if (std::isnan(block.row(row)[input])) batch.keys[row].has_inputs = false;
    }
  }
  const bool has_gaps_to_fill = !filled_.empty() && !block.incomplete.empty();
  if (categories_.empty() && positive_.empty() && text_targets_.empty() &&
      read_ == schema_.inputs.size() && !has_gaps_to_fill)
    return {};

  batch.encoded.assign(block.values.begin(), block.values.end());
  UnseenByInput unseen;
  const auto first_derived = std::ranges::lower_bound(categories_, read_);
  for (const std::size_t input : std::span(categories_.begin(), first_derived))
    number_levels(batch, input, unseen);
  for (const std::size_t row : block.incomplete) {
    for (const std::size_t input : filled_) {
      if (input < read_ && std::isnan(block.row(row)[input]))
        batch.encoded[row * block.width + input] = *schema_.inputs[input].fill;
    }
  }
  compute(batch, derived_);
  for (const std::size_t input : std::span(first_derived, categories_.end()))
    number_levels(batch, input, unseen);
  for (const std::size_t input : positive_) require_positive(batch, input);
  for (std::size_t k = 0; k < text_targets_.size(); ++k) {
    if (const auto field = batch.field_map->targets[k])
      number_target(batch, text_targets_[k], *field);
  }
  return unseen;
}

void Encoder::derive(Batch& batch) const {
  if (read_ == schema_.inputs.size()) return;
  batch.encoded.assign(batch.block->values.begin(), batch.block->values.end());
  compute(batch, DerivedInputs(schema_, [&](std::size_t input) -> const Texts& {
            return *batch.texts(input);
          }));
}

void Encoder::compute(Batch& batch, const DerivedInputs& derived) const {
  std::vector<double> filled(offset_place(schema_, schema_.inputs.size()));
  for (std::size_t index = read_; index < schema_.inputs.size(); ++index) {
    const Input& input = schema_.inputs[index];
    const Expression& expression = derived[index];
    const std::vector<std::size_t> sources = expression.inputs();
    std::vector<double> fills;
    for (const std::size_t j : sources) {
      // An offset is missing with its date. A filled category has none of the levels that are
      // tested.
      const Input* source = j < schema_.inputs.size() ? &schema_.inputs[j] : nullptr;
      fills.push_back(source == nullptr       ? 0
                      : !source->fill         ? NAN
                      : source->is_category() ? HUGE_VAL
                                              : *source->fill);
    }
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      double* cells = &batch.encoded[row * batch.block->width];
      bool has_gap = false;
      for (std::size_t k = 0; k < sources.size(); ++k) {
        const std::size_t j = sources[k];
        filled[j] = std::isnan(cells[j]) && batch.keys[row].has_inputs ? fills[k] : cells[j];
        has_gap = has_gap || std::isnan(filled[j]);
      }
      cells[index] = expression.at(filled.data());
      if (has_gap || !std::isnan(cells[index])) continue;
      batch.keys[row].has_inputs = false;
      if (batch.keys[row].role == Role::left_out) continue;
      throw Error(
          fmt::format("{}: {} is not a finite number where {} is {}", batch.block->place(row),
                      escaped(input.name), in_quotes(schema_.inputs[sources[0]].name),
                      filled[sources[0]]),
          fmt::format("change the expression, or correct the row; {} can mark a value as missing",
                      option::kNa));
    }
    if (input.is_category()) number_values(batch, index);
  }
}

void Encoder::number_levels(Batch& batch, std::size_t input, UnseenByInput& unseen) const {
  if (batch.rows() == 0) return;
  const Texts& texts = *batch.texts(input);
  const auto numbers = schema_.inputs[input].levels.numbers_of(batch.texts(input));
  const double* const level_of_text = numbers->data();
  const std::size_t rows = batch.rows(), width = batch.block->width;
  double* const cells = &batch.encoded[input];
  // Most rows are training rows with a known level, and take a loop of their own.
  std::size_t row = 0;
  for (const RowKey* const keys = batch.keys.data(); row < rows; ++row) {
    double& cell = cells[row * width];
    const double level = std::isnan(cell) ? cell : level_of_text[static_cast<std::uint32_t>(cell)];
    if (std::isnan(level) || keys[row].role != Role::training) break;
    cell = level;
  }
  for (; row < rows; ++row) {
    double& cell = cells[row * width];
    if (std::isnan(cell)) continue;
    const auto text = static_cast<std::uint32_t>(cell);
    cell = level_of_text[text];
    if (batch.keys[row].role == Role::training && !std::isnan(cell)) continue;
    if (batch.keys[row].role == Role::test && !std::isnan(cell) && is_absent(schema_, input, cell))
      cell = NAN;
    if (std::isnan(cell) && batch.keys[row].role != Role::left_out) {
      cell = unseen_level(schema_.inputs[input], unseen_, texts[text], batch.keys[row],
                          [&] { return batch.block->place(row); });
      if (unseen[input].count++ == 0) unseen[input].first = texts[text];
    }
    if (std::isnan(cell)) batch.keys[row].has_inputs = false;
  }
}

void Encoder::number_target(Batch& batch, const Target& target, std::size_t field) {
  if (batch.rows() == 0) return;
  const Texts &texts = *batch.block->texts[field], &levels = target.levels.all();

  std::vector<double> numbers;
  numbers.reserve(texts.size());
  for (const std::string& text : texts)
    numbers.push_back(static_cast<double>(level_of_target(levels, text)));
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    double& cell = batch.encoded[row * batch.block->width + field];
    if (std::isnan(cell) || (cell = numbers[static_cast<std::size_t>(cell)]) < 2) continue;
    const std::string_view text = batch.block->text(row, field);
    throw Error(fmt::format("{}: column {}: {} is neither {} nor {}", batch.block->place(row),
                            in_quotes(target.name), in_quotes(text), in_quotes(levels[0]),
                            in_quotes(levels[1])),
                fmt::format("correct the cell, or treat it as missing with {} {}", option::kNa,
                            shell_word(std::string(text))));
  }
}

bool is_absent(const Schema& schema, std::size_t input, double level) {
  const Input& column = schema.inputs[input];
  return !column.takes_new_levels && column.is_category() &&
         level < static_cast<double>(column.level_weights.size()) &&
         column.level_weights[static_cast<std::size_t>(level)] == 0;
}

double unseen_level(const Input& column, Unseen rule, const std::string& text, RowKey& key,
                    const std::function<std::string()>& place, bool is_of_others) {
  const bool training = key.role == Role::training;
  if (!training && column.takes_new_levels) return column.new_level();
  switch (training ? Unseen::error : rule) {
    case Unseen::missing:
      return NAN;
    case Unseen::baseline:
      return static_cast<double>(column.first_present_level());
    case Unseen::average:
      if (column.level_weights.empty()) {
        throw Error(fmt::format("{} average: this model does not record how common each level was",
                                option::kUnseen),
                    fmt::format("fit it again from the rows, or use {} baseline", option::kUnseen));
      }
      key.is_averaged = true;
      return column.new_level();
    case Unseen::error:
      break;
  }
  is_of_others = is_of_others || std::ranges::count(column.levels, text) > 0;
  const std::string nearest = is_of_others ? "" : suggestion(text, column.levels.all());
  throw Error(
      fmt::format("{}: column {}: the model has not seen the level {}{}", place(),
                  in_quotes(column.name), in_quotes(text),
                  is_of_others ? " in the rows of this fit" : ""),
      fmt::format("{}{}{}", nearest, nearest.empty() ? "" : " Otherwise ",
                  training
                      ? fmt::format("give {} a model that was fitted on every level", option::kLike)
                      : fmt::format("use {} average for the mean of the levels, {} missing for an "
                                    "empty prediction, or {} baseline for the first level",
                                    option::kUnseen, option::kUnseen, option::kUnseen)));
}

void Encoder::require_positive(Batch& batch, std::size_t input) const {
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    double& cell = batch.encoded[row * batch.block->width + input];
    if (!(cell <= 0)) continue;
    if (batch.keys[row].role != Role::left_out) {
      throw Error(
          fmt::format("{}: column {}: {} has no logarithm", batch.block->place(row),
                      in_quotes(schema_.inputs[input].name), cell),
          fmt::format("log() needs values above 0; {} can mark this one as missing", option::kNa));
    }
    cell = NAN;
    batch.keys[row].has_inputs = false;
  }
}

void add_unseen(UnseenByInput& total, const UnseenByInput& more) {
  for (const auto& [input, cells] : more) {
    if (const auto [entry, added] = total.emplace(input, cells); !added) {
      entry->second.count += cells.count;
    }
  }
}

void warn_of_unseen(const UnseenByInput& unseen, const Schema& schema, const RowRules& rules) {
  for (const auto& [index, cells] : unseen) {
    const Input& input = schema.inputs[index];
    // In a prediction, new levels pass only by a rule that the user chose.
    (input.takes_new_levels || rules.purpose == Purpose::predict ? note : warn)(
        fmt::format("column {}: {} with a level that the fit has not seen, such as {}: {}",
                    in_quotes(input.name), counted(cells.count, "row"), in_quotes(cells.first),
                    fate_of_unseen(input, rules.unseen)));
  }
}

}  // namespace basisfit
