#pragma once

#include "design/scan.h"
#include "summary/summary.h"

namespace basisfit {

/// A summary without rows, whose shift is near those of this chunk.
Summary blank_summary(const DesignChunk& first, Factorization factorization);

}  // namespace basisfit
