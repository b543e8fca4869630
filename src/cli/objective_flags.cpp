#include "cli/objective_flags.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "solver/penalties/list.h"
#include "support/error.h"

namespace basisfit {
namespace {

Flag flag_of(const PenaltySetting& setting) {
  return {fmt::format("--{}", setting.name), std::string(setting.placeholder),
          std::string(setting.help)};
}

PenaltyPtr penalty_from(const Arguments& arguments) {
  std::string name = arguments.text("--solver").value_or(std::string(penalty_types().front().name));
  if (const auto prior = arguments.text("--prior")) name = prior == "gaussian" ? "ridge" : "lasso";
  PenaltySettings settings;
  for (const PenaltyType& type : penalty_types()) {
    for (const PenaltySetting& setting : type.settings) {
      const std::string flag = flag_of(setting).name();
      if (!arguments.has(flag)) continue;
      if (type.name != name) arguments.refuse({flag}, fmt::format("needs --solver {}", type.name));
      settings[setting.name] =
          setting.placeholder.empty() ? 1 : *arguments.number(flag, setting.allowed, setting.rule);
    }
  }
  PenaltyPtr penalty = make_penalty(name, settings);
  if (!penalty->allows_nonnegative())
    arguments.refuse({"--nonnegative"}, "cannot go with --solver " + name);
  return penalty;
}

std::optional<Prior> prior_from(const Arguments& arguments) {
  if (!arguments.has("--prior")) {
    arguments.refuse({"--noise-sd", "--prior-scale"}, "needs --prior gaussian or --prior laplace");
    return {};
  }
  arguments.exclude("--prior", {"--solver", "--lambda", "--convention", "--knots"},
                    "a prior sets both the penalty and λ");
  const Prior prior{arguments.positive("--noise-sd"), arguments.positive("--prior-scale")};
  if (arguments.text("--prior") == "gaussian") {
    arguments.refuse({"--nonnegative"}, "cannot go with --prior gaussian",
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
  std::vector<std::string> names;
  std::vector<Flag> flags;
  for (const PenaltyType& type : penalty_types()) {
    names.emplace_back(type.name);
    for (const PenaltySetting& setting : type.settings) flags.push_back(flag_of(setting));
  }
  flags.insert(flags.begin(), {"--solver", "NAME",
                               fmt::format("{} (default), {}", names.front(),
                                           fmt::join(names.begin() + 1, names.end(), ", ")),
                               names});
  flags.insert(flags.end(),
               {{"--standardize", "", "Penalize each weight times its term's spread"},
                {"--no-standardize", "", "Do not (default), and do not warn of it"},
                {"--no-intercept", "", "Fit no intercept"},
                {"--penalize-intercept", "", "Penalize it like the other weights"},
                {"--unpenalized", "A,B", "Terms or inputs that P leaves out", {}, true},
                {"--nonnegative", "", "No weight but the intercept below 0"},
                {"--convention",
                 "NAME",
                 "What λ means: sum (default), mean, sklearn, glmnet",
                 {"sum", "mean", "sklearn", "glmnet"}}});
  return {"Objective", std::move(flags)};
}

FlagGroup prior_flags() {
  return {
      "Prior (in place of --solver and --lambda)",
      {{"--prior", "NAME", "gaussian (λ = σ²/τ²) or laplace (λ = 2σ²/b)", {"gaussian", "laplace"}},
       {"--noise-sd", "SD", "σ (gaussian: estimated if left out)"},
       {"--prior-scale", "SCALE", "τ or b (gaussian: estimated if left out)"}}};
}

Objective objective_from(const Arguments& arguments) {
  arguments.exclude("--standardize", {"--no-standardize"});
  arguments.exclude("--no-intercept", {"--penalize-intercept"});
  Objective objective;
  objective.prior = prior_from(arguments);
  objective.penalty = penalty_from(arguments);
  objective.nonnegative = arguments.has("--nonnegative");
  if (!objective.is_penalized()) {
    arguments.refuse({"--lambda", "--standardize", "--no-standardize", "--penalize-intercept",
                      "--unpenalized", "--convention"},
                     "needs a penalty, and least squares has none",
                     "add --solver ridge or --solver lasso");
  }
  if (arguments.has("--no-intercept")) objective.intercept = Intercept::none;
  if (arguments.has("--penalize-intercept")) objective.intercept = Intercept::penalized;
  if (arguments.has("--standardize") || arguments.has("--no-standardize")) {
    objective.standardize = arguments.has("--standardize");
  }
  objective.unpenalized = arguments.texts("--unpenalized");
  objective.convention = arguments.choice<Convention>("--convention").value_or(Convention::sum);
  if (!objective.penalty->conversion(objective.convention, {})) {
    throw UsageError(fmt::format("--convention {} has no --solver {}",
                                 *arguments.text("--convention"), objective.penalty->name()),
                     "use --convention sum or mean");
  }
  return objective;
}

}  // namespace basisfit
