#include "model/model_set.h"

#include <algorithm>

#include "dataset/levels.h"
#include "support/error.h"
#include "support/text_index.h"

namespace basisfit {

const Model& ModelSet::first() const {
  std::size_t fit = 0;
  while (models[fit] == nullptr) ++fit;
  return *models[fit];
}

void ModelSet::for_each(const std::function<void(const Model&)>& visit) const {
  for (std::size_t fit = 0; fit < models.size(); ++fit) {
    if (models[fit] != nullptr) visit(*models[fit]);
  }
}

bool ModelSet::any_of(const std::function<bool(const Model&)>& holds) const {
  for (std::size_t fit = 0; fit < models.size(); ++fit) {
    if (models[fit] != nullptr && holds(*models[fit])) return true;
  }
  return false;
}

std::vector<std::size_t> ModelSet::own_level_inputs() const {
  return names.group_columns.empty() ? std::vector<std::size_t>()
                                     : first().basis.only_absorbed_inputs();
}

Schema ModelSet::shared_schema() const {
  Schema schema = first().schema;
  if (names.is_single()) return schema;
  for (const std::size_t j : own_level_inputs()) {
    TextIndex all;
    for (std::size_t fit = 0; fit < models.size(); ++fit) {
      for (const std::string& level :
           models[fit] != nullptr ? models[fit]->schema.inputs[j].levels : LevelList())
        all.add(level);
    }
    Input& input = schema.inputs[j];
    input.levels = std::move(all).texts();
    input.level_weights.resize(input.levels.size());
    if (input.fill) input.fill = level_for_gaps(input);
  }
  for (Input& input : schema.inputs) std::ranges::fill(input.level_weights, 1);
  if (names.targets.size() == 1) return schema;
  std::vector<Target> targets;
  for (std::size_t fit = 0; fit < names.targets.size(); ++fit) {
    std::size_t known = fit;
    while (known < models.size() && models[known] == nullptr) known += names.targets.size();
    const Schema* own = known < models.size() ? &models[known]->schema : nullptr;
    targets.push_back(own != nullptr ? Target{own->target, own->target_reading,
                                              own->target_notation, own->target_levels}
                                     : Target{names.targets[fit]});
  }
  schema.targets = std::move(targets);
  return schema;
}

bool ModelSet::has_first_parts(const Model& model) const {
  const std::vector<PartSpec>& common = first().basis.specs();
  return std::ranges::all_of(common, &std::string::empty, &PartSpec::name) ||
         std::ranges::equal(model.basis.specs(), common, {}, &PartSpec::name, &PartSpec::name);
}

bool ModelSet::have_same_parts() const {
  // Parts without names come from --basis, and looking would read every fit of a file.
  return std::ranges::all_of(first().basis.specs(), &std::string::empty, &PartSpec::name) ||
         !any_of([&](const Model& model) { return !has_first_parts(model); });
}

bool ModelSet::has_first_terms(const Model& model) const {
  if (&model.basis.specs() == &first().basis.specs()) return true;
  const auto printed_parts = [](const Basis& basis) {
    std::vector<PartTerms> parts = basis.boundaries();
    std::erase_if(parts,
                  [&](const PartTerms& part) { return basis.specs()[part.spec].is_absorbed(); });
    return parts;
  };
  return has_first_parts(model) &&
         std::ranges::equal(printed_parts(model.basis), printed_parts(first().basis), {},
                            &PartTerms::count, &PartTerms::count);
}

const Model& ModelSet::only(const std::string& what) const {
  if (names.is_single()) return first();
  throw UsageError(what + " needs a single fit, and this has one per group or target",
                   "fit the rows of one group, with one target");
}

}  // namespace basisfit
