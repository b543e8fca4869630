#include "support/option.h"

namespace basisfit {
namespace {

std::string (*spelling)(Option) = [](Option option) { return std::string(option.name); };

}  // namespace

void set_spelling(std::string (*rule)(Option)) { spelling = rule; }

std::string spelled(Option option) { return spelling(option); }

}  // namespace basisfit
