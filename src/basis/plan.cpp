#include "basis/plan.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "basis/kinds/list.h"
#include "basis/margins.h"

namespace basisfit {
namespace {

/// Adds the parts that apply one request to some numeric inputs.
void add_numeric(std::vector<PartSpec>& plan, const PartRequest& request,
                 const std::vector<std::size_t>& inputs) {
  if (inputs.empty()) return;
  if (find_kind(request.kind)->joint) {
    const bool is_named = request.kind != "linear" || request.settings.contains("shrink");
    plan.push_back({request.kind, inputs, request.settings, is_named ? request.name : ""});
  } else {
    for (const std::size_t input : inputs)
      plan.push_back({request.kind, {input}, request.settings, request.name});
  }
}

/// Indicators keep their column's place under `linear`, and otherwise follow the numeric terms.
void add_parts(std::vector<PartSpec>& plan, const PartRequest& request, const Schema& schema,
               const std::vector<std::size_t>& all_inputs) {
  if (!request.factors.empty()) {
    PartSpec& product = plan.emplace_back(PartSpec{request.kind, {}, {}, request.name});
    for (const PartRequest& factor : request.factors)
      add_parts(product.factors, factor, schema, all_inputs);
    const bool is_shrunk = std::ranges::any_of(product.factors, &PartSpec::is_shrunk);
    for (PartSpec& factor : product.factors) {
      if (factor.is_linear()) factor = {"poly", factor.inputs, {{"degree", {1}}}};
      if (is_shrunk) factor.constants["shrink"] = {1};
      for (const std::size_t input : factor.inputs) {
        if (std::ranges::count(product.inputs, input) == 0) product.inputs.push_back(input);
      }
    }
    return;
  }
  const bool shrinks = request.settings.contains("shrink") || find_kind(request.kind)->has_prior;
  std::vector<std::size_t> numeric;
  std::vector<PartSpec> categories;
  for (const std::size_t input : request.inputs.empty() ? all_inputs : request.inputs) {
    if (!schema.inputs[input].is_category()) {
      numeric.push_back(input);
      continue;
    }
    if (request.kind == "linear") add_numeric(plan, request, std::exchange(numeric, {}));
    (request.kind == "linear" ? plan : categories)
        .push_back({"indicators", {input}, shrinks ? Settings{{"shrink", {1}}} : Settings()});
  }
  add_numeric(plan, request, numeric);
  plan.insert(plan.end(), categories.begin(), categories.end());
}

bool share_an_input(const PartSpec& a, const PartSpec& b) {
  return std::ranges::find_first_of(a.inputs, b.inputs) != a.inputs.end();
}

/// True if the levels of one absorbed column determine all the inputs of these factors.
bool are_absorbed(std::span<const PartSpec> factors, const Survey& survey) {
  return std::ranges::any_of(survey.constant_within, [&](const auto& entry) {
    return std::ranges::all_of(factors, [&](const PartSpec& factor) {
      return std::ranges::all_of(factor.inputs,
                                 [&](std::size_t input) { return entry.second.contains(input); });
    });
  });
}

void drop_absorbed_margins(std::vector<PartSpec>& plan, const Survey& survey) {
  if (survey.constant_within.empty()) return;
  std::set<std::size_t> in_products;
  for (const PartSpec& spec : plan) {
    if (!spec.factors.empty() && !are_absorbed(spec.factors, survey))
      in_products.insert(spec.inputs.begin(), spec.inputs.end());
  }
  std::erase_if(plan, [&](const PartSpec& spec) {
    const auto is_margin = [&](std::size_t input) {
      return in_products.contains(input) || survey.constant_within.contains(input);
    };
    return !spec.is_absorbed() && std::ranges::all_of(spec.inputs, is_margin) &&
           are_absorbed(spec.leaves(), survey);
  });
}

}  // namespace

std::vector<PartSpec> plan_parts(const BasisRequest& request, const Schema& schema) {
  std::vector<PartSpec> plan;
  std::vector<std::size_t> others;
  for (std::size_t j = 0; j < schema.inputs.size(); ++j) {
    if (std::ranges::count(request.absorbed, j) == 0) {
      others.push_back(j);
    } else {
      plan.push_back({"indicators", {j}, {{"absorbed", {1}}}});
    }
  }
  for (const PartRequest& part : request.parts) add_parts(plan, part, schema, others);
  return plan;
}

void choose_baselines(std::vector<PartSpec>& plan, bool keep_first_baseline, const Survey& survey) {
  drop_absorbed_margins(plan, survey);
  std::multimap<std::size_t, std::span<const PartSpec>> by_input;
  const auto has_margin = [&](std::vector<PartSpec> others, std::size_t k) {
    if (by_input.empty()) {
      for (const PartSpec& spec : plan) {
        for (const std::size_t input : spec.inputs) by_input.emplace(input, spec.leaves());
      }
    }
    others.erase(others.begin() + static_cast<std::ptrdiff_t>(k));
    if (are_absorbed(others, survey)) return true;
    const auto [begin, end] = by_input.equal_range(others.front().inputs.front());
    return std::any_of(begin, end, [&](const auto& entry) {
      return std::ranges::is_permutation(entry.second, others, is_same_factor);
    });
  };
  for (PartSpec& spec : plan) {
    for (std::size_t k = 0; k < spec.leaves().size(); ++k) {
      PartSpec& factor = spec.leaves()[k];
      if (!factor.constants.contains("first")) continue;
      const bool keeps =
          spec.is_shrunk() || (spec.factors.empty() ? std::exchange(keep_first_baseline, false)
                                                    : !has_margin(spec.factors, k));
      if (keeps) factor.constants["first"] = {0};
    }
  }
}

std::optional<DemeanedPart> take_part_to_demean(std::vector<PartSpec>& plan, bool has_intercept,
                                                Demeaning allowed) {
  if (std::ranges::any_of(plan, &PartSpec::has_prior)) allowed.most_free_levels = SIZE_MAX;
  const auto rank = [&](const PartSpec& spec) {
    const std::size_t levels = spec.is_category() ? spec.whole("levels") : 0;
    const bool suits = spec.is_shrunk()
                           ? levels > kFewLevels
                           : levels > allowed.most_free_levels && stands_alone(spec, plan);
    return std::pair(spec.is_absorbed(),
                     spec.is_absorbed() || (has_intercept && suits) ? levels : 0);
  };
  const auto largest = std::ranges::max_element(plan, {}, rank);
  if (largest == plan.end() || rank(*largest).second == 0) return {};
  DemeanedPart demeaned{*largest, 0};
  const bool may_cross = allowed.may_cross && stands_alone(*largest, plan);
  double cells = largest->positive("levels") + 1;  // They must have numbers of 64 bits.
  std::vector<bool> is_taken;
  for (const PartSpec& spec : plan) {
    const bool is_crossed = may_cross && &spec != &*largest && spec.is_absorbed() &&
                            spec.whole("levels") > kFewLevels && stands_alone(spec, plan) &&
                            cells * (spec.positive("levels") + 1) < 0x1p63;
    if (is_crossed) cells *= demeaned.crossed.emplace_back(spec).positive("levels") + 1;
    if (&spec == &*largest) demeaned.place = std::count(is_taken.begin(), is_taken.end(), false);
    is_taken.push_back(is_crossed || &spec == &*largest);
  }
  for (std::ptrdiff_t k = std::ssize(plan); k-- > 0;) {
    if (is_taken[k]) plan.erase(plan.begin() + k);
  }
  return demeaned;
}

void fix_origins(std::vector<PartSpec>& plan, const Schema& schema, const ZScores& zscores) {
  // The prior of shrink() is on the weights as they are named.
  for (PartSpec& spec : plan) {
    for (PartSpec& factor : spec.leaves()) {
      if (factor.is_shrunk() && factor.frame())
        factor.set_frame(Frame::identity(factor.inputs.size()));
    }
  }
  if (std::ranges::all_of(plan, [](const PartSpec& spec) { return spec.factors.empty(); })) return;
  const Basis named = Basis(schema, plan, zscores).as_named(schema);
  const Margins margins(named.specs());
  std::vector<PartSpec> with_priors = plan;
  std::erase_if(with_priors, std::not_fn(&PartSpec::has_prior));
  for (std::size_t part = 0; part < plan.size(); ++part) {
    if (plan[part].factors.empty() || plan[part].is_shrunk()) continue;
    // In smooth(x)*z, the curve of smooth(x) is that at a typical z, wherever z's origin lies.
    const bool meets_prior = std::ranges::any_of(with_priors, [&](const PartSpec& other) {
      return share_an_input(plan[part], other) && (other.is_shrunk() || !plan[part].has_prior());
    });
    const std::vector<bool> shiftable = margins.shiftable(part);
    for (std::size_t k = 0; k < shiftable.size(); ++k) {
      PartSpec& factor = plan[part].factors[k];
      std::optional<Frame> frame = factor.frame();
      if (!frame || (shiftable[k] && !meets_prior)) continue;
      for (std::size_t j = 0; j < frame->unit.size(); ++j)
        frame->unit[j] = Frame::unit_for(frame->unit[j] + std::abs(frame->origin[j]));
      factor.constants["fixed"] = {1};
      factor.set_frame(std::move(*frame));
    }
  }
}

void mark_shrunk_levels(Schema& schema, const Basis& basis) {
  const std::vector<PartSpec> specs = basis.all_specs();
  for (const bool shrunk : {true, false}) {
    for (const PartSpec& spec : specs) {
      if (spec.is_shrunk() != shrunk) continue;
      for (const std::size_t j : spec.inputs)
        schema.inputs[j].takes_new_levels = shrunk && schema.inputs[j].is_category();
    }
  }
}

}  // namespace basisfit
