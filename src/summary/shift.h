#pragma once

#include "design/scan.h"
#include "summary/summary.h"

namespace basisfit {

/// A summary without rows, whose shift is near those of this chunk. The columns of `moments`, which
/// may be null, are not shifted.
Summary blank_summary(const DesignChunk& first, Factorization factorization,
                      const Moments* moments);

}  // namespace basisfit
