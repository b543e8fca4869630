#pragma once

#include <memory>
#include <new>
#include <vector>

namespace basisfit {

/// Leaves new elements unset, unless they are given a value.
template <class T>
struct UnclearedAllocator : std::allocator<T> {
  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }
};

/// For numbers that are all written right after a `resize`.
using UnclearedNumbers = std::vector<double, UnclearedAllocator<double>>;

}  // namespace basisfit
