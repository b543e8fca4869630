// Any text is either refused as a usage error, or gives pieces whose settings are valid.

#include <cstdint>
#include <cstdlib>

#include "basis/kinds.h"
#include "basis/terms.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace basisfit;
  try {
    for (const PieceRequest& piece : parse_terms({reinterpret_cast<const char*>(data), size})) {
      const Kind* kind = find_kind(piece.kind);
      if (kind == nullptr || piece.columns.empty()) std::abort();
      if (!fault_in(*kind, piece.settings, "").empty()) std::abort();
    }
  } catch (const UsageError& error) {
    if (!std::string_view(error.what()).ends_with('^')) std::abort();
  }
  return 0;
}
