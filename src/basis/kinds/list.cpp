#include "basis/kinds/list.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace basisfit {
namespace {

const std::vector<BasisKind>& all_kinds() {
  static const std::vector<BasisKind> kinds{linear_kind(),  poly_kind(), gaussian_kind(),
                                            sigmoid_kind(), rbf_kind(),  spline_kind(),
                                            fourier_kind(), log_kind(),  indicators_kind()};
  return kinds;
}

/// What a setting must be, if these values are not that.
std::string unmet_rule(const BasisKind& kind, const std::string& key,
                       const std::vector<double>& values) {
  if (!std::ranges::all_of(values, [](double x) { return std::isfinite(x); })) return "finite";
  if (key == "centers") return values.empty() ? "one number or more" : "";
  if (values.size() != 1) return "one number";
  const double value = values.front();
  if (key == "width" || key == "period") return value > 0 ? "" : "above 0";
  if (key == "interactions") return value == 0 || value == 1 ? "" : "true or false";
  const int least = key == "degree" ? 0 : (kind.name == "spline" ? 3 : 1);
  if (value >= least && value < 0x1p40 && value == std::floor(value)) return "";
  return fmt::format("a whole number, {} or more", least);
}

}  // namespace

const BasisKind* find_kind(const std::string& name) {
  const auto found = std::ranges::find(all_kinds(), name, &BasisKind::name);
  return found == all_kinds().end() ? nullptr : &*found;
}

std::vector<std::string> kind_names() {
  std::vector<std::string> names;
  for (const BasisKind& kind : all_kinds()) {
    if (kind.name != "indicators") names.push_back(kind.name);
  }
  return names;
}

std::string fault_in(const BasisKind& kind, const Settings& settings, const std::string& prefix) {
  for (const auto& [key, values] : settings) {
    if (const std::string rule = unmet_rule(kind, key, values); !rule.empty()) {
      return fmt::format("{}{} must be {}", prefix, key, rule);
    }
  }
  if (kind.name == "fourier" && !settings.contains("period")) {
    return fmt::format("{}period is needed by the fourier basis", prefix);
  }
  if (const auto centers = settings.find("centers"); centers != settings.end()) {
    if (settings.contains("count"))
      return fmt::format("{0}count cannot go with {0}centers", prefix);
    const auto [low, high] = std::ranges::minmax(centers->second);
    if (low == high && !settings.contains("width")) {
      return fmt::format("{}width is needed, as a single centre has no spacing", prefix);
    }
  }
  return "";
}

}  // namespace basisfit
