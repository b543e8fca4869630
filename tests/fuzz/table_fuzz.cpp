// Reads any bytes as a table. It must end in rows or an Error, and the text of the rows and their
// lines must not depend on where the chunks are cut. The vector scanner must agree with the plain
// parser.

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "../table/line_buffers.cpp"
#include "support/instruction_set.h"
#include "table/csv/both_parsers.h"
#include "table/table.h"

namespace basisfit {
namespace {

void require(bool condition) {
  if (!condition) std::abort();
}

/// The path of a file in memory that holds `text`.
std::string file_of(std::string_view text) {
  static const int kFile = memfd_create("table", 0);
  require(ftruncate(kFile, 0) == 0 &&
          pwrite(kFile, text.data(), text.size(), 0) == std::ssize(text));
  return "/proc/self/fd/" + std::to_string(kFile);
}

/// The bits of `choice` turn options on, so that 0 detects everything.
ReadOptions options_of(std::uint8_t choice) {
  constexpr std::array<std::optional<char>, 4> kDelimiters{std::nullopt, ',', ' ', '\t'};
  ReadOptions options;
  options.delimiter = kDelimiters[choice & 3];
  if ((choice & 4) != 0) options.header = (choice & 8) != 0;
  if ((choice & 12) == 8) options.skip = 1;
  if ((choice & 16) != 0) options.decimal = ',';
  if ((choice & 32) != 0) options.date_format = "%d/%m/%Y %H:%M:%S";
  if ((choice & 64) != 0) options.missing_words = {"-", "-99"};
  if ((choice & 128) != 0) options.encoding = (choice & 64) != 0 ? "utf-16" : "cp1252";
  return options;
}

void check_block(const Block& block, const Field& field) {
  require(block.rows() > 0 && block.values.size() == block.rows());
  for (std::uint32_t row = 0; row < block.rows(); ++row) {
    const double value = block.values[row];
    require(!std::isinf(value));
    require(std::isnan(value) ==
            std::binary_search(block.incomplete.begin(), block.incomplete.end(), row));
    if (field.reading == Reading::category) require(!(value >= double(block.texts[0]->size())));
  }
}

void read_by_kind(Table& table, std::size_t column) try {
  const ColumnKind kind = table.kinds({&column, 1}).front();
  Field field{column, kind == ColumnKind::date ? Reading::date : Reading::number};
  if (kind == ColumnKind::text) field.reading = Reading::category;
  const auto check = [&](const std::shared_ptr<const Block>& block) {
    check_block(*block, field);
    return Work();
  };
  table.scan({field}, check, 1);
} catch (const Error& error) {
  require(*error.what() != '\0');
}

/// Every row's place and cells as written, or nothing if the table is refused.
std::optional<std::string> transcript(const std::string& path, const ReadOptions& options) try {
  constexpr std::size_t kMostTyped = 4;
  Table table({std::make_shared<Source>(path)}, options);
  require(!table.names().empty());
  std::vector<Field> fields;
  for (std::size_t column = 0; column < table.names().size(); ++column) {
    require(table.named(table.names()[column]) == column);
    fields.push_back({column, Reading::verbatim});
    if (column < kMostTyped) read_by_kind(table, column);
  }
  std::string text;
  const auto copy = [&](const std::shared_ptr<const Block>& block) {
    for (std::size_t row = 0; row < block->rows(); ++row) {
      text += block->place(row);
      for (std::size_t field = 0; field < block->width; ++field)
        text.append("|").append(block->text(row, field));
    }
    return Work();
  };
  table.scan(fields, copy, 1);
  return text;
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace
}  // namespace basisfit

/// The last byte chooses the options, and the one before it the size of the chunks and the
/// instruction set.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace basisfit;
  if (size < 2) return 0;
  const std::string path = file_of({reinterpret_cast<const char*>(data), size - 2});
  static const std::vector<InstructionSet> kSets = supported_instruction_sets();
  use_instruction_set(kSets[data[size - 2] % kSets.size()]);
  const BothParsers parsed(std::make_shared<Source>(path),
                           {reinterpret_cast<const char*>(data), size - 2},
                           ",\t"[data[size - 1] & 1]);
  require(!parsed.by_index || parsed.by_index == parsed.plainly);

  ReadOptions options = options_of(data[size - 1]);
  options.chunk_bytes = size;
  const auto whole = transcript(path, options);
  options.chunk_bytes = size / 4 + data[size - 2];
  require(transcript(path, options) == whole);
  return 0;
}
