#include "cli/flags/objective_flags.h"

#include <fmt/format.h>

#include "solver/penalties/list.h"
#include "support/error.h"
#include "support/text.h"

namespace basisfit {
namespace flag {
const Flag kStandardize{"--standardize", "", "Penalize each weight times its term's spread"};
const Flag kNoStandardize{"--no-standardize", "", "Do not (default), and do not warn of it"};
const Flag kPenalizeIntercept{"--penalize-intercept", "", "Penalize it like the other weights"};
const Flag kUnpenalized{"--unpenalized", "A,B", "Terms or inputs that P leaves out", {}, true};
const Flag kNonnegative{"--nonnegative", "", "No weight but the intercept below 0"};
const Flag kPenaltyFactor{
    "--penalty-factor", "A=2", "Multiplies the share of P of terms or inputs", {}, true};
const Flag kBounds{"--bounds", "A=0:,B=-1:1", "Limits on the weights of terms or inputs", {}, true};
const Flag kRelax{"--relax", "", "Least squares on the terms that the penalty keeps"};
const ChoiceFlag<Convention> kConvention{
    {"--convention", "NAME", "What λ means: sum (default), mean, sklearn, glmnet"},
    {{"sum", Convention::sum},
     {"mean", Convention::mean},
     {"sklearn", Convention::sklearn},
     {"glmnet", Convention::glmnet}}};
const ChoiceFlag<PriorFamily> kPrior{
    {"--prior", "NAME", "gaussian (λ = σ²/τ²) or laplace (λ = 2σ²/b)"},
    {{"gaussian", PriorFamily::gaussian}, {"laplace", PriorFamily::laplace}}};

const Flag kPriorScale{"--prior-scale", "SCALE", "τ or b (gaussian: estimated if left out)"};
}  // namespace flag

namespace {

constexpr const char* kPriorSetsLambda = "a prior sets both the penalty and λ";

Flag solver_flag() {
  std::vector<std::string> names;
  for (const PenaltyType& type : penalty_types()) names.emplace_back(type.name);
  return flag_listing("--solver", "NAME", std::move(names));
}

/// The name of the penalty that is asked for, directly or through its prior.
std::string penalty_name(const Arguments& arguments) {
  switch (arguments.choice(flag::kPrior).value_or(PriorFamily::none)) {
    case PriorFamily::gaussian:
      return "ridge";
    case PriorFamily::laplace:
      return "lasso";
    case PriorFamily::none:
      break;
  }
  const Flag solver = solver_flag();
  return arguments.text(solver).value_or(solver.choices.front());
}

void refuse_without_penalty(const Arguments& arguments, const Objective& objective,
                            const std::vector<Flag>& flags) {
  if (objective.is_penalized()) return;
  arguments.refuse(flags, "needs a penalty, and least squares has none",
                   "add --solver ridge or --solver lasso");
}

Flag flag_of(const PenaltySetting& setting) {
  return {fmt::format("--{}", setting.name), std::string(setting.placeholder),
          std::string(setting.help)};
}

PenaltyPtr penalty_from(const Arguments& arguments) {
  const std::string name = penalty_name(arguments);
  PenaltySettings settings;
  for (const PenaltyType& type : penalty_types()) {
    for (const PenaltySetting& setting : type.settings) {
      const Flag flag = flag_of(setting);
      if (!arguments.has(flag)) continue;
      if (type.name != name) arguments.refuse({flag}, fmt::format("needs --solver {}", type.name));
      settings[setting.name] =
          setting.placeholder.empty() ? 1 : *arguments.number(flag, setting.allowed, setting.rule);
    }
  }
  PenaltyPtr penalty = make_penalty(name, settings);
  if (!penalty->allows_constraints())
    arguments.refuse({flag::kNonnegative, flag::kBounds}, "cannot go with --solver " + name,
                     "its solver knows no bounds; use --solver lasso, ridge or elastic-net");
  if (!penalty->selects_terms())
    arguments.refuse({flag::kRelax}, "needs a penalty that sets weights to 0",
                     "use --solver lasso, elastic-net or group-lasso");
  return penalty;
}

/// The names and values of "a=2,region=west=3". A name may hold commas and signs, as a part's does.
std::vector<std::pair<std::string, std::string>> assignments(const Arguments& arguments,
                                                             const Flag& flag) {
  std::vector<std::pair<std::string, std::string>> all;
  for (const std::string& list : arguments.texts(flag)) {
    for (std::size_t start = 0, end = 0; end <= list.size(); ++end) {
      const std::string item = list.substr(start, end - start);
      const std::size_t sign = item.rfind('=');
      const bool is_whole =
          sign != item.npos && sign > 0 &&
          (end == list.size() || std::ranges::count(item, '(') == std::ranges::count(item, ')'));
      if (end == list.size() && !is_whole)
        throw UsageError(
            fmt::format("{}: {} is not like {}", flag.name(), in_quotes(item), flag.value));
      if (!is_whole || (end < list.size() && list[end] != ',')) continue;
      all.emplace_back(trimmed(item.substr(0, sign)), trimmed(item.substr(sign + 1)));
      start = end + 1;
    }
  }
  return all;
}

std::vector<PenaltyFactor> factors_from(const Arguments& arguments) {
  std::vector<PenaltyFactor> factors;
  for (const auto& [terms, text] : assignments(arguments, flag::kPenaltyFactor)) {
    const double factor = typed_number(text).value_or(-1);
    if (factor != 0 && !(factor >= 1e-100 && factor <= 1e100))
      throw UsageError(
          fmt::format("--penalty-factor: {} is not a finite number of 0 or more", in_quotes(text)),
          "--ignore leaves an input out");
    factors.push_back({terms, factor});
  }
  return factors;
}

std::vector<Bounds> bounds_from(const Arguments& arguments) {
  std::vector<Bounds> all;
  for (const auto& [terms, text] : assignments(arguments, flag::kBounds)) {
    const std::vector<std::string> ends = split_list(text, ':');
    const auto end = [&](std::size_t k, double open) {
      return ends.size() != 2 ? NAN
                              : (ends[k].empty() ? open : typed_number(ends[k]).value_or(NAN));
    };
    const Bounds& bounds = all.emplace_back(Bounds{terms, end(0, -HUGE_VAL), end(1, HUGE_VAL)});
    if (bounds.lower <= bounds.upper && bounds.lower < HUGE_VAL && bounds.upper > -HUGE_VAL)
      continue;
    throw UsageError(
        fmt::format("--bounds: {} is not LOW:HIGH, with LOW at most HIGH", in_quotes(text)),
        "either may be left out, as in 0: or :1");
  }
  return all;
}

std::optional<Prior> prior_from(const Arguments& arguments) {
  if (!arguments.has(flag::kPrior)) {
    arguments.refuse({flag::kNoiseSd, flag::kPriorScale},
                     "needs --prior gaussian or --prior laplace");
    return {};
  }
  arguments.exclude(flag::kPrior, {solver_flag(), flag::kConvention, flag::kRelax},
                    kPriorSetsLambda);
  const Prior prior{arguments.positive(flag::kNoiseSd), arguments.positive(flag::kPriorScale)};
  if (arguments.choice(flag::kPrior) == PriorFamily::gaussian) {
    arguments.refuse({flag::kNonnegative, flag::kBounds}, "cannot go with --prior gaussian",
                     "the posterior would not be normal; use --solver ridge");
  } else if (!prior.noise_sd || !prior.scale) {
    throw UsageError("--prior laplace needs both --noise-sd and --prior-scale",
                     "--solver lasso chooses λ by cross-validation instead");
  }
  return prior;
}

}  // namespace

std::string objective_help() {
  std::string help = "It minimizes RSS + λ·P(w), where RSS = Σ (y − w₀ − wᵀφ(x))² and P is";
  for (const PenaltyType& type : penalty_types())
    help += fmt::format("\n  {:<13}{}", type.name, type.formula);
  return help;
}

FlagGroup objective_flags() {
  std::vector<Flag> flags{solver_flag()};
  for (const PenaltyType& type : penalty_types()) {
    for (const PenaltySetting& setting : type.settings) flags.push_back(flag_of(setting));
  }
  flags.insert(flags.end(), {flag::kStandardize, flag::kNoStandardize, flag::kNoIntercept,
                             flag::kPenalizeIntercept, flag::kUnpenalized, flag::kPenaltyFactor,
                             flag::kNonnegative, flag::kBounds, flag::kRelax, flag::kConvention});
  return {"Objective", std::move(flags)};
}

FlagGroup prior_flags() {
  return {"Prior (in place of --solver and --lambda)",
          {flag::kPrior, flag::kNoiseSd, flag::kPriorScale}};
}

Objective objective_from(const Arguments& arguments) {
  arguments.exclude(flag::kStandardize, {flag::kNoStandardize});
  arguments.exclude(flag::kNoIntercept, {flag::kPenalizeIntercept});
  Objective objective;
  objective.prior = prior_from(arguments);
  objective.penalty = penalty_from(arguments);
  objective.nonnegative = arguments.has(flag::kNonnegative);
  refuse_without_penalty(arguments, objective,
                         {flag::kStandardize, flag::kNoStandardize, flag::kPenalizeIntercept,
                          flag::kUnpenalized, flag::kPenaltyFactor, flag::kConvention});
  if (arguments.has(flag::kNoIntercept)) objective.intercept = Intercept::none;
  if (arguments.has(flag::kPenalizeIntercept)) objective.intercept = Intercept::penalized;
  if (arguments.has(flag::kStandardize) || arguments.has(flag::kNoStandardize)) {
    objective.standardize = arguments.has(flag::kStandardize);
  }
  objective.unpenalized = arguments.texts(flag::kUnpenalized);
  arguments.exclude(flag::kRelax, {flag::kNonnegative, flag::kBounds},
                    "least squares on the kept terms would not keep to them");
  objective.is_relaxed = arguments.has(flag::kRelax);
  objective.factors = factors_from(arguments);
  objective.bounds = bounds_from(arguments);
  objective.convention = arguments.choice(flag::kConvention).value_or(Convention::sum);
  if (!objective.penalty->conversion(objective.convention, {})) {
    throw UsageError(fmt::format("--convention {} has no --solver {}",
                                 *arguments.text(flag::kConvention), objective.penalty->name()),
                     "use --convention sum or mean");
  }
  return objective;
}

void refuse_without_lambda(const Arguments& arguments, const Objective& objective,
                           const std::vector<Flag>& flags) {
  arguments.exclude(flag::kPrior, flags, kPriorSetsLambda);
  refuse_without_penalty(arguments, objective, flags);
}

}  // namespace basisfit
