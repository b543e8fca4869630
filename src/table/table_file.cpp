#include "table/table_file.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "table/cells.h"
#include "table/records.h"

namespace basisfit {

TableFile::TableFile(std::shared_ptr<Source> source, Layout layout, const ReadOptions& options)
    : source_(std::move(source)),
      layout_(std::move(layout)),
      options_(options),
      missing_(options.missing_words) {}

Chunker TableFile::chunks() const {
  return {open_text(*source_, options_.encoding), layout_.data.offset, layout_.delimiter,
          options_.chunk_bytes};
}

bool TableFile::fits_one_chunk() {
  if (!fits_one_chunk_) first_evidence({});
  return *fits_one_chunk_;
}

std::vector<std::size_t> TableFile::all_columns() const {
  std::vector<std::size_t> columns(layout_.names.size());
  std::iota(columns.begin(), columns.end(), 0);
  return columns;
}

void TableFile::gather(std::vector<Evidence>& evidence, std::vector<std::size_t> open,
                       const std::function<void(std::vector<std::size_t>&)>& narrow) {
  std::uint64_t line = layout_.data.line;
  try {
    for (Chunker chunker = chunks(); !chunker.done() && !open.empty(); narrow(open)) {
      const Chunk chunk = chunker.next();
      if (!fits_one_chunk_) fits_one_chunk_ = chunker.done();
      Records records(chunk.text, layout_.delimiter);
      while (records.next()) {
        if (is_blank(records.text(), layout_.delimiter)) continue;
        Cells cells(records.text(), layout_.delimiter);
        for (auto column = open.begin(); column != open.end() && !cells.done();) {
          const std::string_view text = cells.next().bare();
          if (cells.taken() <= *column) continue;
          if (!missing_.has(text)) evidence[*column].add(text, options_.date_format);
          ++column;
        }
      }
      line += records.lines_read();
    }
  } catch (const Fault& fault) {
    throw fault.located(name(), line);
  }
}

void TableFile::read_first_block() {
  std::vector<Evidence> evidence(layout_.names.size());
  gather(evidence, all_columns(), [](std::vector<std::size_t>& open) { open.clear(); });
  first_ = std::move(evidence);
  followed_.assign(first_.size(), *fits_one_chunk_);

  const auto is_shown = [&](char mark) {
    return std::ranges::any_of(first_, [&](const Evidence& column) {
      return column.decimal == mark && column.kind() == ColumnKind::number;
    });
  };
  const bool point = is_shown('.');
  const bool comma = is_shown(',');
  // Between commas, "1,2" may be a list, which says nothing of the other columns.
  if (point != comma && (point || layout_.delimiter != ',')) shared_decimal_ = point ? '.' : ',';
}

const std::vector<Evidence>& TableFile::first_evidence(std::span<const std::size_t> columns) {
  if (first_.empty()) read_first_block();
  std::vector<std::size_t> empty;
  for (const std::size_t column : columns) {
    if (first_[column].values == 0 && !followed_[column]) empty.push_back(column);
    followed_[column] = true;
  }
  if (empty.empty()) return first_;
  std::ranges::sort(empty);
  gather(first_, std::move(empty), [&](std::vector<std::size_t>& open) {
    std::erase_if(open, [&](std::size_t column) { return first_[column].values > 0; });
  });
  return first_;
}

const Evidence& TableFile::whole_evidence(std::size_t column) {
  const std::scoped_lock lock(whole_mutex_);
  if (whole_.empty()) {
    std::vector<Evidence> evidence(layout_.names.size());
    gather(evidence, all_columns(), [](std::vector<std::size_t>&) {});
    whole_ = std::move(evidence);
  }
  return whole_[column];
}

}  // namespace basisfit
