#pragma once

#include <cstddef>

namespace basisfit {

/// Starts loading values into the cache, for reads that the processor would not foresee.
/// g++ drops a call that does nothing else, so this and all such functions must be inlined first.
template <class Value>
[[gnu::always_inline]] inline void prefetch(const Value* values, std::size_t count) {
  constexpr std::size_t kPerCacheLine = 64 / sizeof(Value);
  for (std::size_t i = 0; i < count; i += kPerCacheLine) __builtin_prefetch(values + i);
}

}  // namespace basisfit
