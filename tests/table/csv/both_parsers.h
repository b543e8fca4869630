#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "table/csv/block_parser.h"

namespace basisfit {

/// A chunk with a category, two numbers and a date, parsed plainly and through a CellIndex.
/// Each result is all that the parser gave, or its error, as text.
struct BothParsers {
  BothParsers(const std::shared_ptr<Source>& any_source, std::string_view chunk,
              char delimiter = ',') {
    ReadOptions options;
    options.missing_words = {"-99"};
    Dialect dialect;
    dialect.delimiter = delimiter;
    dialect.names = {"g", "a", "b", "day"};
    dialect.most_cells = 5;
    const CsvFile file(any_source, dialect, options);
    ColumnSpelling spelling;
    spelling.final_date_orders = spelling.date_orders.set();
    std::vector<ColumnReader> readers;
    for (const Field field :
         {Field{1}, {2}, {0, Reading::category}, {3, Reading::date}, {0, Reading::verbatim}}) {
      readers.emplace_back(file, field, spelling, Remedies());
    }
    const BlockParser parser(file, readers);
    plainly = outcome([&] { return parser.parse(chunk); });
    if (const auto index = CellIndex::of(chunk, delimiter)) {
      by_index = outcome([&] { return parser.parse(chunk, *index); });
    }
  }

  std::string plainly;
  std::optional<std::string> by_index;  ///< Nothing if the scanner declines the chunk.

 private:
  template <class Parse>
  static std::string outcome(const Parse& parse) try {
    ParsedChunk parsed = parse();
    Block& block = parsed.block;
    for (double& value : block.values) value = std::isnan(value) ? NAN : value;
    std::vector<Texts> texts;
    for (const auto& own : block.texts) texts.push_back(own ? *own : Texts());
    return fmt::format("{} {} {} {} {} {} {} {} {}", block.values, texts, block.verbatim,
                       block.incomplete, block.line_offsets, parsed.lines,
                       parsed.first_blank_line.value_or(~0U), parsed.marked_rows,
                       parsed.first_short_row ? parsed.first_short_row->line : ~0U);
  } catch (const Fault& fault) {
    return fault.located("", 0).what();
  }
};

}  // namespace basisfit
