#include "basis/difference.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.h"

namespace basisfit {
namespace {

using Names = std::vector<std::string>;

Names lacking(Names wanted, Names present) {
  std::ranges::sort(present);
  std::erase_if(wanted,
                [&](const std::string& name) { return std::ranges::binary_search(present, name); });
  return wanted;
}

/// What each file has that the other has not.
std::string compared(const NamedBasis& a, const Names& of_a, const NamedBasis& b,
                     const Names& of_b) {
  const Names only_a = lacking(of_a, of_b);
  const Names only_b = lacking(of_b, of_a);
  const auto clause = [](const NamedBasis& side, const Names& own) {
    return own.empty() ? "" : fmt::format("only {} has {}", side.file, listed(own));
  };
  if (only_a.empty() && only_b.empty())
    return fmt::format("{} and {} have them in another order", a.file, b.file);
  return clause(a, only_a) + (only_a.empty() || only_b.empty() ? "" : ", and ") + clause(b, only_b);
}

std::string target_of(const Schema& schema) {
  std::string name = in_quotes(schema.log_target ? "log(" + schema.target + ")" : schema.target);
  if (schema.loss->family == nullptr) return name;
  return fmt::format("{} ({})", name,
                     schema.target_levels.empty() ? std::string(schema.loss->name)
                                                  : in_quotes(schema.target_levels[1]));
}

Names input_names(const Schema& schema) {
  Names names;
  for (const Input& input : schema.inputs) names.push_back(input.name);
  return names;
}

bool same_levels(const Input& a, const Input& b) {
  return std::ranges::equal(a.levels, b.levels, {}, level_key, level_key);
}

bool differ_in_unit(const Notation& a, const Notation& b) {
  return a.unit_sign && b.unit_sign && units_conflict(*a.unit_sign, *b.unit_sign);
}

std::vector<PartSpec> all_factors(const NamedBasis& side) {
  const Basis named = side.basis.as_named(side.schema);
  std::vector<PartSpec> factors;
  for (const PartSpec& spec : named.specs())
    factors.insert(factors.end(), spec.leaves().begin(), spec.leaves().end());
  return factors;
}

/// Which constant of which input differs, given that the terms' names agree.
std::string differing_constant(const NamedBasis& a, const NamedBasis& b) {
  for (std::size_t j = 0; j < a.schema.inputs.size(); ++j) {
    const Input& ours = a.schema.inputs[j];
    const Input& theirs = b.schema.inputs[j];
    if (ours.reading != theirs.reading) return "the type of " + in_quotes(ours.name);
    if (differ_in_unit(ours.notation, theirs.notation))
      return "the unit sign of " + in_quotes(ours.name);
    if (ours.is_derived() != theirs.is_derived() ||
        (ours.is_derived() && *ours.expression != *theirs.expression))
      return "the meaning of " + in_quotes(ours.name);
    if (ours.utc_offset.has_value() != theirs.utc_offset.has_value() &&
        (ours.utc_offset.value_or(0) != 0 || theirs.utc_offset.value_or(0) != 0))
      return "the clock by which they read " + in_quotes(ours.name);
    if (ours.fill != theirs.fill) return "what fills the gaps in " + in_quotes(ours.name);
  }
  if (differ_in_unit(a.schema.target_notation, b.schema.target_notation)) {
    return "the unit sign of " + in_quotes(a.schema.target);
  }
  if (a.basis.zscores() != b.basis.zscores())
    return fmt::format("the means and scales of {}", option::kZscoreInputs);
  const std::vector<PartSpec> ours = all_factors(a), theirs = all_factors(b);
  const auto [own, other] = std::ranges::mismatch(ours, theirs);
  if (own == ours.end() && other == theirs.end()) return "";
  if (own == ours.end() || other == theirs.end() || own->kind != other->kind)
    return "the kind of basis";
  const auto constant = std::ranges::mismatch(own->constants, other->constants).in1;
  return fmt::format("the {} of {}({})",
                     constant == own->constants.end() ? "inputs" : constant->first, own->kind,
                     in_quotes(a.schema.inputs[own->inputs.front()].name));
}

}  // namespace

std::string difference(const NamedBasis& a, const NamedBasis& b) {
  if (target_of(a.schema) != target_of(b.schema) || a.schema.target != b.schema.target) {
    return fmt::format("the target is {} in {} and {} in {}", target_of(a.schema), a.file,
                       target_of(b.schema), b.file);
  }
  if (a.schema.error_column.has_value() != b.schema.error_column.has_value()) {
    return fmt::format("only {} was made with {}", a.schema.error_column ? a.file : b.file,
                       option::kErrors);
  }
  const auto demeaned = [](const NamedBasis& side) {
    const auto& one = side.basis.demeaned();
    return one ? in_quotes(side.schema.inputs[one->input()].name) +
                     (one->spec.is_shrunk() ? ", shrunk," : "")
               : "none";
  };
  if (demeaned(a) != demeaned(b))
    return fmt::format("the category that is kept by its levels' means is {} in {} and {} in {}",
                       demeaned(a), a.file, demeaned(b), b.file);
  if (const Names ours = input_names(a.schema), theirs = input_names(b.schema); ours != theirs) {
    return "of the inputs, " + compared(a, ours, b, theirs);
  }
  for (std::size_t j = 0; j < a.schema.inputs.size(); ++j) {
    const Input& ours = a.schema.inputs[j];
    const Input& theirs = b.schema.inputs[j];
    if (same_levels(ours, theirs)) continue;
    return fmt::format("of the levels of {}, {}", in_quotes(ours.name),
                       compared(a, ours.levels.all(), b, theirs.levels.all()));
  }
  // Both are named by one schema, since a level may be 2 in one and 2.0 in the other.
  if (const Names ours = a.basis.names(a.schema), theirs = b.basis.names(a.schema);
      ours != theirs) {
    return compared(a, ours, b, theirs);
  }
  const std::string constant = differing_constant(a, b);
  return constant.empty() ? "" : fmt::format("{} and {} differ in {}", a.file, b.file, constant);
}

}  // namespace basisfit
