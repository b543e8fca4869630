#include <array>

#include "loss/loss.h"

namespace basisfit {

std::span<const Loss* const> losses() {
  static constexpr Loss kSquaredLoss{"squared"};
  static constexpr std::array kAll{&kSquaredLoss, &kHuberLoss};
  return kAll;
}

}  // namespace basisfit
