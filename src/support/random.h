#pragma once

#include <cstdint>
#include <optional>
#include <random>

namespace basisfit {

/// The same draws with any standard library, which <random>'s distributions do not promise.
class Random {
 public:
  /// Each purpose has its own stream, so that one use of a seed does not disturb another.
  enum class Purpose : std::uint64_t { folds, holdout, sample, centres };

  Random(std::uint64_t seed, Purpose purpose)
      : seed_(4 * seed + static_cast<std::uint64_t>(purpose)) {}

  /// In [0, 1).
  double fraction() {
    if (!engine_) engine_.emplace(seed_);
    return static_cast<double>(static_cast<std::int64_t>((*engine_)() >> 11)) * 0x1p-53;
  }

  /// In 0 … count − 1.
  std::uint64_t below(std::uint64_t count) {
    return static_cast<std::int64_t>(fraction() * static_cast<double>(count));
  }

 private:
  std::uint64_t seed_;
  std::optional<std::mt19937_64> engine_;  ///< Seeded at the first draw, which many never make.
};

}  // namespace basisfit
