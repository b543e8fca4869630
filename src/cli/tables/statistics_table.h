#pragma once

#include "cli/tables/list.h"

namespace basisfit {

/// The statistics that are worth a glance at a terminal, and what kind of numbers they are.
void write_main_statistics(Output& output, const TableStyle& style, const ModelSet& models);

}  // namespace basisfit
