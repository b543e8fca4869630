#pragma once

#include "cli/arguments.h"
#include "io/source.h"
#include "report/table_writer.h"

namespace basisfit {

FlagGroup general_flags();

/// Runs a command within its limits on threads and memory, with a console for its messages.
void run_command(const Command& command, const Arguments& arguments);

/// --format and --verbatim, after some flags of the command's own.
FlagGroup output_flags(std::vector<Flag> own);
TableStyle table_style(const Arguments& arguments);

/// These paths, or standard input if there are none. That is refused at a terminal.
std::vector<std::string> data_paths(const Arguments& arguments, std::size_t first_operand = 0);
Sources open_sources(const std::vector<std::string>& paths);
/// The same, where a summary will not do.
Sources open_tables(const std::vector<std::string>& paths);

/// Refuses outputs that are inputs or each other. Both lists are flags that name files.
void require_distinct(const Arguments& arguments, const std::vector<std::string>& output_flags,
                      std::vector<std::string> input_paths,
                      const std::vector<std::string>& input_flags = {});

}  // namespace basisfit
