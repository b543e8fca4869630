#include "table/kept_rows.h"

#include <fmt/format.h>
#include <sys/statvfs.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <system_error>
#include <utility>

#include "support/memory.h"
#include "support/messages.h"
#include "support/parallel.h"
#include "support/text.h"

namespace basisfit {
namespace {

constexpr double kMostBytesInMemory = 32 << 20;

/// The file holds a block's values in strips of so many fields, each row by row. So a few fields of
/// a wide table can be read without the others.
constexpr std::size_t kFieldsPerStrip = 64;

}  // namespace

KeptRows::KeptRows(std::vector<Field> fields, Parser parse)
    : fields_(std::move(fields)), parse_(std::move(parse)) {
  for (std::size_t k = 0; k < fields_.size(); ++k) {
    places_[fields_[k]] = k;
    if (fields_[k].reading == Reading::category) known_[k] = &levels_[k].known;
  }
}

KeptRows::KeptRows(std::vector<Field> fields, const std::map<std::size_t, std::size_t>& most_levels,
                   std::uint64_t source_bytes, Parser parse)
    : KeptRows(std::move(fields), std::move(parse)) {
  is_whole_ = true;
  // Of a large table, the first rows are not worth the memory.
  if (are_cheap(source_bytes)) free_memory_ = std::min(kMostBytesInMemory, memory_limit() / 4);
  for (auto& [field, levels] : levels_) {
    if (const auto most = most_levels.find(fields_[field].column); most != most_levels.end())
      levels.most = most->second;
  }
  // Nothing else holds a block that has just been parsed.
  parse_([this](const auto& block) { return keep(std::const_pointer_cast<Block>(block)); },
         kUsuallyInFlight, known_);
  share_texts();
  if (is_whole_) return;
  detail(fmt::format("there is no room for the rows in {}, so each pass parses them again",
                     escaped(temporary_folder())));
  stored_.clear();
  for (Descriptor& file : files_) file.close();
}

KeptRows::~KeptRows() {
  in_stretches(files_.size(), file_bytes_.back() / 64, [&](std::size_t k, std::size_t end) {
    for (; k < end; ++k) files_[k].close();
  });
}

bool KeptRows::are_cheap(std::uint64_t source_bytes) {
  return static_cast<double>(source_bytes) <= 2 * kMostBytesInMemory;
}

KeptRows::RecodedByField KeptRows::recode(Block& block, const Codes& codes) {
  RecodedByField found;
  for (const auto& [field, by_own] : codes) {
    auto& [rows_by_own, known] = found[field];
    rows_by_own.resize(by_own.size());
    for (std::size_t at = field; at < block.values.size(); at += block.width) {
      double& cell = block.values[at];
      if (cell < 0) {
        cell = known.emplace_back(KnownLevels::number_in(cell));
      } else if (!std::isnan(cell)) {
        const auto own = static_cast<std::uint32_t>(cell);
        ++rows_by_own[own];
        cell = by_own[own];
      }
    }
  }
  block.texts.clear();
  return found;
}

void KeptRows::count_rows(const Block& block) {
  rows_ += block.rows();
  has_gaps_ = has_gaps_ || !block.incomplete.empty();
}

void KeptRows::count_levels(const Codes& codes, const RecodedByField& found) {
  for (const auto& [field, by_own] : codes) {
    std::vector<std::uint64_t>& rows = levels_.at(field).rows;
    if (!by_own.empty())
      rows.resize(std::max<std::size_t>(rows.size(), std::ranges::max(by_own) + 1));
    const auto& [rows_by_own, known] = found.at(field);
    for (std::size_t k = 0; k < by_own.size(); ++k) rows[by_own[k]] += rows_by_own[k];
    for (const std::uint32_t code : known) ++rows[code];
  }
}

void KeptRows::share_texts() {
  for (auto& [field, levels] : levels_)
    levels.texts = std::make_shared<const Texts>(levels.index.texts());
  is_counted_ = true;
}

KeptRows::Codes KeptRows::codes_of(const Block& block) {
  Codes codes;
  for (auto& [field, levels] : levels_) {
    if (levels.is_given_up()) continue;
    std::vector<std::uint32_t>& own = codes[field];
    const std::size_t before = levels.index.size();
    for (const std::string& text : *block.texts[field]) own.push_back(levels.index.add(text));
    levels.known.add_repeats(before + own.size() - levels.index.size(), levels.index);
  }
  return codes;
}

std::optional<KeptRows::Place> KeptRows::reserve(const Block& block) {
  const std::size_t bytes =
      block.rows() * (block.width * sizeof(double) + sizeof(std::uint32_t)) + block.verbatim.size();
  free_memory_ -= static_cast<double>(bytes);
  if (free_memory_ >= 0 || !is_whole_) return {};
  const std::size_t file = stored_.size() % files_.size();
  if (!files_[file].is_open()) {
    files_[file] = temporary_file();
    struct statvfs disk {};
    free_disk_ = fstatvfs(files_[file].number(), &disk) == 0 ? disk.f_bavail * disk.f_frsize : 0;
  }
  // Others need the disk too.
  std::uint64_t& end = file_bytes_[file];
  if (end + bytes <= free_disk_ / 2 / files_.size())
    return Place{file, std::exchange(end, end + bytes)};
  is_whole_ = false;
  return {};
}

Work KeptRows::keep(const std::shared_ptr<Block>& block) {
  count_rows(*block);
  const std::optional<Place> place = reserve(*block);
  if (is_whole_) stored_.push_back({block, block->rows(), block->verbatim.size(), place});
  return [this, block, place, codes = codes_of(*block)]() -> Collect {
    RecodedByField found = recode(*block, codes);
    if (place) {
      write(*block, *place);
      Block rest;
      std::tie(rest.width, rest.file, rest.first_line) =
          std::tie(block->width, block->file, block->first_line);
      std::swap(*block, rest);
    }
    return [this, codes, found = std::move(found)] { count_levels(codes, found); };
  };
}

std::size_t KeptRows::place_of(Field field) const {
  const auto found = places_.find(field);
  return found == places_.end() ? fields_.size() : found->second;
}

bool KeptRows::has(const std::vector<Field>& fields) const {
  return std::ranges::all_of(fields, [&](Field field) {
    const auto levels = levels_.find(place_of(field));
    return place_of(field) < fields_.size() &&
           (levels == levels_.end() || !levels->second.is_given_up());
  });
}

KeptRows::Levels* KeptRows::levels(std::size_t column) {
  const auto found = levels_.find(place_of({column, Reading::category}));
  return found == levels_.end() ? nullptr : &found->second;
}

void KeptRows::write(const Block& block, Place place) {
  const auto append = [&](const auto& all) {
    const std::string_view bytes(reinterpret_cast<const char*>(all.data()),
                                 std::span(all).size_bytes());
    if (!files_[place.file].write(bytes, std::exchange(place.offset, place.offset + bytes.size())))
      is_whole_ = false;
  };
  UnclearedNumbers strips;
  for (std::size_t first = 0; block.width > kFieldsPerStrip && first < block.width;
       first += kFieldsPerStrip) {
    for (std::size_t i = 0; i < block.rows(); ++i)
      strips.insert(strips.end(), block.row(i) + first,
                    block.row(i) + std::min(first + kFieldsPerStrip, block.width));
  }
  append(strips.empty() ? block.values : strips);
  append(block.line_offsets);
  append(block.verbatim);
}

void KeptRows::read(std::span<std::byte> bytes, const Stored& stored, std::uint64_t offset) const {
  const auto [file, start] = stored.place.value();
  if (files_[file].read({reinterpret_cast<char*>(bytes.data()), bytes.size()}, start + offset) ==
      bytes.size())
    return;
  throw Error(fmt::format("cannot read the rows back from {}: {}", escaped(temporary_folder()),
                          std::generic_category().message(errno)),
              "set TMPDIR to another folder");
}

void KeptRows::load_values(const Stored& stored, const std::vector<std::size_t>& places,
                           double* values) const {
  const std::size_t width = fields_.size(), rows = stored.rows, count = places.size();
  if (stored.place && width <= kFieldsPerStrip && is_all(places))
    return read(std::as_writable_bytes(std::span(values, rows * width)), stored, 0);
  const std::size_t step = stored.place ? kFieldsPerStrip : width;
  UnclearedNumbers strip(stored.place ? rows * std::min(step, width) : 0);
  // Each turn takes the next places that lie in one strip.
  for (std::size_t k = 0, end = 0; k < count; k = end) {
    const std::size_t first = places[k] / step * step, stride = std::min(step, width - first);
    while (end < count && places[end] - first < stride) ++end;
    if (stored.place)
      read(std::as_writable_bytes(std::span(strip.data(), rows * stride)), stored,
           rows * first * sizeof(double));
    const double* const from = stored.place ? strip.data() : stored.block->values.data();
    // A few rows at a time stay in the fastest cache, and give each place a loop of fixed length.
    constexpr std::size_t kAtOnce = 8;
    const auto copy = [&](std::size_t row, auto some) {
      for (std::size_t j = k; j < end; ++j) {
        const double* const in = from + row * stride + places[j] - first;
        double* const out = values + row * count + j;
        for (std::size_t i = 0; i < some; ++i) out[i * count] = in[i * stride];
      }
    };
    std::size_t row = 0;
    for (; row + kAtOnce <= rows; row += kAtOnce)
      copy(row, std::integral_constant<std::size_t, kAtOnce>());
    copy(row, rows - row);
  }
}

std::shared_ptr<Block> KeptRows::load(std::span<const Stored> blocks,
                                      const std::vector<std::size_t>& places) const {
  auto block = std::make_shared<Block>();
  block->width = places.size();
  block->file = blocks.front().block->file;
  block->first_line = blocks.front().block->first_line;
  const bool with_verbatim = std::ranges::any_of(
      places, [&](std::size_t k) { return fields_[k].reading == Reading::verbatim; });
  for (const Stored& stored : blocks) {
    const std::size_t before = block->rows();
    block->values.resize((before + stored.rows) * places.size());
    load_values(stored, places, block->values.data() + before * places.size());
    block->line_offsets.resize(before + stored.rows);
    const std::span lines = std::span(block->line_offsets).last(stored.rows);
    if (stored.place) {
      const std::uint64_t at = stored.rows * fields_.size() * sizeof(double);
      read(std::as_writable_bytes(lines), stored, at);
      if (with_verbatim) block->verbatim.resize(stored.verbatim_bytes);
      read(std::as_writable_bytes(std::span(block->verbatim)), stored, at + lines.size_bytes());
    } else {
      std::ranges::copy(stored.block->line_offsets, lines.begin());
      if (with_verbatim) block->verbatim = stored.block->verbatim;
    }
    const auto lines_before =
        static_cast<std::uint32_t>(stored.block->first_line - block->first_line);
    for (std::uint32_t& line : lines) line += lines_before;
  }
  if (has_gaps_) block->find_gaps();
  give_texts(*block, places);
  return block;
}

void KeptRows::give_texts(Block& block, const std::vector<std::size_t>& places) const {
  for (std::size_t k = 0; k < places.size(); ++k) {
    const auto levels = levels_.find(places[k]);
    if (levels == levels_.end()) continue;
    block.texts.resize(places.size());
    block.texts[k] = levels->second.texts;
  }
}

bool KeptRows::is_all(const std::vector<std::size_t>& places) const {
  return places.size() == fields_.size() &&
         std::ranges::adjacent_find(places, std::greater_equal()) == places.end();
}

void KeptRows::parse_again(const std::vector<std::size_t>& places, const Admit& admit,
                           std::size_t most_in_flight) {
  const auto recode_and_admit = [&](const std::shared_ptr<const Block>& parsed) {
    const auto block = std::const_pointer_cast<Block>(parsed);
    const Codes codes = codes_of(*block);
    const RecodedByField found = recode(*block, codes);
    if (!is_counted_) {
      count_rows(*block);
      count_levels(codes, found);
    }
    if (!is_all(places))
      return admit(load(std::array{Stored{block, block->rows(), 0, {}}}, places));
    give_texts(*block, places);
    return admit(block);
  };
  const std::scoped_lock lock(parsing_);
  parse_(recode_and_admit, most_in_flight, known_);
  if (!is_counted_) share_texts();
}

void KeptRows::scan(const std::vector<Field>& fields, const Admit& admit,
                    std::size_t most_in_flight, std::size_t block_step) {
  std::vector<std::size_t> places(fields.size());
  std::ranges::transform(fields, places.begin(), [&](Field field) { return place_of(field); });
  if (!is_whole_) return parse_again(places, admit, most_in_flight);
  const bool with_verbatim = std::ranges::count(fields, Reading::verbatim, &Field::reading) > 0;
  // A few fields of a wide table would make tiny blocks, so those of one file are joined.
  const auto most_joined = static_cast<std::ptrdiff_t>(
      with_verbatim ? 1 : 1 + fields_.size() / (16 * places.size() + 1));
  Progress progress("blocks", stored_.size());
  auto next = stored_.cbegin();
  const auto cut = [&]() -> Parse {
    if (next == stored_.end()) return {};
    const auto first = next++;
    while (next != stored_.end() && next - first < most_joined &&
           next->block->file == first->block->file &&
           next->block->first_line > (next - 1)->block->first_line)
      ++next;
    const std::span blocks(first, next);
    next += std::min(std::ssize(blocks) * static_cast<std::ptrdiff_t>(block_step - 1),
                     stored_.cend() - next);
    progress.advance(next - first);
    return [&, blocks]() -> Deliver {
      const bool is_ready = !blocks.front().place && levels_.empty() && is_all(places);
      return [&admit, block = is_ready ? blocks.front().block : load(blocks, places)] {
        return admit(block);
      };
    };
  };
  run_pipeline(cut, std::min(most_in_flight, (stored_.size() + most_joined - 1) / most_joined));
}

}  // namespace basisfit
