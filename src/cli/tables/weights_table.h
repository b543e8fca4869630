#pragma once

#include "cli/flags/flag.h"

namespace basisfit {

namespace flag {
inline const Flag kNonzero{"--nonzero", "", "Leave out the weights that are 0"};
inline const Flag kExp{"--exp", "", "e to the power of each weight: odds or rate ratios"};
}  // namespace flag

}  // namespace basisfit
