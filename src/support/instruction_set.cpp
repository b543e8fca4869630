#include "support/instruction_set.h"

namespace basisfit {
namespace {

InstructionSet& set_in_use() {
  static InstructionSet set = supported_instruction_sets().back();
  return set;
}

}  // namespace

std::vector<InstructionSet> supported_instruction_sets() {
  std::vector sets{InstructionSet::baseline};
#ifdef __x86_64__
  // Each of Highway's targets takes these for granted, with those of the targets before it.
  if (!__builtin_cpu_supports("sse4.2") || !__builtin_cpu_supports("pclmul") ||
      !__builtin_cpu_supports("aes"))
    return sets;
  sets.push_back(InstructionSet::sse4);
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi") ||
      !__builtin_cpu_supports("bmi2") || !__builtin_cpu_supports("fma"))
    return sets;
  sets.push_back(InstructionSet::avx2);
  if (!__builtin_cpu_supports("avx512vl") || !__builtin_cpu_supports("avx512dq") ||
      !__builtin_cpu_supports("avx512bw"))
    return sets;
  sets.push_back(InstructionSet::avx512);
#endif
  return sets;
}

InstructionSet instruction_set() { return set_in_use(); }

void use_instruction_set(InstructionSet set) { set_in_use() = set; }

}  // namespace basisfit
