#include "cli/tables/each_table.h"

#include "table/pipeline.h"

namespace basisfit {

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
  const auto write_some = [&](std::size_t first, std::size_t end) -> Collect {
    std::vector<RowBatch> held;
    for (std::size_t fit = first; fit < end; ++fit)
      write(fit,
            {table, names.cells(fit), [&](RowBatch&& rows) { held.push_back(std::move(rows)); }});
    return [&table, all = std::move(held)]() mutable {
      for (RowBatch& rows : all) table.write(std::move(rows));
    };
  };
  if (names.size() == 1) {
    write(0, {table, names.cells(0), [&](RowBatch&& rows) { table.write(std::move(rows)); }});
  } else {
    work_in_order(names.size(), std::min(kFitsAtOnce, 1 + names.size() / kFitsAtOnce), write_some);
  }
  table.finish();
}

void write_each_model(Output& output, const TableStyle& style, const ModelSet& models,
                      const std::vector<std::string>& header,
                      const std::function<void(const Model&, const FitRowsOut&)>& write) {
  TableWriter table = table_of_fits(output, style, models.names, header);
  write_each_fit(table, models.names, [&](std::size_t fit, const FitRowsOut& rows) {
    if (models.models[fit] != nullptr) write(*models.models[fit], rows);
  });
}

}  // namespace basisfit
