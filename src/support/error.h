#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include "support/option.h"

namespace basisfit {

/// The data, a file or the fit is at fault. The message says where and what, the hint what to do.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, std::string hint = {})
      : std::runtime_error(message), hint_(std::move(hint)) {}

  [[nodiscard]] const std::string& hint() const { return hint_; }

 private:
  std::string hint_;
};

/// The command line is at fault. The message names the option.
class UsageError : public Error {
 public:
  using Error::Error;
};

}  // namespace basisfit
