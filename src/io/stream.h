#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "io/source.h"

namespace basisfit {

inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

/// Bytes that are read once, from first to last.
class Stream {
 public:
  virtual ~Stream() = default;
  /// Fills `buffer`, and returns less only at the end.
  virtual std::size_t read(std::span<char> buffer) = 0;
  /// How many of the source's own bytes have been used.
  [[nodiscard]] virtual std::uint64_t used() const = 0;
};

bool is_gzip(Source& source);

/// The text of `source` as UTF-8: unpacked if it is gzip, and converted if `encoding` is given.
std::unique_ptr<Stream> open_text(Source& source, const std::string& encoding);

}  // namespace basisfit
