#include "fit/losses/summary_step.h"

#include "fit/basis_fit.h"
#include "fit/record.h"

namespace basisfit {

FitResults take_step(Shard shard, const std::string& file, FitRequest request) {
  Objective& objective = request.objective;
  if (!request.wants_fit || request.wants_paths || request.search.cross_validate ||
      request.search.criterion || objective.standardizes() || objective.is_relaxed) {
    throw UsageError(fmt::format("{} is one step of a {} model, which serves only a fit at one λ",
                                 file, shard.schema.loss->name),
                     fmt::format("choose {} on a sample; paths, folds, {} and {} need the rows",
                                 option::kLambda, option::kStandardize, option::kRelax));
  }
  const StepStart start = shard.start;
  objective.has_unit_dispersion = !start.has_inner_targets;

  SummarizedData data = summarize_data(std::move(shard), file, request);
  require_compatible(data.candidates.front().basis, request);
  const Specification spec(data.schema, data.candidates.front().basis, objective);
  // The convention speaks of the rows' own weights, and the summary has their working ones.
  const Scaling scaling{objective.conversion(start.weight, 1, 1), spec.penalty_factors.is_empty()
                                                                      ? arma::ones(spec.size())
                                                                      : factor_scales(spec)};
  data.scaling = {.fixed = &scaling};

  BasisFit round(data, 0, request);
  FitResults results;
  results.fit = std::make_shared<Fit>(round.fit(round.path().value().points.front()));
  Fit& fit = *results.fit;
  const Statistics of_round = fit.statistics;
  const auto change = static_cast<double>(std::abs(1 - of_round.rss / start.working_squares));
  Statistics& statistics = fit.statistics = {};
  std::tie(statistics.rows, statistics.rows_dropped, statistics.terms, statistics.nonzero,
           statistics.lambda, statistics.df) =
      std::tie(of_round.rows, of_round.rows_dropped, of_round.terms, of_round.nonzero,
               of_round.lambda, of_round.df);
  // A step cannot be shortened without the rows. So where the weights have gone astray, the model
  // records no loss, and the next step starts afresh.
  const double loss = start.deviance / start.weight;
  const bool is_astray = start.earlier_loss > 0 && !(loss < 2 * start.earlier_loss);
  statistics.optimality = is_astray || start.earlier_loss == 0 ? 1 : change;
  statistics.deviance = start.deviance;
  if (!is_astray) statistics.loss = loss;
  statistics.dispersion =
      objective.has_unit_dispersion ? 1 : std::pow(of_round.noise_sd.value_or(of_round.sigma), 2);
  fit.model.record = record_of(fit, request, nullptr);
  if (statistics.optimality > (spec.has_priors ? 1e-6 : 1e-10)) {
    warn(fmt::format(
        "{} is one Newton step, and the fit has {}; summarize again with this model as {}", file,
        is_astray ? "gone astray, so that the next will start afresh" : "not settled",
        option::kLike));
  }
  return results;
}

}  // namespace basisfit
