#include "table/csv/csv_file.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "table/csv/cells.h"
#include "table/csv/records.h"
#include "table/names.h"

namespace basisfit {

CsvFile::CsvFile(std::shared_ptr<Source> source, Dialect dialect, const ReadOptions& options)
    : source_(std::move(source)),
      dialect_(std::move(dialect)),
      options_(options),
      missing_(options) {
  if (options.remembered.empty()) return;
  NameIndex index(dialect_.names);
  for (const auto& [name, notation] : options.remembered) {
    const std::optional<std::size_t> column = index.find(name);
    if (!column) continue;
    if (name == dialect_.names[*column] || !remembered_.contains(*column)) {
      remembered_[*column] = notation;
    }
  }
}

Notation CsvFile::remembered(std::size_t column) const {
  const auto found = remembered_.find(column);
  return found == remembered_.end() ? Notation() : found->second;
}

Chunker CsvFile::chunks() const {
  return {open_text(*source_, options_.encoding), dialect_.data.offset, dialect_.delimiter,
          options_.chunk_bytes};
}

bool CsvFile::fits_one_chunk() {
  if (!fits_one_chunk_) first_profiles({});
  return *fits_one_chunk_;
}

std::vector<std::size_t> CsvFile::all_columns() const {
  std::vector<std::size_t> columns(dialect_.names.size());
  std::iota(columns.begin(), columns.end(), 0);
  return columns;
}

void CsvFile::gather_record(std::vector<ColumnProfile>& profile,
                            const std::vector<std::size_t>& open, std::string_view record) const {
  if (is_blank(record, dialect_.delimiter)) return;
  Cells cells(record, dialect_.delimiter);
  for (const std::size_t column : open) {
    while (cells.taken() < column && !cells.done()) cells.next();
    if (cells.done()) return;
    const std::string_view text = cells.next().bare();
    if (!missing_.has(text)) profile[column].add(text, options_.date_format);
  }
}

void CsvFile::gather(std::vector<ColumnProfile>& profile, std::vector<std::size_t> open,
                     Reach reach) {
  constexpr std::uint32_t kLinesBetweenChecks = 256;
  const auto is_settled = [&](std::size_t column) { return profile[column].is_settled(); };
  const auto has_value = [&](std::size_t column) { return profile[column].values > 0; };
  std::uint64_t line = dialect_.data.line;
  try {
    for (Chunker chunker = chunks(); !chunker.done() && !open.empty();) {
      const Chunk chunk = chunker.next();
      if (!fits_one_chunk_) fits_one_chunk_ = chunker.done();
      Records records(chunk.text, dialect_.delimiter);
      for (std::size_t count = 1; !open.empty() && records.next(); ++count) {
        gather_record(profile, open, records.text());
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

void CsvFile::read_first_block() {
  std::vector<ColumnProfile> profile(dialect_.names.size());
  gather(profile, all_columns(), Reach::first_block);
  first_ = std::move(profile);
  followed_.assign(first_.size(), *fits_one_chunk_);

  const auto is_shown = [&](char mark) {
    return std::ranges::any_of(first_, [&](const ColumnProfile& column) {
      return column.decimal == mark && column.kind() == ColumnKind::number;
    });
  };
  const bool point = is_shown('.');
  const bool comma = is_shown(',');
  // Between commas, "1,2" may be a list, which says nothing of the other columns.
  if (point != comma && (point || dialect_.delimiter != ',')) shared_decimal_ = point ? '.' : ',';
}

const std::vector<ColumnProfile>& CsvFile::first_profiles(std::span<const std::size_t> columns) {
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

const ColumnProfile& CsvFile::whole_profile(std::size_t column) {
  const std::scoped_lock lock(whole_mutex_);
  if (whole_.empty()) {
    std::vector<ColumnProfile> profile(dialect_.names.size());
    gather(profile, all_columns(), Reach::whole_file);
    whole_ = std::move(profile);
  }
  return whole_[column];
}

}  // namespace basisfit
