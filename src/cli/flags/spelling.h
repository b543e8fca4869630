#pragma once

#include <string>

#include "support/option.h"

namespace basisfit {

/// How an option that a message names is typed on the command line.
inline std::string as_flag(Option option) {
  if (option.name == option::kTarget.name) return "-y";
  if (option.name == option::kInputs.name) return "-x";
  return fmt::format("--{}", option.name);
}

}  // namespace basisfit
