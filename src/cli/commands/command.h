#pragma once

#include <string>
#include <vector>

#include "cli/flags/arguments.h"

namespace basisfit {

struct Command {
  std::string name;
  std::string operands;  ///< "MODEL [DATA...]"
  std::string summary;   ///< One line.
  std::string details;
  std::vector<FlagGroup> groups;
  std::vector<std::string> examples;
  void (*run)(const Arguments&);
  /// The flags that --help shows, if all would not fit on a screen.
  std::vector<std::string> common = {};
  std::string after_flags = {};
};

// Each is defined in the file of its name.
Command fit_command();
Command path_command();
Command predict_command();
Command show_command();
Command export_command();
Command design_command();
Command summarize_command();
Command merge_command();

}  // namespace basisfit
