#pragma once

#include <vector>

namespace basisfit {

/// The sets for which vector code is compiled. Other processors than x86 have only the baseline.
enum class InstructionSet { baseline, sse4, avx2, avx512 };

/// Those that this processor has, the best last.
std::vector<InstructionSet> supported_instruction_sets();

/// The one in use: the best, unless a test has chosen another.
InstructionSet instruction_set();
void use_instruction_set(InstructionSet set);

}  // namespace basisfit
