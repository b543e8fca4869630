#pragma once

#include <map>
#include <string>
#include <vector>
#include "table/read_options.h"

namespace basisfit {

/// By name, the ascending days of a table of dates and names. The dates are its first column of
/// dates, or else of numbers, and the names its first of text. Without names, all are "any".
std::map<std::string, std::vector<double>> read_events(const std::string& path,
                                                       const ReadOptions& reading);

}  // namespace basisfit
