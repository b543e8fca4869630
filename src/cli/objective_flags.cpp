#include "cli/objective_flags.h"

#include "support/error.h"

namespace basisfit {
namespace {

std::vector<std::string> solver_names() { return {"ols", "ridge", "lasso", "elastic-net", "lq"}; }

Penalty penalty_from(const Arguments& arguments) {
  Penalty penalty;
  penalty.kind = arguments.choice<PenaltyKind>("--solver").value_or(PenaltyKind::none);
  if (const auto prior = arguments.text("--prior")) {
    penalty.kind = prior == "gaussian" ? PenaltyKind::ridge : PenaltyKind::lasso;
  }
  penalty.nonnegative = arguments.has("--nonnegative");
  if (penalty.kind != PenaltyKind::elastic_net) {
    arguments.refuse({"--l1-ratio"}, "needs --solver elastic-net");
  }
  const auto is_share = [](double x) { return x >= 0 && x <= 1; };
  penalty.l1_ratio = arguments.number("--l1-ratio", is_share, "from 0 to 1").value_or(0.5);
  if (penalty.kind != PenaltyKind::lq) {
    arguments.refuse({"--q", "--lq-norm"}, "needs --solver lq");
    return penalty;
  }

  arguments.refuse({"--nonnegative"}, "cannot go with --solver lq");
  const auto is_power = [](double x) { return x > 0 && x <= 10; };
  const auto q = arguments.number("--q", is_power, "above 0 and at most 10");
  if (!q) throw UsageError("--solver lq needs --q", "--q 1 is the lasso, and --q 2 is ridge");
  penalty.q = *q;
  penalty.norm = arguments.has("--lq-norm");
  if (*q < 1)
    arguments.refuse({"--lq-norm"}, "needs a --q of 1 or more, as below that it is no norm");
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

const char* const kObjectiveHelp =
    "It minimizes RSS + λ·P(w), where RSS = Σ (y − w₀ − wᵀφ(x))² and P is\n"
    "  ols    0       lasso        Σ |w|                    lq  Σ |w|^q\n"
    "  ridge  Σ w²    elastic-net  α·Σ |w| + (1 − α)·Σ w²";

FlagGroup objective_flags() {
  return {"Objective",
          {{"--solver", "NAME", "ols (default), ridge, lasso, elastic-net, lq", solver_names()},
           {"--l1-ratio", "A", "α of elastic-net (default: 0.5)"},
           {"--q", "Q", "The power of lq, above 0 and at most 10"},
           {"--lq-norm", "", "Penalize (Σ |w|^q)^(1/q) instead"},
           {"--standardize", "", "Penalize each weight times its term's spread"},
           {"--no-standardize", "", "Do not (default), and do not warn of it"},
           {"--no-intercept", "", "Fit no intercept"},
           {"--penalize-intercept", "", "Penalize it like the other weights"},
           {"--unpenalized", "A,B", "Terms or inputs that P leaves out", {}, true},
           {"--nonnegative", "", "No weight but the intercept below 0"},
           {"--convention",
            "NAME",
            "What λ means: sum (default), mean, sklearn, glmnet",
            {"sum", "mean", "sklearn", "glmnet"}}}};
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
  if (objective.penalty.kind == PenaltyKind::lq && objective.convention > Convention::mean) {
    throw UsageError("--convention " + *arguments.text("--convention") + " has no --solver lq",
                     "use --convention sum or mean");
  }
  return objective;
}

std::string solver_name(const Penalty& penalty) {
  return solver_names().at(static_cast<std::size_t>(penalty.kind));
}

}  // namespace basisfit
