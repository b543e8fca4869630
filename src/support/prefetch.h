#pragma once

#include <cstddef>

namespace basisfit {

/// Asks for values that will soon be read, where the processor would not foresee that.
template <class Value>
void prefetch(const Value* values, std::size_t count) {
  constexpr std::size_t kPerLine = 64 / sizeof(Value);
  for (std::size_t i = 0; i < count; i += kPerLine) __builtin_prefetch(values + i);
}

}  // namespace basisfit
