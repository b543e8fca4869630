#pragma once

#include <functional>

#include "cli/tables/list.h"

namespace basisfit {

/// One fit's rows of a table. Each starts with the fit's group and target, if there are several.
class FitRowsOut {
 public:
  using Sink = std::function<void(RowBatch&&)>;

  FitRowsOut(const TableWriter& table, std::vector<std::string> lead, Sink sink)
      : table_(table), lead_(std::move(lead)), sink_(std::move(sink)) {}

  [[nodiscard]] RowBatch batch() const { return table_.batch(lead_); }
  void write(RowBatch&& rows) const { sink_(std::move(rows)); }

 private:
  const TableWriter& table_;
  std::vector<std::string> lead_;
  Sink sink_;
};

/// A table with the columns that name a fit in front of `header`.
TableWriter table_of_fits(Output& output, const TableStyle& style, const FitNames& names,
                          const std::vector<std::string>& header);

/// Calls `write(fit, rows)` for each fit, on any thread, and writes the rows in order.
void write_each_fit(TableWriter& table, const FitNames& names,
                    const std::function<void(std::size_t, const FitRowsOut&)>& write);

using WriteModelRows = std::function<void(const Model&, const FitRowsOut&)>;

/// Writes a table that comes from the models alone, as they come. The names must outlive it.
ModelSink table_of_models(Output& output, const TableStyle& style, const FitNames& names,
                          const std::vector<std::string>& header, WriteModelRows write);

/// The same for models that are all there.
inline void write_each_model(Output& output, const TableStyle& style, const ModelSet& models,
                             const std::vector<std::string>& header, WriteModelRows write) {
  pour(models, table_of_models(output, style, models.names, header, std::move(write)));
}

}  // namespace basisfit
