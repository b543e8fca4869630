#pragma once

#include <optional>
#include <vector>

#include "cli/flags/arguments.h"
#include "model/predict/predictor.h"
#include "report/tables/table_writer.h"

namespace basisfit {
namespace flag {
inline const ChoiceFlag<Format> kFormat{
    {"--format", "NAME", "table at a terminal, else csv; tsv, json, markdown, latex"},
    {{"csv", Format::csv},
     {"tsv", Format::tsv},
     {"json", Format::json},
     {"table", Format::table},
     {"markdown", Format::markdown},
     {"latex", Format::latex}}};
inline const Flag kVerbatim{"--verbatim", "", "Do not guard text that looks like a formula"};
inline const ChoiceFlag<Interval::Of> kInterval{
    {"--interval", "KIND", "prediction or confidence; conformal for any fit"},
    {{"confidence", Interval::Of::confidence},
     {"prediction", Interval::Of::prediction},
     {"conformal", Interval::Of::conformal}}};
inline const Flag kLevel{"--level", "P", "Coverage of intervals (default: 0.95)"};
}  // namespace flag

/// --format and --verbatim, after some flags of the command's own.
FlagGroup output_flags(std::vector<Flag> own);

TableStyle table_style(const Arguments& arguments);
double level_from(const Arguments& arguments);
std::optional<Interval> interval_from(const Arguments& arguments);

}  // namespace basisfit
