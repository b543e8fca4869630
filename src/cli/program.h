#pragma once

#include <string>
#include <vector>

namespace basisfit {

/// Runs basisfit with these arguments, and returns its exit status.
int run_program(std::vector<std::string> words);

}  // namespace basisfit
