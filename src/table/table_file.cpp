#include "table/table_file.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "table/cells.h"
#include "table/names.h"
#include "table/records.h"

namespace basisfit {

TableFile::TableFile(std::shared_ptr<Source> source, FileLayout layout, const ReadOptions& options)
    : source_(std::move(source)), layout_(std::move(layout)), options_(options), missing_(options) {
  if (options.remembered.empty()) return;
  NameIndex index(layout_.names);
  for (const auto& [name, notation] : options.remembered) {
    const std::optional<std::size_t> column = index.find(name);
    if (!column) continue;
    if (name == layout_.names[*column] || !remembered_.contains(*column)) {
      remembered_[*column] = notation;
    }
  }
}

Notation TableFile::remembered(std::size_t column) const {
  const auto found = remembered_.find(column);
  return found == remembered_.end() ? Notation() : found->second;
}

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

void TableFile::gather_record(std::vector<ColumnEvidence>& evidence,
                              const std::vector<std::size_t>& open, std::string_view record) const {
  if (is_blank(record, layout_.delimiter)) return;
  Cells cells(record, layout_.delimiter);
  for (const std::size_t column : open) {
    while (cells.taken() < column && !cells.done()) cells.next();
    if (cells.done()) return;
    const std::string_view text = cells.next().bare();
    if (!missing_.has(text)) evidence[column].add(text, options_.date_format);
  }
}

void TableFile::gather(std::vector<ColumnEvidence>& evidence, std::vector<std::size_t> open,
                       Reach reach) {
  constexpr std::uint32_t kLinesBetweenChecks = 256;
  const auto is_settled = [&](std::size_t column) { return evidence[column].is_settled(); };
  const auto has_value = [&](std::size_t column) { return evidence[column].values > 0; };
  std::uint64_t line = layout_.data.line;
  try {
    for (Chunker chunker = chunks(); !chunker.done() && !open.empty();) {
      const Chunk chunk = chunker.next();
      if (!fits_one_chunk_) fits_one_chunk_ = chunker.done();
      Records records(chunk.text, layout_.delimiter);
      for (std::size_t count = 1; !open.empty() && records.next(); ++count) {
        gather_record(evidence, open, records.text());
        if (reach != Reach::whole_file && count % kLinesBetweenChecks == 0)
          std::erase_if(open, is_settled);
      }
      line += records.lines_read();
      if (reach == Reach::first_block) return;
      if (reach == Reach::first_value) std::erase_if(open, has_value);
    }
  } catch (const Fault& fault) {
    throw fault.located(name(), line);
  }
}

void TableFile::read_first_block() {
  std::vector<ColumnEvidence> evidence(layout_.names.size());
  gather(evidence, all_columns(), Reach::first_block);
  first_ = std::move(evidence);
  followed_.assign(first_.size(), *fits_one_chunk_);

  const auto is_shown = [&](char mark) {
    return std::ranges::any_of(first_, [&](const ColumnEvidence& column) {
      return column.decimal == mark && column.kind() == ColumnKind::number;
    });
  };
  const bool point = is_shown('.');
  const bool comma = is_shown(',');
  // Between commas, "1,2" may be a list, which says nothing of the other columns.
  if (point != comma && (point || layout_.delimiter != ',')) shared_decimal_ = point ? '.' : ',';
}

const std::vector<ColumnEvidence>& TableFile::first_evidence(std::span<const std::size_t> columns) {
  if (first_.empty()) read_first_block();
  std::vector<std::size_t> empty;
  for (const std::size_t column : columns) {
    if (first_[column].values == 0 && !followed_[column]) empty.push_back(column);
    followed_[column] = true;
  }
  if (empty.empty()) return first_;
  std::ranges::sort(empty);
  gather(first_, std::move(empty), Reach::first_value);
  return first_;
}

const ColumnEvidence& TableFile::whole_evidence(std::size_t column) {
  const std::scoped_lock lock(whole_mutex_);
  if (whole_.empty()) {
    std::vector<ColumnEvidence> evidence(layout_.names.size());
    gather(evidence, all_columns(), Reach::whole_file);
    whole_ = std::move(evidence);
  }
  return whole_[column];
}

}  // namespace basisfit
