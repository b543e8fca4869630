#pragma once

#include <string>

namespace basisfit {

/// Makes an interrupt remove unfinished files, and a closed pipe end the program silently.
void handle_signals();

/// Has `path` removed if a signal ends the program. Nothing else may ever take that name.
void remove_on_signal(const std::string& path);

/// Makes the limit on memory end the program with an error, and remove unfinished files.
void stop_at_memory_limit();

}  // namespace basisfit
