#pragma once

#include <optional>

#include "io/source.h"
#include "table/csv/dialect.h"
#include "table/read_options.h"

namespace basisfit {

/// Guesses from a file's first lines what `options` leave open.
/// Returns nothing if the file has only blank lines and comments.
std::optional<Dialect> sniff_dialect(Source& source, const ReadOptions& options);

}  // namespace basisfit
