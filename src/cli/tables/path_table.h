#pragma once

#include "cli/flags/flag.h"
#include "fit/many_fits.h"
#include "fit/search.h"
#include "report/tables/table_writer.h"

namespace basisfit {
namespace flag {
inline const Flag kLong{"--long", "", "The path as lambda,term,weight"};
}  // namespace flag

/// A row per λ or, if `is_long`, per λ and term.
void write_path(Output& output, const TableStyle& style, const FitRequest& request,
                const ManyFits& fits, bool is_long);

/// The terms whose weight is not 0 at some λ.
std::vector<std::size_t> ever_nonzero(const RegularizationPath& path);

}  // namespace basisfit
