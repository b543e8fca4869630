#pragma once

#include <exception>
#include <functional>
#include <string>

#include "basis/basis.h"
#include "support/messages.h"

namespace basisfit {

/// What some work has said, or the error that it ended with.
struct Attempt {
  Messages messages;
  std::exception_ptr fault;
  std::string reason;  ///< The message of that error.

  void run(const std::function<void()>& work);
};

/// Calls `visit` for each of `count` groups or splits, on as many threads as there is memory for
/// fits of that basis.
/// `unit` is their plural.
void side_by_side(std::size_t count, std::string_view unit, const Basis& basis,
                  const std::function<void(std::size_t)>& visit);

/// The same as `work_in_order`, for those from `first` on.
void side_by_side_in_order(std::size_t first, std::size_t count, std::size_t step,
                           std::string_view unit, const Basis& basis,
                           const std::function<Collect(std::size_t, std::size_t)>& work);

}  // namespace basisfit
