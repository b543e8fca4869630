#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "report/output.h"
#include "report/tables/aligner.h"
#include "report/tables/row_batch.h"

namespace basisfit {

struct TableStyle {
  /// Default: `table` at a terminal, what a file's extension says, else CSV.
  std::optional<Format> format = std::nullopt;
  bool verbatim = false;  ///< Leave text that a spreadsheet would run as it is.
};

/// What the extension of a file says, if anything.
std::optional<Format> format_by_name(const Output& file);
Format format_of(const Output& output, const TableStyle& style);

/// Writes nothing before the first row or finish(), so that an early error leaves no header.
class TableWriter {
 public:
  /// Repeated names get a suffix; the first keeps its name.
  TableWriter(Output& output, std::vector<std::string> header, const TableStyle& style);

  /// In an aligned table at a terminal, the columns after the first `needed` are shown as far as
  /// they fit.
  void fit_to_terminal(std::size_t needed);
  [[nodiscard]] std::size_t columns_left_out() const {
    return aligner_ ? aligner_->columns_left_out() : 0;
  }

  /// May be called on any thread. Each of its rows starts with the cells of `lead`.
  [[nodiscard]] RowBatch batch(std::vector<std::string> lead = {}) const {
    return {spelling_, std::move(lead)};
  }
  void write(RowBatch&& rows);
  /// A line across the table, where the format has one.
  void rule();
  /// Ends the table. Does not commit the output.
  void finish();

 private:
  void start();
  void warn_of_formula(std::string_view text);

  Output& output_;
  std::shared_ptr<const Spelling> spelling_;
  std::optional<Aligner> aligner_;
  bool started_ = false;
  bool warned_ = false;
};

}  // namespace basisfit
