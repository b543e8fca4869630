#include "dataset/events.h"

#include <set>
#include "dataset/expression.h"
#include "table/table.h"

namespace basisfit {

std::map<std::string, std::vector<double>> read_events(const std::string& path,
                                                       const ReadOptions& reading) {
  ReadOptions options;
  options.date_format = reading.date_format;
  Table table({std::make_shared<Source>(path)}, options);
  const auto first_of = [&](ColumnKind kind) -> std::optional<std::size_t> {
    for (std::size_t column = 0; column < table.names().size(); ++column) {
      if (table.kind(column) == kind &&
          (kind != ColumnKind::number || std::ranges::count(table.row_labels(), column) == 0))
        return column;
    }
    return {};
  };
  const auto dates = first_of(ColumnKind::date),
             times = dates ? dates : first_of(ColumnKind::number),
             names = first_of(ColumnKind::text);
  if (!times) {
    throw Error(fmt::format("{}: {} needs a column of dates", table.name(), option::kEvents),
                fmt::format("write a date and a name on each line, such as 2024-12-25,Christmas; "
                            "{} tells how dates are written",
                            option::kDateFormat));
  }
  std::vector<Field> fields{{*times, dates ? Reading::date : Reading::number}};
  if (dates) fields.push_back({*times, Reading::utc_offset});
  if (names) fields.push_back({*names, Reading::category});
  table.keep(fields);
  if (names) table.unify_case(*names);
  std::map<std::string, std::set<double>> days;
  table.scan(fields, [&](const std::shared_ptr<const Block>& block) {
    if (!block->incomplete.empty())
      throw Error(
          block->place(block->incomplete.front()) + ": this event lacks its date or its name",
          "fill it in, or delete the line");
    for (std::size_t row = 0; row < block->rows(); ++row) {
      const double time = block->row(row)[0] + (dates ? block->row(row)[1] : 0);
      days[names ? std::string(block->text(row, fields.size() - 1)) : "any"].insert(
          find_operation("event")->apply(time, 0));
    }
    return Work();
  });
  std::map<std::string, std::vector<double>> events;
  for (const auto& [name, own] : days) events[name].assign(own.begin(), own.end());
  return events;
}

}  // namespace basisfit
