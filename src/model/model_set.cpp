#include "model/model_set.h"

#include <algorithm>

#include "support/error.h"

namespace basisfit {

const Model& ModelSet::first() const {
  return **std::ranges::find_if(models, [](const auto& model) { return model != nullptr; });
}

Schema ModelSet::shared_schema() const {
  Schema schema = first().schema;
  if (names.is_single()) return schema;
  for (Input& input : schema.inputs) std::ranges::fill(input.level_weights, 1);
  if (names.targets.size() == 1) return schema;
  for (const std::string& name : names.targets) schema.targets.push_back({name});
  for (std::size_t k = 0; k < models.size(); ++k) {
    if (models[k] == nullptr) continue;
    const Schema& own = models[k]->schema;
    schema.targets[k % names.targets.size()] = {own.target, own.target_reading,
                                                own.target_notation};
  }
  return schema;
}

bool ModelSet::have_same_parts() const {
  const std::vector<PartSpec>& common = first().basis.specs();
  const auto is_same = [](const PartSpec& a, const PartSpec& b) { return a.name == b.name; };
  return std::ranges::all_of(models, [&](const auto& model) {
    const auto is_named = [](const PartSpec& spec) { return !spec.name.empty(); };
    return !model || std::ranges::none_of(common, is_named) ||
           std::ranges::equal(model->basis.specs(), common, is_same);
  });
}

bool ModelSet::has_first_terms(const Model& model) const {
  return std::ranges::equal(model.basis.boundaries(), first().basis.boundaries(), {},
                            &PartTerms::count, &PartTerms::count);
}

const Model& ModelSet::only(const std::string& what) const {
  if (names.is_single()) return first();
  throw UsageError(what + " needs a single fit, and this has one per group or target",
                   "fit the rows of one group, with one target");
}

}  // namespace basisfit
