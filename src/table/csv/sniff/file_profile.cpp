#include "table/csv/sniff/file_profile.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "table/csv/cells.h"
#include "table/csv/records.h"
#include "table/names.h"

namespace basisfit {

FileProfile::FileProfile(const CsvFile& file) : file_(file) {
  const std::vector<std::string>& names = file.dialect().names;
  NameIndex index(names);
  for (const auto& [name, notation] : file.options().remembered) {
    const std::optional<std::size_t> column = index.find(name);
    if (column && (name == names[*column] || !remembered_.contains(*column))) {
      remembered_[*column] = &notation;
    }
  }
}

Notation FileProfile::remembered(std::size_t column) const {
  const auto found = remembered_.find(column);
  return found == remembered_.end() ? Notation() : *found->second;
}

bool FileProfile::fits_one_chunk() {
  if (!fits_one_chunk_) read_first_chunk();
  return fits_one_chunk_ == true;
}

const std::vector<ColumnProfile>& FileProfile::start(std::span<const std::size_t> columns) {
  if (start_.empty()) read_first_chunk();
  std::vector<std::size_t> empty;
  for (const std::size_t column : columns) {
    if (start_[column].values == 0 && !followed_[column]) empty.push_back(column);
    followed_[column] = true;
  }
  std::ranges::sort(empty);
  if (!empty.empty()) gather(start_, std::move(empty), Reach::first_value);
  return start_;
}

const std::vector<ColumnProfile>& FileProfile::whole() {
  if (whole_.empty()) whole_ = gather_all(Reach::whole_file);
  return whole_;
}

void FileProfile::read_first_chunk() {
  start_ = gather_all(Reach::first_chunk);
  followed_.assign(start_.size(), fits_one_chunk_ == true);
  numbers_taken_as_dates_ = std::ranges::count_if(start_, &ColumnProfile::is_date_of_digits);

  const auto is_shown = [&](char mark) {
    return std::ranges::any_of(start_, [&](const ColumnProfile& column) {
      return column.decimal == mark && column.kind() == ColumnKind::number;
    });
  };
  const bool point = is_shown('.');
  const bool comma = is_shown(',');
  // Between commas, "1,2" may be a list, which says nothing of the other columns.
  if (point != comma && (point || file_.dialect().delimiter != ',')) {
    shared_decimal_ = point ? '.' : ',';
  }
}

std::vector<ColumnProfile> FileProfile::gather_all(Reach reach) {
  std::vector<ColumnProfile> profiles(file_.dialect().names.size());
  std::vector<std::size_t> columns(profiles.size());
  std::iota(columns.begin(), columns.end(), 0);
  gather(profiles, std::move(columns), reach);
  return profiles;
}

void FileProfile::gather(std::vector<ColumnProfile>& profiles, std::vector<std::size_t> open,
                         Reach reach) {
  constexpr std::uint32_t kLinesBetweenChecks = 256;
  const auto is_settled = [&](std::size_t column) { return profiles[column].is_settled(); };
  const auto has_value = [&](std::size_t column) { return profiles[column].values > 0; };
  std::uint64_t line = file_.dialect().data.line;
  try {
    for (Chunker chunker = file_.chunks(); !chunker.done() && !open.empty();) {
      const Chunk chunk = chunker.next();
      if (!fits_one_chunk_) fits_one_chunk_ = chunker.done();
      Records records(chunker.done() ? file_.without_footer(chunk.text) : chunk.text,
                      file_.dialect().delimiter);
      for (std::size_t count = 1; !open.empty() && records.next(); ++count) {
        gather_record(profiles, open, records.text());
        if (reach != Reach::whole_file && count % kLinesBetweenChecks == 0) {
          std::erase_if(open, is_settled);
        }
      }
      line += records.lines_read();
      if (reach == Reach::first_chunk) return;
      if (reach == Reach::first_value) std::erase_if(open, has_value);
    }
  } catch (const Fault& fault) {
    throw fault.located(file_.name(), line);
  }
}

void FileProfile::gather_record(std::vector<ColumnProfile>& profiles,
                                const std::vector<std::size_t>& open,
                                std::string_view record) const {
  const char delimiter = file_.dialect().delimiter;
  if (is_blank(record, delimiter) || file_.repeats_header(record) || file_.is_comment_row(record))
    return;
  Cells cells(record, delimiter);
  for (const std::size_t column : open) {
    while (cells.taken() < column && !cells.done()) cells.next();
    if (cells.done()) return;
    const std::string_view text = cells.next().bare();
    if (!file_.missing().has(text)) profiles[column].add(text, file_.options().date_format);
  }
}

}  // namespace basisfit
