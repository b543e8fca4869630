#include "basis/learn.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "basis/kinds/list.h"
#include "basis/plan.h"

namespace basisfit {
namespace {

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

Settings learn_constants(const PartSpec& spec, const Survey& survey, const ZScores& zscores,
                         std::uint64_t seed) {
  if (spec.is_category()) {
    return {{"first", {1}},
            {"levels", {static_cast<double>(survey.schema.inputs[spec.inputs[0]].levels.size())}}};
  }
  const BasisKind& kind = *find_kind(spec.kind);
  if (spec.inputs.size() == 1 && zscores.mean.empty() && kind.needs != Needs::nothing)
    return kind.learn(spec.constants, {&survey.profiles[spec.inputs[0]], 1}, seed);  // No copy.
  std::vector<Profile> profiles;
  for (std::size_t j = 0; kind.needs != Needs::nothing && j < spec.inputs.size(); ++j) {
    const std::size_t input = spec.inputs[j];
    profiles.push_back(zscores.mean.empty() ? survey.profiles[input]
                                            : standardized(survey.profiles[input],
                                                           zscores.mean[input], zscores.sd[input]));
  }
  return kind.learn(spec.constants, profiles, seed);
}

}  // namespace

Basis learn_basis(const BasisRequest& request, const Survey& survey, std::uint64_t seed) {
  std::vector<PartSpec> plan = plan_parts(request, survey.schema);
  const ZScores zscores = request.zscore ? zscores_of(survey.schema, survey.profiles) : ZScores();
  // A factor of many products is learned once.
  std::map<std::tuple<std::string, std::vector<std::size_t>, Settings>, Settings> learned;
  for (PartSpec& spec : plan) {
    for (PartSpec& factor : spec.leaves()) {
      if (const auto count = request.counts.find(factor.inputs.front());
          count != request.counts.end() && factor.kind == "smooth")
        factor.constants.try_emplace("count", 1, count->second);
      const auto [entry, is_new] =
          learned.try_emplace({factor.kind, factor.inputs, factor.constants});
      if (is_new) entry->second = learn_constants(factor, survey, zscores, seed);
      Settings constants = entry->second;
      for (const char* mark : {"shrink", "absorbed"})
        constants.insert(factor.constants.extract(mark));
      factor.constants = std::move(constants);
    }
  }
  choose_baselines(plan, request.keep_baseline, survey);
  // One of several fits may lack a level, which only an indicator can show.
  Demeaning allowed = request.demeaning;
  if (!survey.schema.group_columns.empty() || !survey.schema.targets.empty())
    allowed.most_free_levels = SIZE_MAX;
  std::optional<DemeanedPart> demeaned = take_part_to_demean(plan, !request.keep_baseline, allowed);
  fix_origins(plan, survey.schema, zscores);
  return {survey.schema, std::move(plan), zscores, std::move(demeaned)};
}

namespace {

/// With all that the requests need of the rows.
Survey survey_for(const Dataset& dataset, const std::vector<BasisRequest>& requests) {
  bool needs_profiles = false;
  std::set<std::size_t> sampled;
  std::set<std::size_t> positive, in_products;
  for (const BasisRequest& request : requests) {
    for (const PartSpec& spec : plan_parts(request, dataset.schema())) {
      for (const PartSpec& factor : spec.leaves()) {
        const BasisKind& kind = *find_kind(factor.kind);
        needs_profiles = needs_profiles || request.zscore || kind.needs != Needs::nothing;
        if (!spec.factors.empty() && !spec.is_shrunk())
          in_products.insert(factor.inputs.begin(), factor.inputs.end());
        if (kind.needs == Needs::sample) sampled.insert(factor.inputs.begin(), factor.inputs.end());
        if (kind.needs_positive_inputs) positive.insert(factor.inputs.begin(), factor.inputs.end());
      }
    }
  }

  Survey survey = needs_profiles || awaits_survey(dataset)
                      ? take_survey(dataset, {sampled.begin(), sampled.end()}, !needs_profiles)
                      : Survey{dataset.schema(), {}};
  for (const std::size_t input : positive) survey.schema.inputs[input].positive = true;
  for (const std::size_t absorbed : requests.front().absorbed) {
    std::set<std::size_t>& constant = survey.constant_within[absorbed];
    if (!in_products.empty())
      constant = constant_within(dataset.with(survey.schema), absorbed, in_products);
    constant.insert(absorbed);
  }
  return survey;
}

LearnedBases learned_from(Survey survey, const std::vector<BasisRequest>& requests,
                          std::uint64_t seed) {
  std::vector<Basis> bases;
  bases.reserve(requests.size());
  for (const BasisRequest& request : requests) bases.push_back(learn_basis(request, survey, seed));
  mark_shrunk_levels(survey.schema, bases.front());
  return {std::move(survey.schema), std::move(bases)};
}

}  // namespace

LearnedBases learn_bases(const Dataset& dataset, const std::vector<BasisRequest>& requests) {
  return learned_from(survey_for(dataset, requests), requests, dataset.rules().seed);
}

LearnedBases learn_with_given_levels(const Dataset& dataset, const BasisRequest& request) {
  Survey survey = survey_for(dataset, {request});
  for (std::size_t j = 0; j < survey.schema.inputs.size(); ++j) {
    if (survey.schema.inputs[j].is_category()) survey.schema.inputs[j] = dataset.schema().inputs[j];
  }
  return learned_from(std::move(survey), {request}, dataset.rules().seed);
}

}  // namespace basisfit
