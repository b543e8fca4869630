#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include <array>
#include "io/descriptor.h"
#include "support/text_index.h"
#include "table/pipeline.h"

namespace basisfit {

/// Some fields of all rows of a table, parsed once. The blocks share one list of texts per
/// category. What does not fit in a fixed amount of memory goes to a temporary file.
class KeptRows {
 public:
  /// The distinct texts of a category, and how many rows have each.
  struct Levels {
    TextIndex index;
    std::vector<std::uint64_t> rows;
    std::size_t most = SIZE_MAX;         ///< With more, it is given up, and its cells mean nothing.
    std::shared_ptr<const Texts> texts;  ///< As the blocks get them.
    KnownLevels known;

    [[nodiscard]] bool is_given_up() const { return index.size() > most; }
  };
  /// Scans the fields in the files.
  using Parser = std::function<void(const Admit&, std::size_t most_in_flight, const KnownByField&)>;

  /// Parses the rows. `most_levels` is by column, and `source_bytes` is 0 if it is not known.
  KeptRows(std::vector<Field> fields, const std::map<std::size_t, std::size_t>& most_levels,
           std::uint64_t source_bytes, Parser parse);
  /// Keeps only the levels, so that each scan parses. The first one finds them: its blocks have
  /// their codes, but no texts, and nothing else may be asked before its end.
  KeptRows(std::vector<Field> fields, Parser parse);
  ~KeptRows();

  /// True if much of a table of this size would stay in memory.
  static bool are_cheap(std::uint64_t source_bytes);

  [[nodiscard]] std::uint64_t rows() const { return rows_; }
  [[nodiscard]] bool has(const std::vector<Field>& fields) const;
  [[nodiscard]] bool has_gaps() const { return has_gaps_; }
  /// Null unless the column is kept as a category.
  [[nodiscard]] Levels* levels(std::size_t column);

  /// Requires `has(fields)`. Several threads may scan at once.
  void scan(const std::vector<Field>& fields, const Admit& admit, std::size_t most_in_flight,
            std::size_t block_step = 1);

 private:
  /// In one of `files_`.
  struct Place {
    std::size_t file;
    std::uint64_t offset;
  };
  /// A block. If it is in a file, it lacks its values, lines and verbatim cells, which follow
  /// each other there.
  struct Stored {
    std::shared_ptr<Block> block;
    std::size_t rows, verbatim_bytes;
    std::optional<Place> place;
  };
  /// By field, what the block's own numbers of texts become.
  using Codes = std::map<std::size_t, std::vector<std::uint32_t>>;

  /// What the cells of a category were in a block.
  struct Recoded {
    std::vector<std::uint32_t> rows_by_own;  ///< By the block's own numbers of texts.
    std::vector<std::uint32_t> known;        ///< The new code of each other cell.
  };
  using RecodedByField = std::map<std::size_t, Recoded>;

  /// Gives the cells of each category their new codes.
  static RecodedByField recode(Block& block, const Codes& codes);
  void count_rows(const Block& block);
  void count_levels(const Codes& codes, const RecodedByField& found);
  void share_texts();
  void give_texts(Block& block, const std::vector<std::size_t>& places) const;
  void parse_again(const std::vector<std::size_t>& places, const Admit& admit,
                   std::size_t most_in_flight);
  Work keep(const std::shared_ptr<Block>& block);
  Codes codes_of(const Block& block);
  /// Where the block goes in a file; nothing if it stays in memory, or if there is no room.
  std::optional<Place> reserve(const Block& block);
  void write(const Block& block, Place place);
  void read(std::span<std::byte> bytes, const Stored& stored, std::uint64_t offset) const;

  /// The fields at these places, of neighbouring blocks of one file.
  [[nodiscard]] std::shared_ptr<Block> load(std::span<const Stored> blocks,
                                            const std::vector<std::size_t>& places) const;
  void load_values(const Stored& stored, const std::vector<std::size_t>& places,
                   double* values) const;
  [[nodiscard]] bool is_all(const std::vector<std::size_t>& places) const;
  [[nodiscard]] std::size_t place_of(Field field) const;

  std::vector<Field> fields_;
  std::map<Field, std::size_t> places_;
  std::map<std::size_t, Levels> levels_;  ///< By field.
  KnownByField known_;
  Parser parse_;
  std::mutex parsing_;
  std::uint64_t rows_ = 0;
  bool has_gaps_ = false, is_counted_ = false;
  std::vector<Stored> stored_;
  double free_memory_ = 0;
  /// Blocks take turns, as only one thread at a time can write to a file, or free its pages.
  std::array<Descriptor, 2> files_;
  std::array<std::uint64_t, 2> file_bytes_{};
  std::uint64_t free_disk_ = 0;
  /// False if the rows are not wanted, or the disk had no room. Each scan then parses.
  std::atomic<bool> is_whole_ = false;
};

}  // namespace basisfit
