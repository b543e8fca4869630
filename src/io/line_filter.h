#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "io/stream.h"

namespace basisfit {

/// `text` with the lines that start with `comment` made blank, so that the others keep their
/// numbers, and without its last `footer` lines that are not blank.
std::unique_ptr<Stream> filter_lines(std::unique_ptr<Stream> text, std::optional<char> comment,
                                     std::size_t footer);

}  // namespace basisfit
