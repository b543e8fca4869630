#pragma once

#include <string>
#include <vector>

namespace basisfit {

struct Flag {
  std::string names;  ///< "-y,--target"
  std::string value;  ///< What it takes, such as "COL"; empty for a switch.
  std::string help;
  std::vector<std::string> choices = {};
  bool repeatable = false;

  /// "--target"
  [[nodiscard]] std::string name() const { return names.substr(names.find("--")); }
};

struct FlagGroup {
  std::string title;
  std::vector<Flag> flags;
};

class Arguments;

struct Command {
  std::string name;
  std::string operands;  ///< "MODEL [DATA...]"
  std::string summary;   ///< One line.
  std::string details;
  std::vector<FlagGroup> groups;
  std::vector<std::string> examples;
  void (*run)(const Arguments&);
};

// Each is defined in the file of its name.
Command fit_command();
Command path_command();
Command predict_command();
Command design_command();
Command summarize_command();
Command merge_command();

}  // namespace basisfit
