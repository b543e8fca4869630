#pragma once

#include "cli/flags/arguments.h"
#include "table/read_options.h"

namespace basisfit {
namespace flag {
inline const Flag kWhere{
    "--where", "RULE", "Only the rows where 'region!=west' or 'year>2015'", {}, true};
}  // namespace flag

FlagGroup reading_flags();
ReadOptions read_options(const Arguments& arguments);

/// A rule of --where or --test-where.
Condition condition_from(const Flag& flag, const std::string& rule);

}  // namespace basisfit
