#include "table/kept_rows.h"

#include <fmt/format.h>
#include <sys/statvfs.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <system_error>
#include <utility>

#include "support/machine.h"
#include "support/messages.h"
#include "support/text.h"

namespace basisfit {
namespace {

constexpr double kMostBytesInMemory = 32 << 20;

/// What the file holds of a block, one after the other.
std::array<std::span<char>, 3> pieces_of(Block& block) {
  const auto bytes_in = [](auto& all) {
    return std::span(reinterpret_cast<char*>(all.data()), std::span(all).size_bytes());
  };
  return {bytes_in(block.values), bytes_in(block.line_offsets), bytes_in(block.verbatim)};
}

/// Gives the cells of each category their new codes, and counts the rows by the old ones.
std::vector<std::vector<std::uint32_t>> recode(
    Block& block, const std::vector<std::vector<std::uint32_t>>& codes) {
  std::vector<std::vector<std::uint32_t>> counts(codes.size());
  for (std::size_t field = 0; field < codes.size(); ++field) {
    if (codes[field].empty()) continue;
    counts[field].resize(codes[field].size());
    for (std::size_t at = field; at < block.values.size(); at += block.width) {
      if (std::isnan(block.values[at])) continue;
      const auto own = static_cast<std::uint32_t>(block.values[at]);
      ++counts[field][own];
      block.values[at] = codes[field][own];
    }
  }
  block.texts.clear();
  return counts;
}

}  // namespace

KeptRows::KeptRows(std::vector<Field> fields, const std::map<std::size_t, std::size_t>& most_levels,
                   std::uint64_t source_bytes, Parser parse)
    : fields_(std::move(fields)),
      parse_(std::move(parse)),
      // Of a large table, the first rows are not worth the memory.
      free_memory_(static_cast<double>(source_bytes) > 2 * kMostBytesInMemory
                       ? 0
                       : std::min(kMostBytesInMemory, memory_limit() / 4)) {
  for (std::size_t k = 0; k < fields_.size(); ++k) {
    places_[fields_[k]] = k;
    if (fields_[k].reading != Reading::category) continue;
    const auto most = most_levels.find(fields_[k].column);
    levels_[k].most = most == most_levels.end() ? SIZE_MAX : most->second;
  }
  // Nothing else holds a block that has just been parsed.
  parse_([this](const auto& block) { return keep(std::const_pointer_cast<Block>(block)); },
         kUsuallyInFlight);
  for (auto& [field, levels] : levels_)
    levels.texts = std::make_shared<const Texts>(levels.index.texts());
  if (is_whole_) return;
  detail(fmt::format("there is no room for the rows in {}, so each pass parses them again",
                     escaped(temporary_folder())));
  stored_.clear();
  file_.close();
}

KeptRows::Codes KeptRows::codes_of(const Block& block) {
  Codes codes(block.texts.size());
  for (auto& [field, levels] : levels_) {
    if (levels.is_given_up()) continue;
    for (const std::string& text : *block.texts[field])
      codes[field].push_back(levels.index.add(text));
  }
  return codes;
}

std::optional<std::uint64_t> KeptRows::reserve(const Block& block) {
  const std::size_t bytes =
      block.rows() * (block.width * sizeof(double) + sizeof(std::uint32_t)) + block.verbatim.size();
  free_memory_ -= static_cast<double>(bytes);
  if (free_memory_ >= 0 || !is_whole_) return {};
  if (!file_.is_open()) {
    file_ = temporary_file();
    struct statvfs disk {};
    if (fstatvfs(file_.number(), &disk) == 0) free_disk_ = disk.f_bavail * disk.f_frsize;
  }
  // Others need the disk too.
  if (file_bytes_ + bytes <= free_disk_ / 2) return std::exchange(file_bytes_, file_bytes_ + bytes);
  is_whole_ = false;
  return {};
}

Work KeptRows::keep(const std::shared_ptr<Block>& block) {
  rows_ += block->rows();
  const std::optional<std::uint64_t> offset = reserve(*block);
  if (is_whole_) stored_.push_back({block, block->rows(), block->verbatim.size(), offset});
  return [this, block, offset, codes = codes_of(*block)]() -> Collect {
    Codes counts = recode(*block, codes);
    if (offset) {
      std::uint64_t at = *offset;
      for (const std::span<char> piece : pieces_of(*block)) {
        if (!file_.write({piece.data(), piece.size()}, std::exchange(at, at + piece.size())))
          is_whole_ = false;
      }
      Block rest;
      std::tie(rest.width, rest.file, rest.first_line) =
          std::tie(block->width, block->file, block->first_line);
      std::swap(*block, rest);
    }
    return [this, codes, counts = std::move(counts)] {
      for (std::size_t field = 0; field < codes.size(); ++field) {
        if (codes[field].empty()) continue;
        std::vector<std::uint64_t>& rows = levels_.at(field).rows;
        rows.resize(std::max<std::size_t>(rows.size(), std::ranges::max(codes[field]) + 1));
        for (std::size_t k = 0; k < codes[field].size(); ++k)
          rows[codes[field][k]] += counts[field][k];
      }
    };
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

std::shared_ptr<Block> KeptRows::load(const Stored& stored, bool with_verbatim) const {
  auto block = std::make_shared<Block>(*stored.block);
  if (!stored.offset) return block;
  block->values.resize(stored.rows * block->width);
  block->line_offsets.resize(stored.rows);
  if (with_verbatim) block->verbatim.resize(stored.verbatim_bytes);
  std::uint64_t at = *stored.offset;
  for (const std::span<char> piece : pieces_of(*block)) {
    if (file_.read(piece, std::exchange(at, at + piece.size())) == piece.size()) continue;
    throw Error(fmt::format("cannot read the rows back from {}: {}", escaped(temporary_folder()),
                            std::generic_category().message(errno)),
                "set TMPDIR to another folder");
  }
  return block;
}

bool KeptRows::is_all(const std::vector<std::size_t>& places) const {
  return places.size() == fields_.size() &&
         std::ranges::adjacent_find(places, std::greater_equal()) == places.end();
}

std::shared_ptr<const Block> KeptRows::project(std::shared_ptr<Block> block,
                                               const std::vector<std::size_t>& places) const {
  if (!is_all(places)) {
    // Row by row, and in place if the rows do not grow.
    std::vector<double> longer(places.size() > block->width ? block->rows() * places.size() : 0),
        row(block->width);
    double* next = longer.empty() ? block->values.data() : longer.data();
    for (std::size_t i = 0; i < block->rows(); ++i) {
      std::copy_n(block->row(i), row.size(), row.begin());
      for (const std::size_t place : places) *next++ = row[place];
    }
    if (!longer.empty()) block->values = std::move(longer);
    block->values.resize(block->rows() * places.size());
    block->width = places.size();
  }
  block->find_gaps();
  for (std::size_t k = 0; k < places.size(); ++k) {
    const auto levels = levels_.find(places[k]);
    if (levels == levels_.end()) continue;
    block->texts.resize(places.size());
    block->texts[k] = levels->second.texts;
  }
  return block;
}

void KeptRows::scan(const std::vector<Field>& fields, const Admit& admit,
                    std::size_t most_in_flight) {
  std::vector<std::size_t> places(fields.size());
  std::ranges::transform(fields, places.begin(), [&](Field field) { return place_of(field); });
  if (!is_whole_) {
    const auto recode_and_admit = [&](const std::shared_ptr<const Block>& parsed) {
      const auto block = std::const_pointer_cast<Block>(parsed);
      recode(*block, codes_of(*block));
      return admit(project(block, places));
    };
    const std::scoped_lock lock(parsing_);
    return parse_(recode_and_admit, most_in_flight);
  }
  const bool with_verbatim = std::ranges::count(fields, Reading::verbatim, &Field::reading) > 0;
  Progress progress("blocks", stored_.size());
  auto next = stored_.begin();
  const auto cut = [&]() -> Parse {
    if (next == stored_.end()) return {};
    progress.advance();
    return [&, stored = next++]() -> Deliver {
      const bool is_ready = !stored->offset && levels_.empty() && is_all(places);
      return [&admit,
              block = is_ready ? stored->block : project(load(*stored, with_verbatim), places)] {
        return admit(block);
      };
    };
  };
  run_pipeline(cut, std::min(most_in_flight, stored_.size()));
}

}  // namespace basisfit
