#include "cli/tables/each_table.h"

#include "table/pipeline.h"

namespace basisfit {

namespace {

/// The rows of some fits wait for their turn, but those of the only fit need not.
Collect write_fits(TableWriter& table, const FitNames& names, std::size_t first, std::size_t end,
                   const std::function<void(std::size_t, const FitRowsOut&)>& write) {
  std::vector<RowBatch> held;
  held.reserve(end - first);
  const auto sink = [&](RowBatch&& rows) {
    if (names.size() == 1) return table.write(std::move(rows));
    held.push_back(std::move(rows));
  };
  for (std::size_t fit = first; fit < end; ++fit) write(fit, {table, names.cells(fit), sink});
  return [&table, all = std::move(held)]() mutable {
    for (RowBatch& rows : all) table.write(std::move(rows));
  };
}

}  // namespace

TableWriter table_of_fits(Output& output, const TableStyle& style, const FitNames& names,
                          const std::vector<std::string>& header) {
  // Scripts find the table's own columns by name, so a group's column gives way to them.
  std::vector<std::string> all = names.header();
  for (std::size_t k = 0; k < names.group_columns.size(); ++k) {
    if (std::ranges::count(header, all[k]) + std::ranges::count(all, all[k]) > 1) all[k] += "_data";
  }
  all.insert(all.end(), header.begin(), header.end());
  return {output, std::move(all), style};
}

void write_each_fit(TableWriter& table, const FitNames& names,
                    const std::function<void(std::size_t, const FitRowsOut&)>& write) {
  constexpr std::size_t kFitsAtOnce = 64;
  work_in_order(names.size(), std::min(kFitsAtOnce, 1 + names.size() / kFitsAtOnce),
                [&](std::size_t first, std::size_t end) {
                  return write_fits(table, names, first, end, write);
                });
  table.finish();
}

ModelSink table_of_models(Output& output, const TableStyle& style, const FitNames& names,
                          const std::vector<std::string>& header, WriteModelRows write) {
  const auto table = std::make_shared<TableWriter>(table_of_fits(output, style, names, header));
  return {[table, &names, write_rows = std::move(write)](std::size_t first,
                                                         std::span<const Model* const> models) {
            return write_fits(*table, names, first, first + models.size(),
                              [&](std::size_t fit, const FitRowsOut& rows) {
                                if (models[fit - first] != nullptr)
                                  write_rows(*models[fit - first], rows);
                              });
          },
          [table] { table->finish(); }};
}

}  // namespace basisfit
