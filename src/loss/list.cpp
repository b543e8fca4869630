#include <array>

#include "loss/loss.h"

namespace basisfit {

// A line for each loss but the squared one: the function in its file that returns it.
#define EACH_LOSS(DO) DO(huber_loss)

#define DECLARE_LOSS(function) const Loss& function();
EACH_LOSS(DECLARE_LOSS)

std::span<const Loss* const> losses() {
#define LIST_LOSS(function) &function(),
  static constexpr Loss kSquaredLoss{"squared"};
  static const std::array all{&kSquaredLoss, EACH_LOSS(LIST_LOSS)};
  return all;
}

}  // namespace basisfit
