#pragma once

#include <algorithm>
#include <cmath>

#include "basis/part.h"
#include "dataset/survey.h"

namespace basisfit {

/// A setting of a kind of basis: `count=5` in --terms, and the flag --count.
struct Setting {
  enum class Shape {
    number,  ///< Its flag may list several to choose from, if it `sweeps`.
    list,
    toggle,  ///< On, unless the flag --no-KEY turns it off.
  };

  std::string key;
  std::string placeholder, help;  ///< Of its flag. Kinds that share a key share the first's.
  Shape shape = Shape::number;
  bool (*allows)(double) = [](double) { return true; };
  std::string rule = {};  ///< What it allows, in words.
  bool sweeps = false;
  bool has_flag = true;  ///< False if it is for --terms only. Such a toggle is off until named.
};

template <int kLeast>
bool is_whole_from(double value) {
  return value >= kLeast && value < 0x1p40 && value == std::floor(value);
}

template <int kLeast>
Setting whole_setting(std::string key, std::string placeholder, std::string help) {
  return {std::move(key),
          std::move(placeholder),
          std::move(help),
          Setting::Shape::number,
          is_whole_from<kLeast>,
          "a whole number, " + std::to_string(kLeast) + " or more",
          true};
}

inline Setting positive_setting(std::string key, std::string placeholder, std::string help,
                                bool sweeps) {
  return {std::move(key),
          std::move(placeholder),
          std::move(help),
          Setting::Shape::number,
          [](double value) { return value > 0; },
          "above 0",
          sweeps};
}

constexpr double kDefaultCount = 9;
template <int kLeast = 1>
Setting count_setting() {
  return whole_setting<kLeast>("count", "M",
                               "Functions per input (9; smooth: 20; fourier: 3 pairs)");
}

/// What a kind of basis must know of its inputs before it can be built.
enum class Needs { nothing, profile, sample };

/// Where the user can ask for a kind of basis.
enum class Offered { everywhere, in_terms, nowhere };

/// A kind of basis, as --basis and --terms name it.
struct BasisKind {
  std::string name;
  std::unique_ptr<Part> (*build)(const PartSpec& spec);
  std::vector<Setting> settings = {};
  /// What is wrong with the settings taken together, as `fault_in` gives it.
  std::string (*fault)(const Settings& asked, const std::string& prefix) =
      [](const Settings&, const std::string&) { return std::string(); };

  Needs needs = Needs::nothing;
  /// The part's constants. `profiles` are those of its inputs, and hold what `needs` says.
  Settings (*learn)(const Settings& asked, std::span<const Profile> profiles, std::uint64_t seed) =
      [](const Settings& asked, std::span<const Profile>, std::uint64_t) { return asked; };

  bool joint = false;            ///< One part takes all inputs, rather than one part each.
  bool needs_own_units = false;  ///< So that its inputs cannot be z-scores.
  bool needs_positive_inputs = false;
  /// As --basis it shrinks the categories too. With several inputs it is the product of one part
  /// each.
  bool has_prior = false;
  Offered offered = Offered::everywhere;

  /// Null if it has none with this key.
  [[nodiscard]] const Setting* setting(const std::string& key) const {
    const auto found = std::ranges::find(settings, key, &Setting::key);
    return found == settings.end() ? nullptr : &*found;
  }
};

template <class SomePart>
std::unique_ptr<Part> build(const PartSpec& spec) {
  return std::make_unique<SomePart>(spec);
}

}  // namespace basisfit
