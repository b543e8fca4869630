#pragma once

#include <string>
#include <vector>

#include "cli/flags/arguments.h"
#include "io/source.h"

namespace basisfit {

/// The operands from `first_operand` on, or standard input if there are none. That is refused at a
/// terminal.
std::vector<std::string> data_paths(const Arguments& arguments, std::size_t first_operand = 0);
Sources open_sources(const std::vector<std::string>& paths);
/// The same, where a summary will not do.
Sources open_tables(const std::vector<std::string>& paths);

/// Refuses outputs that are inputs or each other. Both lists of flags name files.
void require_distinct(const Arguments& arguments, const std::vector<Flag>& output_flags,
                      std::vector<std::string> input_paths,
                      const std::vector<Flag>& input_flags = {});

/// The first operand, which names a model.
std::string model_operand(const Arguments& arguments);

}  // namespace basisfit
