#pragma once

#include <string>

#include "io/source.h"
#include "table/csv/sniff/sample.h"
#include "table/read_options.h"

namespace basisfit {

/// The first lines of a file, as UTF-8.
struct FileStart {
  std::string text;
  Position first;  ///< Past the byte-order mark and the lines that --skip names.
};

/// Reads whole lines until there are enough to tell the dialect. Refuses a file that is not text.
FileStart read_file_start(Source& source, const ReadOptions& options);

/// The line at `position`, without its end. Moves `position` to the next line.
std::string_view take_line(std::string_view text, Position& position);

}  // namespace basisfit
