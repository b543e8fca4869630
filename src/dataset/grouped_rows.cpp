#include "dataset/grouped_rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <system_error>

#include "support/memory.h"
#include "support/messages.h"
#include "support/parallel.h"
#include "support/prefetch.h"
#include "support/text.h"

namespace basisfit {
namespace {

constexpr std::size_t kRowsPerGroupBlock = 4096, kValuesPerWrite = 1 << 15;

/// Where a row came from, in the room of one double.
struct Origin {
  std::uint64_t line : 40;
  std::uint64_t file : 24;
};

[[noreturn]] void cannot_keep_rows() {
  throw Error(fmt::format("{}: cannot keep the rows in {}: {}", option::kBy,
                          escaped(temporary_folder()), std::generic_category().message(errno)),
              "set TMPDIR to a folder with room for 8 bytes per cell");
}

}  // namespace

GroupedRows::GroupedRows(Dataset dataset, GroupWork* work, bool names_later)
    : dataset_(std::move(dataset)) {
  const FieldMap& map = dataset_.field_map();
  fields_.assign(map.fields.begin(), map.fields.end() - std::ssize(map.groups));
  if (names_later) {
    dataset_.table().keep_levels(map.fields);
    groups_.put_off_names();
  } else {
    dataset_.keep_rows();
  }
  if (work != nullptr) {
    const Phase phase("read and summarize the groups");

    // More rows would leave the cache, and fewer would bring each group only one or two.
    scan(0x1p24, [&] { show_pending(*work); });
    show_pending(*work);
    end_pass();
  } else {
    keep_sorted();
  }
  if (dataset_.test_file() != nullptr)
    of_test_file_ = std::make_unique<GroupedRows>(*dataset_.test_file());
}

bool GroupedRows::name_groups() {
  const FieldMap& map = dataset_.field_map();
  std::vector<const Texts*> texts;
  texts.reserve(map.groups.size());
  for (const std::size_t field : map.groups)
    texts.push_back(&dataset_.table().levels(map.fields[field].column));
  return groups_.name(texts);
}

void GroupedRows::scan(double most_bytes, const std::function<void()>& flush) {
  most_bytes = std::min(most_bytes, free_memory() / 4);
  double bytes = 0;
  const auto work = [&](const Batch& batch) -> Collect {
    return [&, block = batch.block, keys = batch.keys] {
      take(*blocks_.emplace_back(block), keys);
      bytes += static_cast<double>(block->values.size() * sizeof(double) +
                                   keys.size() * 2 * sizeof(Pending));
      if (bytes < most_bytes) return;
      flush();
      blocks_.clear();
      bytes = 0;
    };
  };
  dataset_.without_folds().scan({.work = work, .cells = Pass::Cells::as_read, .most_in_flight = 8});
}

void GroupedRows::keep_sorted() {
  tbb::collaborative_call_once(is_sorted_, [this] {
    const Phase phase("sort into groups");
    scan(0x3p24, [this] { store_pending(true); });
    store_pending(in_file_ > 0);
    end_pass();
  });
}

void GroupedRows::end_pass() {
  is_counting_ = false;
  pending_ = PendingRows();
  sorted_ = PendingRows();
  blocks_.clear();
}

void GroupedRows::take(const Block& block, std::span<const RowKey> keys) {
  if (block.rows() > 0) texts_ = block.texts;
  const std::uint32_t file = files_.add(block.file);
  const FieldMap& map = dataset_.field_map();
  const std::vector<std::uint32_t> groups = groups_.of_all(block, map.groups);
  rows_.resize(groups_.size());
  dropped_.resize(groups_.size());
  for (const std::uint32_t row :
       is_counting_ ? std::span(block.incomplete) : std::span<const std::uint32_t>()) {
    if (groups[row] != TextIndex::kAbsent && keys[row].role == Role::left_out &&
        (!map.weight || block.row(row)[*map.weight] != 0))
      ++dropped_[groups[row]];
  }
  std::size_t count = pending_.size();
  pending_.resize(count + keys.size());
  for (std::size_t row = 0; row < keys.size(); ++row) {
    pending_[count] = {block.row(row), std::bit_cast<double>(Origin{block.line(row), file}),
                       groups[row]};
    count += keys[row].role != Role::left_out && groups[row] != TextIndex::kAbsent ? 1 : 0;
  }
  pending_.resize(count);
}

std::vector<std::uint32_t> GroupedRows::sort_pending() {
  std::vector<std::uint32_t> places(rows_.size());
  for (const Pending& row : pending_) ++places[row.group];
  for (std::size_t group = 0; is_counting_ && group < places.size(); ++group)
    rows_[group] += places[group];
  std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
  sorted_.resize(pending_.size());
  for (const Pending& row : pending_) sorted_[places[row.group]++] = row;
  pending_.clear();
  return places;
}

double* GroupedRows::copy_values(std::size_t sorted, double* out) const {
  constexpr std::size_t kRowsAhead = 16,
                        kToEndOfLine = 7;  // A row may start late in a line of the cache.
  prefetch(sorted_[std::min(sorted + kRowsAhead, sorted_.size() - 1)].values,
           fields_.size() + kToEndOfLine);
  return std::copy_n(sorted_[sorted].values, fields_.size(), out);
}

void GroupedRows::show_pending(GroupWork& work) {
  const std::vector<std::uint32_t> ends = sort_pending();
  work.expect(ends.size());
  const Schema& schema = dataset_.schema();
  // A stretch has the groups that start in it.
  const auto boundary = [&](std::size_t at) { return at == 0 ? 0 : ends[sorted_[at - 1].group]; };
  in_stretches(sorted_.size(), 8 * width(), [&](std::size_t from, std::size_t to) {
    constexpr std::size_t kRowsAtOnce = 250;
    const auto block = std::make_shared<Block>();
    block->width = fields_.size();
    Batch batch{block, {}, {}, &dataset_.field_map(), schema.log_target, &schema};
    std::vector<std::uint32_t> groups;
    for (std::size_t first = boundary(from), end = boundary(to); first < end;
         first += groups.size()) {
      groups.resize(std::min(kRowsAtOnce, end - first));
      block->values.resize(groups.size() * block->width);
      batch.keys.resize(groups.size(), {.role = Role::training});
      for (std::size_t i = 0; i < groups.size(); ++i) {
        copy_values(first + i, &block->values[i * block->width]);
        groups[i] = sorted_[first + i].group;
      }
      work.add(batch, groups);
    }
  });
}

void GroupedRows::store_pending(bool to_file) {
  const std::vector<std::uint32_t> ends = sort_pending();
  extents_.resize(ends.size());
  for (std::size_t group = 0, first = 0; group < ends.size(); first = ends[group++]) {
    if (ends[group] > first) extents_[group].push_back({in_file_ + first, ends[group] - first});
  }
  const auto gather = [&](std::size_t first, std::size_t end, double* out) {
    for (std::size_t i = first; i < end; ++i) {
      out = copy_values(i, out);
      *out++ = sorted_[i].origin;
    }
  };
  if (to_file && !file_.is_open()) file_ = temporary_file();
  if (to_file && !file_.is_open()) cannot_keep_rows();
  in_memory_.resize(to_file ? 0 : sorted_.size() * width());
  in_stretches(sorted_.size(), width(), [&](std::size_t first, std::size_t end) {
    if (!to_file) return gather(first, end, in_memory_.data() + first * width());
    const std::size_t step = 1 + kValuesPerWrite / width(), bytes = width() * sizeof(double);
    std::vector<double> piece(step * width());
    for (; first < end; first += step) {
      const std::size_t count = std::min(step, end - first);
      gather(first, first + count, piece.data());
      if (!file_.write({reinterpret_cast<const char*>(piece.data()), count * bytes},
                       (in_file_ + first) * bytes))
        cannot_keep_rows();
    }
  });
  if (to_file) in_file_ += sorted_.size();
}

std::optional<std::size_t> GroupedRows::find(const GroupKey& key) const {
  const std::uint32_t found = groups_.keys().find(key);
  if (found == TextIndex::kAbsent || rows_[found] == 0) return {};
  return found;
}

void GroupedRows::load(std::uint64_t first, std::span<double> values) const {
  if (first >= in_file_) {
    std::copy_n(&in_memory_[(first - in_file_) * width()], values.size(), values.begin());
    return;
  }
  const std::span bytes(reinterpret_cast<char*>(values.data()), values.size_bytes());
  if (file_.read(bytes, first * width() * sizeof(double)) != bytes.size()) cannot_keep_rows();
}

// Blocks end at fixed counts of rows and where the file changes, whatever the extents are.
void GroupedRows::read(std::size_t group, const std::vector<Field>& fields, const Visit& visit) {
  keep_sorted();
  std::vector<std::size_t> places;
  places.reserve(fields.size());
  for (const Field& field : fields) {
    const auto is_it = [&](const Field& own) {
      return own == field && own.stands_for == field.stands_for;
    };
    places.push_back(std::ranges::find_if(fields_, is_it) - fields_.begin());
  }
  const auto origin_of = [&](const std::vector<double>& all, std::size_t row) {
    return std::bit_cast<Origin>(all[row * width() + fields_.size()]);
  };
  std::vector<double> records;
  records.reserve(std::min(bytes(group) / sizeof(double), kRowsPerGroupBlock * width()));
  const auto deliver_all = [&] {
    const std::size_t rows = records.size() / width();
    for (std::size_t first = 0, end = 0; first < rows; first = end) {
      const Origin start = origin_of(records, first);
      while (end < rows && origin_of(records, end).file == start.file &&
             origin_of(records, end).line - start.line <= UINT32_MAX)
        ++end;
      deliver(std::span(records).subspan(first * width(), (end - first) * width()), places, visit);
    }
    records.clear();
  };
  for (Extent rest : extents_[group]) {
    while (rest.count > 0) {
      const std::uint64_t count =
          std::min<std::uint64_t>(rest.count, kRowsPerGroupBlock - records.size() / width());
      records.resize(records.size() + count * width());
      load(rest.first, std::span(records).last(count * width()));
      rest = {rest.first + count, rest.count - count};
      if (records.size() == kRowsPerGroupBlock * width()) deliver_all();
    }
  }
  deliver_all();
}

void GroupedRows::deliver(std::span<const double> records, const std::vector<std::size_t>& places,
                          const Visit& visit) const {
  const std::size_t rows = records.size() / width();
  const auto block = std::make_shared<Block>();
  block->width = places.size();
  block->values.resize(rows * places.size());
  block->texts.resize(places.size());
  block->line_offsets.resize(rows);
  const auto first = std::bit_cast<Origin>(records[fields_.size()]);
  block->file = files_.texts()[first.file];
  block->first_line = first.line;

  for (std::uint32_t row = 0; row < rows; ++row) {
    const double* record = &records[row * width()];
    bool has_gap = false;
    for (std::size_t k = 0; k < places.size(); ++k)
      has_gap |= std::isnan(block->values[row * places.size() + k] = record[places[k]]);
    if (has_gap) block->incomplete.push_back(row);
    const auto origin = std::bit_cast<Origin>(record[fields_.size()]);
    block->line_offsets[row] = origin.line - first.line;
  }
  for (std::size_t k = 0; k < places.size(); ++k) block->texts[k] = texts_[places[k]];
  block->shorten_texts();
  visit(block);
}

void GroupBlocks::read(const std::vector<Field>& fields, const GroupedRows::Visit& visit) {
  constexpr std::size_t kMostBytesHeld = 1 << 20;
  if (fields != fields_ || store_.bytes(group_) > kMostBytesHeld)
    return store_.read(group_, fields, visit);
  {
    const std::scoped_lock lock(mutex_);
    std::vector<std::shared_ptr<const Block>> all;
    if (blocks_.empty())
      store_.read(group_, fields, [&](const auto& block) { all.push_back(block); });
    if (!all.empty()) blocks_ = std::move(all);
  }
  for (const auto& block : blocks_) visit(block);
}

}  // namespace basisfit
