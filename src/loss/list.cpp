#include <array>

#include "loss/loss.h"

namespace basisfit {

// A line for each loss but the squared one: the function in its file that returns it.
#define EACH_LOSS(DO) DO(huber_loss) DO(binomial_loss) DO(poisson_loss) DO(gamma_loss)

#define DECLARE_LOSS(function) const Loss& function();
EACH_LOSS(DECLARE_LOSS)

std::span<const Loss* const> losses() {
#define LIST_LOSS(function) &function(),
  static const Loss squared{"squared"};
  static const std::array all{&squared, EACH_LOSS(LIST_LOSS)};
  return all;
}

const Loss* find_loss(std::string_view name) {
  const auto found = std::ranges::find(losses(), name, &Loss::name);
  return found == losses().end() ? nullptr : *found;
}

}  // namespace basisfit
