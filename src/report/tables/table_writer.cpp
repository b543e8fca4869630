#include "report/tables/table_writer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <unordered_map>

#include <map>
#include "report/status_line.h"
#include "support/messages.h"
#include "support/text.h"

namespace basisfit {
namespace {

/// The header's cells, all different: the second "x" becomes "x_2", if no other is called that.
std::vector<std::string> unique_cells(std::vector<std::string> names, const Spelling& spelling) {
  std::unordered_map<std::string, std::size_t> uses;
  for (const std::string& name : names) uses[spelling.cell(name)] = 0;
  std::vector<std::string> renamed;
  for (std::string& name : names) {
    std::string cell = spelling.cell(name);
    if (std::size_t& count = uses[cell]; ++count > 1) {
      const auto numbered = [&] { return fmt::format("{}_{}", name, count); };
      while (uses.contains(spelling.cell(numbered()))) ++count;
      renamed.push_back(numbered());
      cell = spelling.cell(renamed.back());
      uses[cell] = 1;
    }
    name = std::move(cell);
  }
  if (!renamed.empty()) note("repeated names in the output's header became " + listed(renamed));
  return names;
}

}  // namespace

std::optional<Format> format_by_name(const Output& file) {
  static const std::map<std::string, Format> formats{{".csv", Format::csv},
                                                     {".tsv", Format::tsv},
                                                     {".json", Format::json},
                                                     {".md", Format::markdown},
                                                     {".tex", Format::latex}};
  const auto found = formats.find(extension_of(file.path()));
  return found == formats.end() ? std::nullopt : std::optional(found->second);
}

Format format_of(const Output& output, const TableStyle& style) {
  return style.format.value_or(output.is_terminal() ? Format::table
                                                    : format_by_name(output).value_or(Format::csv));
}

TableWriter::TableWriter(Output& output, std::vector<std::string> header, const TableStyle& style)
    : output_(output) {
  Spelling spelling{format_of(output, style), style.verbatim, output.is_terminal(), {}};
  for (const std::string& name : header) {
    if (spelling.guards(name)) warn_of_formula(name);
  }
  spelling.names = unique_cells(std::move(header), spelling);
  if (is_for_reading(spelling.format)) aligner_.emplace(spelling.names, spelling.format);
  if (spelling.format == Format::table && spelling.terminal) aligner_->drop_empty_columns();
  spelling_ = std::make_shared<const Spelling>(std::move(spelling));
}

void TableWriter::fit_to_terminal(std::size_t needed) {
  if (aligner_ && spelling_->format == Format::table && output_.is_terminal())
    aligner_->limit_width(terminal_columns(), needed);
}

void TableWriter::write(RowBatch&& rows) {
  std::string_view bytes = rows.bytes_;
  if (bytes.empty()) return;
  if (!rows.first_formula_.empty()) warn_of_formula(rows.first_formula_);
  if (!started_) {
    start();
    if (spelling_->format == Format::json) bytes.remove_prefix(1);
  }
  output_.write(aligner_ ? aligner_->add(bytes) : bytes);
}

void TableWriter::rule() {
  if (aligner_) output_.write(aligner_->rule());
}

void TableWriter::finish() {
  if (!started_) start();
  if (aligner_) output_.write(aligner_->release());
  if (spelling_->format == Format::latex) output_.write("\\hline\n\\end{tabular}\n");
  if (spelling_->format == Format::json) output_.write("\n]\n");
}

void TableWriter::start() {
  started_ = true;
  if (spelling_->format == Format::json) {
    output_.write("[");
  } else if (!aligner_) {
    const char* separator = spelling_->format == Format::csv ? "," : "\t";
    output_.write(fmt::format("{}\n", fmt::join(spelling_->names, separator)));
  }
}

void TableWriter::warn_of_formula(std::string_view text) {
  if (std::exchange(warned_, true)) return;
  warn(
      fmt::format("text that a spreadsheet would run as a formula, such as {}, got a leading "
                  "apostrophe; {} leaves it as it is",
                  in_quotes(text), option::kVerbatim));
}

}  // namespace basisfit
