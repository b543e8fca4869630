#include "cli/flags/basis_flags.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "basis/kinds/list.h"
#include "cli/flags/objective_flags.h"
#include "formula/parser.h"

namespace basisfit {
namespace flag {
const Flag kTerms{"--terms", "FORMULA", "As in R: 'spline(a) + log(b) + c*g', or '. - id'"};
const Flag kZscoreInputs{"--zscore-inputs", "", "Standardize the inputs before the basis"};
}  // namespace flag

namespace {

Flag basis_flag() {
  std::vector<std::string> kinds;
  for (const BasisKind& kind : all_kinds()) {
    if (kind.offered == Offered::everywhere) kinds.push_back(kind.name);
  }
  kinds.emplace_back("auto");
  return flag_listing("--basis", "NAME", std::move(kinds));
}

/// The settings of all kinds, each key once.
std::vector<Setting> all_settings() {
  std::vector<Setting> settings;
  for (const BasisKind& kind : all_kinds()) {
    for (const Setting& setting : kind.settings) {
      if (setting.has_flag && std::ranges::count(settings, setting.key, &Setting::key) == 0)
        settings.push_back(setting);
    }
  }
  return settings;
}

Flag flag_of(const Setting& setting) {
  const bool toggles = setting.shape == Setting::Shape::toggle;
  return {(toggles ? "--no-" : "--") + setting.key, setting.placeholder, setting.help};
}

PartRequest part_from(const Arguments& arguments) {
  PartRequest part{arguments.text(basis_flag()).value_or("linear"), {}, {}};
  if (part.kind == "auto") {
    for (const Setting& setting : all_settings())
      arguments.refuse({flag_of(setting)}, "does not apply to --basis auto",
                       "edit the --terms that it prints");
    part.kind = "smooth";
  }
  for (const Setting& setting : all_settings()) {
    const Flag flag = flag_of(setting);
    if (!arguments.has(flag)) continue;
    const auto lacks_it = [&](const std::string& kind) {
      return find_kind(kind)->setting(setting.key) == nullptr;
    };
    if (lacks_it(part.kind)) {
      std::vector<std::string> kinds = kind_names();
      std::erase_if(kinds, lacks_it);
      throw UsageError(fmt::format("{} does not apply to the {} basis", flag.name(), part.kind),
                       fmt::format("it goes with --basis {}", fmt::join(kinds, ", ")));
    }
    part.settings[setting.key] =
        setting.shape == Setting::Shape::toggle ? std::vector{0.0} : arguments.numbers(flag);
  }
  return part;
}

void refuse_zscores_for(const Arguments& arguments, const std::string& kind) {
  if (!find_kind(kind)->needs_own_units) return;
  arguments.refuse({flag::kZscoreInputs},
                   fmt::format("cannot go with {}, which needs the input's own units", kind));
}

std::vector<std::vector<PartRequest>> candidates_from(const Arguments& arguments) {
  const Sweep sweep = sweep_from(arguments);
  std::vector<std::vector<PartRequest>> candidates;
  for (std::size_t k = 0; k < std::max<std::size_t>(sweep.values.size(), 1); ++k) {
    PartRequest part = part_from(arguments);
    if (!sweep.values.empty()) part.settings[sweep.key] = {sweep.values[k]};
    const std::string fault = fault_in(*find_kind(part.kind), part.settings, "--");
    if (!fault.empty()) throw UsageError(fault);
    refuse_zscores_for(arguments, part.kind);
    candidates.push_back({std::move(part)});
  }
  return candidates;
}

}  // namespace

FlagGroup basis_flags() {
  FlagGroup group{"Basis", {basis_flag()}};
  for (const Setting& setting : all_settings()) group.flags.push_back(flag_of(setting));
  group.flags.insert(group.flags.end(), {flag::kTerms, flag::kZscoreInputs});
  return group;
}

void refuse_beside_terms(const Arguments& arguments, const std::vector<Flag>& flags) {
  arguments.exclude(flag::kTerms, flags,
                    "--terms names every column and its basis, as in 'poly(x, degree=3) + z'");
}

std::optional<Formula> formula_from(const Arguments& arguments) {
  if (!arguments.has(flag::kTerms)) return {};
  refuse_beside_terms(arguments, {basis_flag()});
  for (const Setting& setting : all_settings()) refuse_beside_terms(arguments, {flag_of(setting)});
  Formula formula = parse_formula(*arguments.text(flag::kTerms));
  for (const std::string& kind : formula.kinds()) refuse_zscores_for(arguments, kind);
  return formula;
}

Sweep sweep_from(const Arguments& arguments) {
  Sweep sweep;
  for (const Setting& setting : all_settings()) {
    if (!setting.sweeps || !arguments.has(flag_of(setting))) continue;
    std::vector<double> values = arguments.numbers(flag_of(setting));
    if (values.size() == 1) continue;
    if (!sweep.values.empty()) {
      throw UsageError(fmt::format("--{} and --{} cannot both be lists", sweep.key, setting.key));
    }
    sweep = {setting.key, std::move(values)};
  }
  return sweep;
}

std::vector<BasisRequest> basis_requests(const Arguments& arguments) {
  std::vector<BasisRequest> requests;
  for (std::vector<PartRequest>& parts : candidates_from(arguments)) {
    requests.push_back({std::move(parts), arguments.has(flag::kZscoreInputs),
                        arguments.has(flag::kNoIntercept), arguments.text(basis_flag()) == "auto"});
  }
  return requests;
}

}  // namespace basisfit
