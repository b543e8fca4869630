#pragma once

#include "cli/arguments.h"
#include "fit/data.h"

namespace basisfit {

/// The target and the inputs.
FlagGroup column_flags();
/// `weighted` adds --row-weights.
FlagGroup row_flags(bool weighted);
FlagGroup test_flags();

Flag fold_column_flag();
Flag seed_flag();

/// The number after --cv, if it was given.
std::optional<std::size_t> folds_from(const Arguments& arguments);

/// From the flags above and those for reading and the basis. With `in_folds`, rows are dealt
/// into folds.
DataRequest data_request(const Arguments& arguments, bool in_folds);

/// For the commands that take one basis only.
void refuse_sweep(const Arguments& arguments);

}  // namespace basisfit
