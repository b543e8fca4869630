#include "table/csv/sniff/file_start.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "support/text.h"
#include "table/csv/csv_file.h"

namespace basisfit {
namespace {

void require_text(std::string_view start, const std::string& name) {
  struct Signature {
    std::string_view bytes;
    const char* what;
    std::string hint;
  };
  constexpr const char* kExport = "save the table as CSV";
  constexpr const char* kUnpack = "unpack it into a pipe; only gzip is read directly";
  const std::array signatures{
      Signature{"PK\x03\x04", "a spreadsheet or a zip archive", "save it as CSV, or unpack it"},
      Signature{"\xd0\xcf\x11\xe0", "an Excel workbook", kExport},
      Signature{"PAR1\x15", "a Parquet file", kExport},
      Signature{"\x28\xb5\x2f\xfd", "compressed with zstd", kUnpack},
      Signature{"\xfd\x37zXZ", "compressed with xz", kUnpack},
      Signature{"BZh91AY", "compressed with bzip2", kUnpack},
      Signature{"\xff\xfe", "UTF-16 text, not UTF-8",
                fmt::format("read it with {} utf-16", option::kEncoding)},
      Signature{"\xfe\xff", "UTF-16 text, not UTF-8",
                fmt::format("read it with {} utf-16", option::kEncoding)}};
  for (const auto& [bytes, what, hint] : signatures) {
    if (start.starts_with(bytes)) throw Error(fmt::format("{} is {}", name, what), hint);
  }
  if (start.substr(0, 256).find('\0') != std::string_view::npos) {
    throw Error(
        fmt::format("{} is binary, or text that is not UTF-8", name),
        fmt::format("if it is text, name its encoding, such as {} utf-16le", option::kEncoding));
  }
}

}  // namespace

std::string_view take_line(std::string_view text, Position& position) {
  const std::string_view rest = text.substr(position.offset);
  const std::string_view line = first_line(rest);
  position = {past_line_end(text, position.offset + line.size()), position.line + 1};
  return line;
}

FileStart read_file_start(Source& source, const ReadOptions& options) {
  constexpr std::size_t kStep = 1 << 15;
  // The longer the lines, the fewer are needed.
  constexpr std::size_t kFewestLines = 4;
  constexpr std::size_t kEnoughBytes = 1 << 18;

  const auto stream = open_lines(source, options);
  FileStart start;
  std::string& text = start.text;
  Position next;  // The first line that is not yet whole.
  std::size_t lines = 0;
  std::size_t bytes = 0;
  for (bool ended = false; !ended;) {
    const std::size_t known = text.size();
    const std::size_t step = std::max(kStep, (known - next.offset) / 2);
    text.resize(known + step);
    text.resize(known + stream->read(std::span(text).subspan(known)));
    ended = text.size() < known + step;
    if (known == 0) require_text(text, source.name());
    if (known == 0 && text.starts_with(kByteOrderMark)) next.offset = kByteOrderMark.size();
    if (known == 0) start.first = next;
    for (Position after = next; next.offset < text.size(); next = after) {
      const std::string_view line = take_line(text, after);
      if (line.size() >= kLongestRecord) throw record_too_long(next.line);
      if (after.offset == text.size() && !ended) break;
      if (next.line <= options.skip.value_or(0)) {
        start.first = after;
      } else if (!trimmed(line).empty() && !is_comment(line)) {
        ++lines;
        bytes += line.size();
      }
    }
    if (lines >= kSampleRows || (lines >= kFewestLines && bytes >= kEnoughBytes)) break;
    if (text.size() - bytes > 4 * kLongestRecord) {
      throw Error(fmt::format("{}: no table starts in the first {}", source.name(),
                              byte_size(4 * kLongestRecord)),
                  "remove what is above the table");
    }
  }
  text.resize(next.offset);
  return start;
}

}  // namespace basisfit
