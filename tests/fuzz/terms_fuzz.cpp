// Any text is either refused, or gives a basis that can be evaluated, and whose terms are named.

#include <cstdint>
#include <cstdlib>

#include "../harness/scratch.h"
#include "basis/learn.h"
#include "formula/expansion.h"
#include "formula/parser.h"
#include "support/memory.h"

namespace basisfit {
namespace {

Table& small_table() {
  static Scratch scratch;
  static Table table(
      {std::make_shared<Source>(scratch.write(
          "d.csv",
          "a,b,d,g,h,y\n1,2,2024-01-30,p,u,1\n2,7,2024-02-11,q,u,4\n4,3,2024-03-05,p,v,2\n"
          "5,9,2024-03-06,q,v,7\n7,1,2025-07-01,r,u,5\n8,4,2025-08-09,r,v,3\n"))},
      {});
  return table;
}

void build_basis(const Formula& formula) {
  constexpr std::size_t kMostTermsChecked = 2000;
  set_memory_limit(1e8);
  ExpandedFormula expanded = expand(formula, small_table(), {}, {});
  const auto [schema, bases] =
      learn_bases({small_table(), std::move(expanded.schema), {}}, {{expanded.parts}});
  const Basis& basis = bases.front();
  if (basis.size() > kMostTermsChecked) return;
  if (basis.names(schema).size() != basis.size()) std::abort();
  if (basis.evaluate(std::vector(schema.inputs.size(), 0.0), schema.inputs.size()).full().n_cols !=
      basis.size() + 1)
    std::abort();
  // Each named term is its working term and earlier ones.
  const auto map = basis.map_to(basis.as_named(schema));
  for (const TermMap::Entry& entry : map ? map->entries : std::vector<TermMap::Entry>()) {
    if (entry.from > entry.to) std::abort();
  }
}

}  // namespace
}  // namespace basisfit

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace basisfit;
  std::optional<Formula> formula;
  try {
    formula = parse_formula({reinterpret_cast<const char*>(data), size});
    build_basis(*formula);
  } catch (const Error& error) {
    if (!formula && !std::string_view(error.what()).ends_with('^')) std::abort();
  }
  return 0;
}
