#pragma once

#include <string>
#include <string_view>

namespace basisfit {

/// Runs gnuplot on `script`, without a shell or the user's settings, and returns what it drew.
std::string run_gnuplot(std::string_view script);

/// `text` as a gnuplot string, on one line, in which nothing is run or substituted.
std::string gnuplot_string(std::string_view text);

}  // namespace basisfit
