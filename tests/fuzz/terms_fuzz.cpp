// Any text is either refused as a usage error, or gives parts whose settings are valid.

#include <cstdint>
#include <cstdlib>

#include "basis/kinds/list.h"
#include "formula/parser.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace basisfit;
  try {
    for (const PartRequest& part : parse_terms({reinterpret_cast<const char*>(data), size})) {
      const BasisKind* kind = find_kind(part.kind);
      if (kind == nullptr || part.columns.empty()) std::abort();
      if (!fault_in(*kind, part.settings, "").empty()) std::abort();
    }
  } catch (const UsageError& error) {
    if (!std::string_view(error.what()).ends_with('^')) std::abort();
  }
  return 0;
}
