#include "basis/kinds/list.h"

#include <fmt/format.h>

// A line for each kind of basis: the function in its file that returns its BasisKind.
#define EACH_BASIS_KIND(DO) \
  DO(linear_kind)           \
  DO(poly_kind)             \
  DO(gaussian_kind)         \
  DO(sigmoid_kind)          \
  DO(rbf_kind)              \
  DO(spline_kind)           \
  DO(fourier_kind)          \
  DO(smooth_kind)           \
  DO(log_kind)              \
  DO(indicators_kind)       \
  DO(product_kind)

namespace basisfit {
namespace {

/// What a setting must be, if these values are not that.
std::string unmet_rule(const Setting& setting, const std::vector<double>& values) {
  if (!std::ranges::all_of(values, [](double x) { return std::isfinite(x); })) return "finite";
  if (setting.shape == Setting::Shape::list && values.empty()) return "one number or more";
  if (setting.shape != Setting::Shape::list && values.size() != 1) return "one number";
  if (setting.shape == Setting::Shape::toggle && values[0] != 0 && values[0] != 1) {
    return "true or false";
  }
  return std::ranges::all_of(values, setting.allows) ? "" : setting.rule;
}

}  // namespace

#define DECLARE_BASIS_KIND(function) BasisKind function();
EACH_BASIS_KIND(DECLARE_BASIS_KIND)

const std::vector<BasisKind>& all_kinds() {
#define LIST_BASIS_KIND(function) function(),
  static const std::vector<BasisKind> kinds{EACH_BASIS_KIND(LIST_BASIS_KIND)};
  return kinds;
}

const BasisKind* find_kind(const std::string& name) {
  const auto found = std::ranges::find(all_kinds(), name, &BasisKind::name);
  return found == all_kinds().end() ? nullptr : &*found;
}

std::vector<std::string> kind_names() {
  std::vector<std::string> names;
  for (const BasisKind& kind : all_kinds()) {
    if (kind.offered != Offered::nowhere) names.push_back(kind.name);
  }
  return names;
}

std::string fault_in(const BasisKind& kind, const Settings& settings, const std::string& prefix) {
  for (const auto& [key, values] : settings) {
    if (const std::string rule = unmet_rule(*kind.setting(key), values); !rule.empty()) {
      return fmt::format("{}{} must be {}", prefix, key, rule);
    }
  }
  return kind.fault(settings, prefix);
}

}  // namespace basisfit
