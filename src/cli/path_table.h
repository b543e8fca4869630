#pragma once

#include "cli/command.h"
#include "fit/fitting.h"
#include "report/table_writer.h"

namespace basisfit {

Flag long_flag();

/// A row per λ or, if `is_long`, per λ and term.
void write_path(Output& output, const TableStyle& style, const FitRequest& request,
                const Paths& paths, bool is_long);

/// The terms whose weight is not 0 at some λ.
std::vector<std::size_t> ever_nonzero(const Track& track);

}  // namespace basisfit
