#include "cli/flags/basis_flags.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "basis/kinds/list.h"
#include "cli/flags/objective_flags.h"
#include "formula/parser.h"

namespace basisfit {
namespace flag {
const Flag kDegree{"--degree", "D", "Of poly (default: 2)"};
const Flag kNoInteractions{"--no-interactions", "", "Powers of each input, but no products"};
const Flag kCount{"--count", "M", "Functions per input (9; fourier: 3 pairs)"};
const Flag kCenters{"--centers", "A,B", "Of gaussian and sigmoid (default: even)"};
const Flag kWidth{"--width", "S", "Of gaussian, sigmoid, rbf (default: spacing)"};
const Flag kPeriod{"--period", "P", "Of fourier; for dates, in days"};
const Flag kTerms{"--terms", "SUM", "A basis per column: 'poly(a, degree=3) + log(b) + c'"};
const Flag kZscoreInputs{"--zscore-inputs", "", "Standardize the inputs before the basis"};
}  // namespace flag

namespace {

Flag basis_flag() {
  std::vector<std::string> kinds = kind_names();
  std::erase(kinds, "log");  // It is a term of --terms, not a basis for every column.
  return flag_listing("--basis", "NAME", std::move(kinds));
}

/// Each basis setting, and the flag that gives it.
const std::map<std::string, Flag>& setting_flags() {
  static const std::map<std::string, Flag> flags{
      {"degree", flag::kDegree}, {"interactions", flag::kNoInteractions},
      {"count", flag::kCount},   {"centers", flag::kCenters},
      {"width", flag::kWidth},   {"period", flag::kPeriod}};
  return flags;
}

bool takes(const std::string& kind, const std::string& key) {
  return std::ranges::count(find_kind(kind)->keys, key) > 0;
}

PartRequest part_from(const Arguments& arguments) {
  PartRequest part{arguments.text(basis_flag()).value_or("linear"), {}, {}};
  for (const auto& [key, flag] : setting_flags()) {
    if (!arguments.has(flag)) continue;
    if (!takes(part.kind, key)) {
      std::vector<std::string> kinds = kind_names();
      std::erase_if(kinds, [&, &wanted = key](const auto& kind) { return !takes(kind, wanted); });
      throw UsageError(fmt::format("{} does not apply to the {} basis", flag.name(), part.kind),
                       fmt::format("it goes with --basis {}", fmt::join(kinds, ", ")));
    }
    part.settings[key] = key == "interactions" ? std::vector{0.0} : arguments.numbers(flag);
  }
  return part;
}

std::vector<std::vector<PartRequest>> candidates_from(const Arguments& arguments) {
  if (const auto terms = arguments.text(flag::kTerms)) {
    refuse_beside_terms(arguments, {basis_flag()});
    for (const auto& setting : setting_flags()) refuse_beside_terms(arguments, {setting.second});
    return {parse_terms(*terms)};
  }
  const Sweep sweep = sweep_from(arguments);
  std::vector<std::vector<PartRequest>> candidates;
  for (std::size_t k = 0; k < std::max<std::size_t>(sweep.values.size(), 1); ++k) {
    PartRequest part = part_from(arguments);
    if (!sweep.values.empty()) part.settings[sweep.key] = {sweep.values[k]};
    const std::string fault = fault_in(*find_kind(part.kind), part.settings, "--");
    if (!fault.empty()) throw UsageError(fault);
    candidates.push_back({std::move(part)});
  }
  return candidates;
}

}  // namespace

FlagGroup basis_flags() {
  return {"Basis",
          {basis_flag(), flag::kDegree, flag::kNoInteractions, flag::kCount, flag::kCenters,
           flag::kWidth, flag::kPeriod, flag::kTerms, flag::kZscoreInputs}};
}

void refuse_beside_terms(const Arguments& arguments, const std::vector<Flag>& flags) {
  arguments.exclude(flag::kTerms, flags,
                    "--terms names every column and its basis, as in 'poly(x, degree=3) + z'");
}

Sweep sweep_from(const Arguments& arguments) {
  Sweep sweep;
  for (const std::string key : {"degree", "count", "width"}) {
    if (!arguments.has(setting_flags().at(key))) continue;
    std::vector<double> values = arguments.numbers(setting_flags().at(key));
    if (values.size() == 1) continue;
    if (!sweep.values.empty()) {
      throw UsageError(fmt::format("--{} and --{} cannot both be lists", sweep.key, key));
    }
    sweep = {key, std::move(values)};
  }
  return sweep;
}

std::vector<BasisRequest> basis_requests(const Arguments& arguments) {
  std::vector<BasisRequest> requests;
  for (std::vector<PartRequest>& parts : candidates_from(arguments)) {
    for (const PartRequest& part : parts) {
      if (part.kind != "fourier" && part.kind != "log") continue;
      arguments.refuse(
          {flag::kZscoreInputs},
          fmt::format("cannot go with {}, which needs the input's own units", part.kind));
    }
    requests.push_back(
        {std::move(parts), arguments.has(flag::kZscoreInputs), arguments.has(flag::kNoIntercept)});
  }
  return requests;
}

}  // namespace basisfit
