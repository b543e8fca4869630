#include "basis/kinds/centres.h"

#include <fmt/format.h>

#include <algorithm>

namespace basisfit {
namespace {

std::string fault_in_centres(const Settings& asked, const std::string& prefix) {
  if (!asked.contains("centers")) return "";
  if (asked.contains("count")) return fmt::format("{0}count cannot go with {0}centers", prefix);
  const auto [low, high] = std::ranges::minmax(asked.at("centers"));
  if (low < high || asked.contains("width")) return "";
  return prefix + "width is needed, as a single centre has no spacing";
}

Settings learn_centres(const Settings& asked, std::span<const Profile> profiles, std::uint64_t) {
  std::vector<double> centres;
  Extent extent = profiles.front().extent;
  if (asked.contains("centers")) {
    centres = asked.at("centers");
    extent = {std::ranges::min(centres), std::ranges::max(centres)};
  } else {
    const double count = asked.number("count").value_or(kDefaultCount);
    require_few_terms(count, fmt::format("use a lower {}", option::kCount));
    centres.resize(static_cast<std::size_t>(count));
    for (std::size_t j = 0; j < centres.size(); ++j) {
      const double share = count == 1 ? 0.5 : static_cast<double>(j) / (count - 1);
      centres[j] = std::lerp(extent.low, extent.high, share);
    }
  }
  const double gaps = centres.size() == 1 ? 2 : static_cast<double>(centres.size() - 1);
  const double spacing = extent.high > extent.low ? (extent.high - extent.low) / gaps : 1;
  return {{"centers", centres}, {"width", {asked.number("width").value_or(spacing)}}};
}

}  // namespace

Setting width_setting() {
  return positive_setting("width", "S", "Of gaussian, sigmoid, rbf (default: spacing)", true);
}

BasisKind centred_kind(std::string name, std::unique_ptr<Part> (*build)(const PartSpec&)) {
  const Setting centres{"centers", "A,B", "Of gaussian and sigmoid (default: even)",
                        Setting::Shape::list};
  return {.name = std::move(name),
          .build = build,
          .settings = {count_setting(), centres, width_setting()},
          .fault = fault_in_centres,
          .needs = Needs::profile,
          .learn = learn_centres};
}

}  // namespace basisfit
