#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "solver/penalty.h"

namespace basisfit {

/// The settings that were given, by name. A switch has the value 1.
using PenaltySettings = std::map<std::string_view, double>;

/// A number or a switch that a penalty takes. On the command line it is --NAME.
struct PenaltySetting {
  std::string_view name;
  std::string_view placeholder;  ///< Stands for the number in the help. Empty for a switch.
  std::string_view help;
  bool (*allowed)(double) = nullptr;
  std::string_view rule = {};  ///< What `allowed` wants: "from 0 to 1".
};

/// A penalty before its settings are known.
struct PenaltyType {
  std::string_view name;
  std::string_view formula;  ///< Of P, for the help.
  std::vector<PenaltySetting> settings;
  /// Each setting is allowed by itself. Any that is missing or clashes is a usage error.
  PenaltyPtr (*make)(const PenaltySettings&);
};

/// In the order of the help. The first is the default.
const std::vector<PenaltyType>& penalty_types();

/// Requires the name of one of them.
const PenaltyType& penalty_type(std::string_view name);

inline PenaltyPtr make_penalty(std::string_view name, const PenaltySettings& settings = {}) {
  return penalty_type(name).make(settings);
}

}  // namespace basisfit
