#pragma once

#include "cli/tables/list.h"

namespace basisfit {

/// With `main_only`, those worth a glance at a terminal.
void write_statistics(Output& output, const TableStyle& style, const FitRequest& request,
                      const Fit& fit, bool main_only);

}  // namespace basisfit
