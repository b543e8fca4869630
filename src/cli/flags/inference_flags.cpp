#include "cli/flags/inference_flags.h"

#include "cli/flags/data_flags.h"
#include "cli/flags/objective_flags.h"
#include "cli/flags/output_flags.h"
#include "support/text.h"

namespace basisfit {
namespace {

bool is_classical(const Arguments& arguments) {
  return folded(arguments.text(flag::kSe).value_or("")) == "classical";
}

std::optional<SandwichRequest> sandwich_from(const Arguments& arguments) {
  constexpr std::uint64_t kLongestLag = 1'000'000'000;
  using Kind = SandwichRequest::Kind;
  const std::string name = folded(arguments.text(flag::kSe).value_or("cr1"));
  if (arguments.has(flag::kCluster)) {
    if (name != "cr1")
      arguments.exclude(
          flag::kCluster, {flag::kSe},
          "clustered errors are robust already, and only cr1 is another kind of them");
    return SandwichRequest{arguments.has(flag::kSe) ? Kind::cr1 : Kind::clusters};
  }
  if (!arguments.has(flag::kSe) || name == "classical") return {};
  if (name == "cr1") throw UsageError("--se cr1 needs --cluster");
  for (const int variant : {0, 1, 2, 3}) {
    if (name == "hc" + std::to_string(variant)) return SandwichRequest{Kind::white, variant};
  }
  if (name == "hac") return SandwichRequest{Kind::newey_west};
  const auto lag =
      name.starts_with("hac:") ? typed_whole(name.substr(4), 0, kLongestLag) : std::nullopt;
  if (!lag)
    arguments.reject(flag::kSe,
                     "classical, hc0, hc1, hc2, hc3, cr1, hac, or hac with a lag such as hac:12");
  return SandwichRequest{Kind::newey_west, 0, lag};
}

void check_time_flags(const Arguments& arguments, const Search& search) {
  if (!arguments.has(flag::kTime))
    return arguments.refuse({flag::kHorizon, flag::kSeries}, "needs --time");
  arguments.exclude(flag::kTime, {flag::kFoldColumn}, "--horizon and --cv set the folds");
  arguments.exclude(flag::kTime, {flag::kHoldout},
                    "hold out the latest rows instead, as with --test-where 'year>2015'");
  if (search.criterion == Criterion::loo) {
    throw UsageError("--select loo cannot go with --time, as it would train on the future",
                     "use --select cv");
  }
}

}  // namespace

FlagGroup inference_flags(bool for_path) {
  if (for_path) return {"Time", {flag::kTime, flag::kHorizon, flag::kSeries, flag::kEvents}};
  return {"Outliers, standard errors, instruments and time",
          {flag::kLoss, flag::kSe, flag::kCluster, flag::kEndogenous, flag::kInstruments,
           flag::kTime, flag::kHorizon, flag::kSeries, flag::kEvents}};
}

void add_inference(const Arguments& arguments, FitRequest& request) {
  const Objective& objective = request.objective;
  request.inference.is_classical = is_classical(arguments);
  if (!objective.has_inference()) {
    arguments.refuse(
        {flag::kSe, flag::kCluster},
        "needs standard errors, and a penalty or a bound biases the weights by an unknown amount",
        "--interval conformal gives intervals for any fit");
  }

  check_time_flags(arguments, request.search);
  request.has_instruments = arguments.has(flag::kInstruments);
  if (!request.has_instruments) arguments.refuse({flag::kEndogenous}, "needs --instruments");
  if (!arguments.has(flag::kEndogenous))
    arguments.refuse({flag::kInstruments}, "needs --endogenous");
  arguments.exclude(flag::kEndogenous, {flag::kErrors}, "use --row-weights");
  const Loss* const named = loss_from(arguments);
  if (named != nullptr) request.loss = named;
  request.may_suggest_family = named == nullptr;
  const Family* const family = request.loss->family;
  request.objective.has_unit_dispersion =
      is_classical(arguments) && family != nullptr && !family->has_noise_parameter;
  if (request.loss->reweighs())
    arguments.exclude(flag::kLoss, {flag::kErrors}, "it estimates the scale that --errors fixes");

  InferenceRequest& inference = request.inference;
  inference.sandwich = sandwich_from(arguments);
  inference.interval = interval_from(arguments);
  inference.horizon = arguments.positive(flag::kHorizon);
  if (inference.is_conformal() || inference.horizon || inference.wants_held_out)
    request.search.cross_validate = true;
}

void add_inference_columns(const Arguments& arguments, RowRules& rules) {
  std::vector<Flag> of_noise{flag::kCluster, flag::kRowWeights, flag::kNoiseSd};
  if (!is_classical(arguments)) of_noise.push_back(flag::kSe);
  arguments.exclude(flag::kErrors, of_noise, "--errors gives each row its weight and its noise");
  arguments.exclude(flag::kErrors, {flag::kLogTarget},
                    "give the logarithms and their own errors as columns");
  rules.error_column = arguments.text(flag::kErrors);
  rules.cluster_columns = arguments.texts(flag::kCluster);
  rules.time_column = arguments.text(flag::kTime);
  rules.series_columns = arguments.texts(flag::kSeries);
  if (rules.time_column) rules.folds = 1;
}

}  // namespace basisfit
