#pragma once

#include <string>

#include "cli/app.h"

namespace basisfit {

/// In the troff of man(7).
std::string manual_page(const CLI::App& app);

std::string bash_completion(const CLI::App& app);

}  // namespace basisfit
