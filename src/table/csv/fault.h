#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "support/error.h"

namespace basisfit {

/// An error in a chunk, whose place in its file is known only once the chunks before it are read.
class Fault : public Error {
 public:
  /// `line` counts from 0 at the chunk's start.
  Fault(std::uint64_t line, const std::string& message, std::string hint)
      : Error(message, std::move(hint)), line_(line) {}

  [[nodiscard]] Error located(const std::string& file, std::uint64_t first_line) const {
    return Error(file + ":" + std::to_string(first_line + line_) + ": " + what(), hint());
  }

 private:
  std::uint64_t line_;
};

inline std::string encoding_hint() {
  return fmt::format("name the file's encoding, such as {} cp1252 or {} utf-16", option::kEncoding,
                     option::kEncoding);
}

}  // namespace basisfit
