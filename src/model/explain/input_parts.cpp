#include "model/explain/input_parts.h"

#include "support/text_index.h"

namespace basisfit {

std::vector<InputParts> parts_by_input(const Model& model) {
  const Schema& schema = model.schema;
  const std::vector<PartTerms> parts = model.basis.boundaries();
  std::vector<InputParts> all;
  TextIndex numbers;
  std::vector<std::vector<std::size_t>> factors;
  for (std::size_t part = 0; part < parts.size(); ++part) {
    const PartSpec spec = model.basis.spec_of(parts[part], schema);
    if (spec.is_absorbed()) continue;
    for (const std::size_t j : with_operands(schema, {spec.inputs.begin(), spec.inputs.end()})) {
      const Input& input = schema.inputs[j];
      if (input.is_derived()) continue;
      const std::string& column = input.origin();
      const std::size_t number = numbers.add(column);
      if (number == all.size()) all.push_back({column, {}});
      std::vector<std::size_t>& own = all[number].parts;
      if (!own.empty() && own.back() == part) continue;
      own.push_back(part);
      if (spec.inputs.size() == 1 || !spec.factors.empty()) continue;
      if (factors.empty()) factors = model.basis.inputs_by_term();
      const auto is_own = [&](std::size_t one) { return schema.inputs[one].origin() == column; };
      for (std::size_t term = parts[part].first; term < parts[part].first + parts[part].count;
           ++term) {
        if (std::ranges::none_of(
                with_operands(schema, {factors[term - 1].begin(), factors[term - 1].end()}),
                is_own))
          all[number].foreign_terms.push_back(term);
      }
    }
  }
  return all;
}

std::vector<double> importance_of(const Model& model, std::span<const InputParts> inputs) {
  std::vector<double> all;
  all.reserve(inputs.size());
  std::size_t next = 0;
  for (const InputParts& input : inputs) {
    if (input.is_one_part()) {
      all.push_back(model.parts.at(input.parts.front()).importance);
    } else {
      all.push_back(next < model.joint_importance.size() ? model.joint_importance[next++] : NAN);
    }
  }
  return all;
}

bool has_many_parts(const Basis& basis) {
  constexpr std::size_t kMostListedParts = 15;
  return basis.size() > kMostListedParts && basis.boundaries().size() > kMostListedParts;
}

}  // namespace basisfit
