#include "cli/tables/side_by_side_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <filesystem>
#include <map>
#include "cli/tables/each_table.h"
#include "model/covariance_root.h"
#include "support/error.h"
#include "support/messages.h"
#include "support/text.h"
#include "support/text_index.h"
#include "table/names.h"

namespace basisfit {
namespace {

/// The fits of several sets under one list of names.
class MatchedFits {
 public:
  MatchedFits(std::span<const ModelSet> sets, const std::vector<std::string>& files)
      : sets_(sets), groups_(sets.size()) {
    TextIndex groups, targets;
    for (std::size_t k = 0; k < sets.size(); ++k) {
      const FitNames& own = sets[k].names;
      for (const std::string& target : targets_of(sets[k])) targets.add(target);
      has_targets_ = has_targets_ || own.targets.size() > 1;
      if (own.group_columns.empty()) continue;
      if (!names.group_columns.empty() && own.group_columns != names.group_columns)
        throw Error(
            fmt::format("{} has groups by {}, and an earlier model by {}", in_quotes(files[k]),
                        listed(own.group_columns), listed(names.group_columns)),
            "show them one at a time");
      names.group_columns = own.group_columns;
      for (const GroupKey& group : own.groups) {
        groups.add(group);
        groups_[k].add(group);
      }
    }
    if (has_targets_) names.targets = std::move(targets).texts();
    if (names.group_columns.empty()) return;
    const std::vector<GroupKey> all = std::move(groups).texts();
    names.groups.clear();
    for (const std::size_t k : sorted_order(all)) names.groups.push_back(all[k]);
  }

  /// Null if that set has no such fit.
  [[nodiscard]] const Model* model(std::size_t fit, std::size_t set) const {
    const std::vector<std::string> targets = targets_of(sets_[set]);
    const std::size_t target =
        has_targets_ ? std::ranges::find(targets, names.targets[fit % names.targets.size()]) -
                           targets.begin()
                     : 0;
    const std::size_t group = sets_[set].names.group_columns.empty()
                                  ? 0
                                  : groups_[set].find(names.groups[fit / names.targets.size()]);
    return target == targets.size() || group == TextIndex::kAbsent
               ? nullptr
               : sets_[set].models[group * targets.size() + target];
  }

  FitNames names;

 private:
  static std::vector<std::string> targets_of(const ModelSet& models) {
    return models.names.targets.size() > 1 ? models.names.targets
                                           : std::vector{models.first().schema.target};
  }

  std::span<const ModelSet> sets_;
  std::vector<TextIndex> groups_;
  bool has_targets_ = false;
};

/// For each name, in the order in which the models first have them, its number in each model.
std::vector<std::vector<NamedNumber>> matched_numbers(std::span<const Model* const> models,
                                                      const Compared& comparison) {
  std::vector<std::vector<NamedNumber>> rows;
  TextIndex places;
  for (std::size_t k = 0; k < models.size(); ++k) {
    if (models[k] == nullptr) continue;
    for (const NamedNumber& number : comparison.of(*models[k])) {
      const std::size_t place = places.add(number.name);
      if (place == rows.size()) rows.emplace_back(models.size(), NamedNumber{number.name, NAN});
      rows[place][k] = number;
    }
  }
  return rows;
}

void add_journal_rows(RowBatch& rows, const std::vector<NamedNumber>& numbers) {
  rows.text(numbers.front().name);
  for (const NamedNumber& number : numbers) rows.rounded(static_cast<double>(number.value));
  rows.end_row();
  if (std::ranges::all_of(numbers,
                          [](const NamedNumber& number) { return std::isnan(number.std_error); }))
    return;
  rows.text("");
  for (const NamedNumber& number : numbers) rows.rounded(number.std_error, true);
  rows.end_row();
}

/// What kind of model it is, by the names of those rows. The most usual kind has empty texts.
std::vector<std::pair<std::string, std::string>> kind_of(const Model& model) {
  const Schema& schema = model.schema;
  std::vector<std::string> absorbed;
  for (const PartSpec& spec : model.basis.specs()) {
    if (spec.is_absorbed()) absorbed.push_back(schema.inputs[spec.inputs.front()].column());
  }
  const Loss& loss = *schema.loss;
  return {{"target", schema.log_target ? "log(" + schema.target + ")" : schema.target},
          {"model", loss.quantile     ? fmt::format("quantile {}", *loss.quantile)
                    : loss.reweighs() ? std::string(loss.name)
                                      : ""},
          {"absorbed", fmt::format("{}", fmt::join(absorbed, ", "))},
          {"errors", model.uncertainty ? model.uncertainty->name : ""}};
}

void add_journal_foot(RowBatch& rows, std::span<const Model* const> models) {
  for (const auto& [key, label] :
       {std::pair("rows", "rows"), {"r2", "R²"}, {"r2_within", "R² within"}}) {
    const bool is_count = std::string_view(key) == "rows";
    std::vector<double> values(models.size(), NAN);
    for (std::size_t k = 0; k < models.size(); ++k) {
      if (models[k] != nullptr && models[k]->record &&
          (is_count || models[k]->schema.loss->is_gaussian()))
        values[k] = models[k]->record->statistic(key);
    }
    if (std::ranges::all_of(values, [](double value) { return std::isnan(value); })) continue;
    rows.text(label);
    for (const double value : values) is_count ? rows.number(value) : rows.rounded(value);
    rows.end_row();
  }
  std::map<std::string, std::vector<std::string>> kinds;
  for (std::size_t k = 0; k < models.size(); ++k) {
    if (models[k] == nullptr) continue;
    for (auto& [name, text] : kind_of(*models[k]))
      kinds.try_emplace(name, models.size()).first->second[k] = std::move(text);
  }
  for (const auto& [name, texts] : kinds) {
    const auto is_usual = [&, is_target = name == "target",
                           first = texts.front()](const std::string& text) {
      return text.empty() || (is_target && text == first);
    };
    if (std::ranges::all_of(texts, is_usual)) continue;
    rows.text(name);
    for (const std::string& text : texts) rows.text(text);
    rows.end_row();
  }
}

}  // namespace

Compared weights_compared(bool only_nonzero) {
  return {"term", true, [only_nonzero](const Model& model) {
            std::vector<double> errors = printed_errors(model);
            if (model.weak) {
              warn(
                  "a model with weak instruments has no valid standard errors; show it alone for "
                  "its intervals");
              std::ranges::fill(errors, NAN);
            }
            std::vector<NamedNumber> numbers;
            std::size_t j = model.first_printed();
            for (std::string& name : model.printed_names()) {
              if (!only_nonzero || model.weights[j] != 0 || j == 0)
                numbers.push_back({std::move(name), model.weights[j], errors[j]});
              ++j;
            }
            return numbers;
          }};
}

Compared statistics_compared() {
  return {"statistic", false, [](const Model& model) {
            const FitRecord record = model.record.value_or(FitRecord());
            std::vector<NamedNumber> numbers;
            numbers.reserve(record.statistics.size());
            for (const auto& [name, value] : record.statistics)
              numbers.push_back({std::string(name), value});
            return numbers;
          }};
}

std::vector<std::string> names_of_files(const std::vector<std::string>& paths) {
  std::vector<std::filesystem::path> names, folders;
  for (const std::filesystem::path path : paths) {
    names.push_back(path == "-" ? "stdin"
                                : (extension_of(path) == ".gz" ? path.stem() : path).stem());
    folders.push_back(path.lexically_normal().parent_path());
  }
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    const std::vector<std::filesystem::path> before = names;
    for (std::size_t k = 0; k < names.size(); ++k) {
      if (std::ranges::count(before, before[k]) == 1 || !folders[k].has_filename()) continue;
      names[k] = folders[k].filename() / names[k];
      folders[k] = folders[k].parent_path();
      has_grown = true;
    }
  }
  std::vector<std::string> texts(names.begin(), names.end());
  make_distinct(texts);
  return texts;
}

void write_side_by_side(Output& output, const TableStyle& style, std::span<const ModelSet> sets,
                        const std::vector<std::string>& names, const Compared& comparison) {
  const Format format = format_of(output, style);
  const bool is_journal =
      comparison.has_errors && (format == Format::markdown || format == Format::latex);
  std::vector<std::string> header{comparison.heading};
  for (const std::string& name : names) {
    header.push_back(name);
    if (comparison.has_errors && !is_journal) header.push_back(name + "_std_error");
  }
  const MatchedFits fits(sets, names);
  TableWriter table = table_of_fits(output, style, fits.names, header);
  for (std::size_t fit = 0; fit < fits.names.size(); ++fit) {
    std::vector<const Model*> models(sets.size());
    for (std::size_t k = 0; k < sets.size(); ++k) models[k] = fits.model(fit, k);
    RowBatch rows = table.batch(fits.names.cells(fit));
    for (const std::vector<NamedNumber>& numbers : matched_numbers(models, comparison)) {
      if (is_journal) {
        add_journal_rows(rows, numbers);
        continue;
      }
      rows.text(numbers.front().name);
      for (const NamedNumber& number : numbers) {
        rows.wide_number(number.value);
        if (comparison.has_errors) rows.number(number.std_error);
      }
      rows.end_row();
    }
    if (is_journal && fit > 0) table.rule();
    table.write(std::move(rows));
    if (!is_journal) continue;
    table.rule();
    RowBatch foot = table.batch(fits.names.cells(fit));
    add_journal_foot(foot, models);
    table.write(std::move(foot));
  }
  table.finish();
}

}  // namespace basisfit
