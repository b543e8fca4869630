#pragma once

#include <string_view>

namespace basisfit {

/// Shows `text` on the terminal's last line, in place of the previous one.
void show_status(std::string_view text);

/// Erases that line, if it is shown. Safe in a signal handler.
void erase_status();

/// The width of the terminal on standard error; 80 if there is none.
int terminal_columns();

}  // namespace basisfit
