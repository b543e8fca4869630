#pragma once

#include <string>
#include <string_view>

namespace basisfit {

/// Text that shows as it is in a cell of a Markdown table. It must have no control character.
std::string markdown_text(std::string_view text);
/// The same for LaTeX.
std::string latex_text(std::string_view text);
/// With a real minus sign, and a power of ten for an exponent.
std::string latex_number(std::string_view digits);

}  // namespace basisfit
