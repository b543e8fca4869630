#include "basis/learn.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "basis/kinds/list.h"
#include "support/text.h"

namespace basisfit {
namespace {

/// Adds the parts that apply one request to some numeric inputs. Their constants are as asked.
void add_numeric(std::vector<PartSpec>& plan, const PartRequest& request,
                 const std::vector<std::size_t>& inputs) {
  if (inputs.empty()) return;
  if (find_kind(request.kind)->joint) {
    plan.push_back({request.kind, inputs, request.settings});
  } else {
    for (const std::size_t input : inputs)
      plan.push_back({request.kind, {input}, request.settings});
  }
}

/// Indicators keep their column's place under `linear`, and otherwise follow the numeric terms.
void add_parts(std::vector<PartSpec>& plan, const PartRequest& request,
               const std::vector<std::size_t>& inputs, const Schema& schema) {
  std::vector<std::size_t> numeric;
  std::vector<PartSpec> categories;
  for (const std::size_t input : inputs) {
    if (!schema.inputs[input].is_category()) {
      numeric.push_back(input);
    } else if (request.kind == "linear") {
      add_numeric(plan, request, std::exchange(numeric, {}));
      plan.push_back({"indicators", {input}, {}});
    } else if (request.columns.empty()) {
      categories.push_back({"indicators", {input}, {}});
    } else {
      const std::string name = in_quotes(schema.inputs[input].name);
      throw Error(
          fmt::format("--terms: {}() needs numbers, and {} is a category", request.kind, name),
          "name the column by itself to get its indicators");
    }
  }
  add_numeric(plan, request, numeric);
  plan.insert(plan.end(), categories.begin(), categories.end());
}

std::vector<std::size_t> inputs_of(const PartRequest& request, const Dataset& dataset) {
  const std::vector<Input>& all = dataset.schema().inputs;
  std::vector<std::size_t> inputs(request.columns.empty() ? all.size() : 0);
  std::iota(inputs.begin(), inputs.end(), 0);
  for (const std::string& column : request.columns) {
    const std::string& name = dataset.table().names()[dataset.table().find(column)];
    const std::size_t input = std::ranges::find(all, name, &Input::name) - all.begin();
    if (input == all.size()) {
      throw UsageError(fmt::format("--terms names {}, which is not an input", in_quotes(name)),
                       "take it out of --terms or --ignore");
    }
    if (std::ranges::count(inputs, input) > 0) {
      throw UsageError(fmt::format("--terms: {}() names {} twice", request.kind, in_quotes(name)));
    }
    inputs.push_back(input);
  }
  return inputs;
}

ZScores zscores_of(const Schema& schema, const std::vector<Profile>& survey) {
  ZScores zscores;
  for (std::size_t input = 0; input < survey.size(); ++input) {
    zscores.mean.push_back(schema.inputs[input].is_category() ? 0 : survey[input].mean);
    zscores.sd.push_back(survey[input].sd > 0 ? survey[input].sd : 1);
  }
  return zscores;
}

Profile standardized(Profile profile, double mean, double sd) {
  const auto rescale = [&](double& x) { x = (x - mean) / sd; };
  for (double* x : {&profile.extent.low, &profile.extent.high, &profile.mean, &profile.middle}) {
    rescale(*x);
  }
  std::ranges::for_each(profile.sample, rescale);
  profile.sd /= sd;
  return profile;
}

Basis complete(std::vector<PartSpec> plan, const BasisRequest& request, const Survey& surveyed,
               std::uint64_t seed) {
  const auto& [schema, survey] = surveyed;
  const ZScores zscores = request.zscore ? zscores_of(schema, survey) : ZScores();
  bool keep_baseline = request.keep_baseline;
  for (PartSpec& spec : plan) {
    if (spec.kind == "indicators") {
      const auto levels = static_cast<double>(schema.inputs[spec.inputs[0]].levels.size());
      spec.constants = {{"first", {std::exchange(keep_baseline, false) ? 0.0 : 1.0}},
                        {"levels", {levels}}};
      continue;
    }
    const BasisKind& kind = *find_kind(spec.kind);
    std::vector<Profile> profiles;
    for (std::size_t j = 0; kind.needs != Needs::nothing && j < spec.inputs.size(); ++j) {
      const std::size_t input = spec.inputs[j];
      profiles.push_back(request.zscore
                             ? standardized(survey[input], zscores.mean[input], zscores.sd[input])
                             : survey[input]);
    }
    spec.constants = kind.learn(spec.constants, profiles, seed);
  }
  return {schema, std::move(plan), zscores};
}

}  // namespace

LearnedBases learn_bases(const Dataset& dataset, const std::vector<BasisRequest>& requests) {
  std::vector<std::vector<PartSpec>> plans;
  bool needs_survey = awaits_survey(dataset);
  std::set<std::size_t> sampled;
  std::set<std::size_t> positive;
  for (const BasisRequest& request : requests) {
    std::vector<PartSpec>& plan = plans.emplace_back();
    for (const PartRequest& part : request.parts) {
      add_parts(plan, part, inputs_of(part, dataset), dataset.schema());
    }
    for (const PartSpec& spec : plan) {
      const BasisKind& kind = *find_kind(spec.kind);
      needs_survey = needs_survey || request.zscore || kind.needs != Needs::nothing;
      if (kind.needs == Needs::sample) sampled.insert(spec.inputs.begin(), spec.inputs.end());
      if (kind.needs_positive_inputs) positive.insert(spec.inputs.begin(), spec.inputs.end());
    }
  }
  Survey survey = needs_survey ? take_survey(dataset, {sampled.begin(), sampled.end()})
                               : Survey{dataset.schema(), {}};
  for (const std::size_t input : positive) survey.schema.inputs[input].positive = true;
  std::vector<Basis> bases;
  for (std::size_t index = 0; index < plans.size(); ++index) {
    bases.push_back(
        complete(std::move(plans[index]), requests[index], survey, dataset.rules().seed));
  }
  return {std::move(survey.schema), std::move(bases)};
}

}  // namespace basisfit
