#include "basis/learn.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "basis/kinds/list.h"
#include "basis/margins.h"

namespace basisfit {
namespace {

/// Adds the parts that apply one request to some numeric inputs. Their constants are as asked.
void add_numeric(std::vector<PartSpec>& plan, const PartRequest& request,
                 const std::vector<std::size_t>& inputs) {
  if (inputs.empty()) return;
  if (find_kind(request.kind)->joint) {
    plan.push_back(
        {request.kind, inputs, request.settings, request.kind == "linear" ? "" : request.name});
  } else {
    for (const std::size_t input : inputs)
      plan.push_back({request.kind, {input}, request.settings, request.name});
  }
}

/// Indicators keep their column's place under `linear`, and otherwise follow the numeric terms.
void add_parts(std::vector<PartSpec>& plan, const PartRequest& request, const Schema& schema) {
  if (!request.factors.empty()) {
    PartSpec& product = plan.emplace_back(PartSpec{request.kind, {}, {}, request.name});
    for (const PartRequest& factor : request.factors) add_parts(product.factors, factor, schema);
    for (PartSpec& factor : product.factors) {
      if (factor.kind == "linear") factor = {"poly", factor.inputs, {{"degree", {1}}}};
      for (const std::size_t input : factor.inputs) {
        if (std::ranges::count(product.inputs, input) == 0) product.inputs.push_back(input);
      }
    }
    return;
  }
  std::vector<std::size_t> inputs = request.inputs;
  for (std::size_t j = 0; request.inputs.empty() && j < schema.inputs.size(); ++j)
    inputs.push_back(j);
  std::vector<std::size_t> numeric;
  std::vector<PartSpec> categories;
  for (const std::size_t input : inputs) {
    if (!schema.inputs[input].is_category()) {
      numeric.push_back(input);
    } else if (request.kind == "linear") {
      add_numeric(plan, request, std::exchange(numeric, {}));
      plan.push_back({"indicators", {input}, {}});
    } else {
      categories.push_back({"indicators", {input}, {}});
    }
  }
  add_numeric(plan, request, numeric);
  plan.insert(plan.end(), categories.begin(), categories.end());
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

/// A category in a product leaves out its baseline only if the product of the others is a part.
void choose_baselines(std::vector<PartSpec>& plan, bool keep_first_baseline) {
  std::multimap<std::size_t, std::span<const PartSpec>> by_input;
  for (const PartSpec& spec : plan) {
    for (const std::size_t input : spec.inputs) by_input.emplace(input, spec.leaves());
  }
  for (PartSpec& spec : plan) {
    if (spec.is_category() && std::exchange(keep_first_baseline, false))
      spec.constants["first"] = {0};
    for (std::size_t k = 0; k < spec.factors.size(); ++k) {
      if (!spec.factors[k].is_category()) continue;
      std::vector<PartSpec> others = spec.factors;
      others.erase(others.begin() + static_cast<std::ptrdiff_t>(k));
      const auto [begin, end] = by_input.equal_range(others.front().inputs.front());
      const auto is_margin = [&](const auto& entry) {
        return std::ranges::is_permutation(entry.second, others, is_same_factor);
      };
      if (std::none_of(begin, end, is_margin)) spec.factors[k].constants["first"] = {0};
    }
  }
}

/// A power in a product keeps the origin 0 if the margins that a shift would need are not there.
void fix_origins(std::vector<PartSpec>& plan, const Schema& schema, const ZScores& zscores) {
  if (std::ranges::all_of(plan, [](const PartSpec& spec) { return spec.factors.empty(); })) return;
  const Basis named = Basis(schema, plan, zscores).as_named(schema);
  const Margins margins(named.specs());
  for (std::size_t part = 0; part < plan.size(); ++part) {
    if (plan[part].factors.empty()) continue;
    const std::vector<bool> shiftable = margins.shiftable(part);
    for (std::size_t k = 0; k < shiftable.size(); ++k) {
      PartSpec& factor = plan[part].factors[k];
      std::optional<Frame> frame = factor.frame();
      if (!frame || shiftable[k]) continue;
      for (std::size_t j = 0; j < frame->unit.size(); ++j)
        frame->unit[j] = Frame::unit_for(frame->unit[j] + std::abs(frame->origin[j]));
      factor.constants["fixed"] = {1};
      factor.set_frame(std::move(*frame));
    }
  }
}

Settings learn_constants(const PartSpec& spec, const Survey& survey, const ZScores& zscores,
                         std::uint64_t seed) {
  if (spec.is_category()) {
    return {{"first", {1}},
            {"levels", {static_cast<double>(survey.schema.inputs[spec.inputs[0]].levels.size())}}};
  }
  const BasisKind& kind = *find_kind(spec.kind);
  std::vector<Profile> profiles;
  for (std::size_t j = 0; kind.needs != Needs::nothing && j < spec.inputs.size(); ++j) {
    const std::size_t input = spec.inputs[j];
    profiles.push_back(zscores.mean.empty() ? survey.profiles[input]
                                            : standardized(survey.profiles[input],
                                                           zscores.mean[input], zscores.sd[input]));
  }
  return kind.learn(spec.constants, profiles, seed);
}

Basis complete(std::vector<PartSpec> plan, const BasisRequest& request, const Survey& survey,
               std::uint64_t seed) {
  const ZScores zscores = request.zscore ? zscores_of(survey.schema, survey.profiles) : ZScores();
  // A factor of many products is learned once.
  std::map<std::tuple<std::string, std::vector<std::size_t>, Settings>, Settings> learned;
  for (PartSpec& spec : plan) {
    for (PartSpec& factor : spec.leaves()) {
      const auto [entry, is_new] =
          learned.try_emplace({factor.kind, factor.inputs, factor.constants});
      if (is_new) entry->second = learn_constants(factor, survey, zscores, seed);
      factor.constants = entry->second;
    }
  }
  choose_baselines(plan, request.keep_baseline);
  fix_origins(plan, survey.schema, zscores);
  return {survey.schema, std::move(plan), zscores};
}

}  // namespace

LearnedBases learn_bases(const Dataset& dataset, const std::vector<BasisRequest>& requests) {
  std::vector<std::vector<PartSpec>> plans;
  bool needs_profiles = false;
  std::set<std::size_t> sampled;
  std::set<std::size_t> positive;
  for (const BasisRequest& request : requests) {
    std::vector<PartSpec>& plan = plans.emplace_back();
    for (const PartRequest& part : request.parts) add_parts(plan, part, dataset.schema());
    for (const PartSpec& spec : plan) {
      for (const PartSpec& factor : spec.leaves()) {
        const BasisKind& kind = *find_kind(factor.kind);
        needs_profiles = needs_profiles || request.zscore || kind.needs != Needs::nothing;
        if (kind.needs == Needs::sample) sampled.insert(factor.inputs.begin(), factor.inputs.end());
        if (kind.needs_positive_inputs) positive.insert(factor.inputs.begin(), factor.inputs.end());
      }
    }
  }

  Survey survey = needs_profiles || awaits_survey(dataset)
                      ? take_survey(dataset, {sampled.begin(), sampled.end()}, !needs_profiles)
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
