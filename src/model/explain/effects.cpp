#include "model/explain/effects.h"

#include <algorithm>
#include <numeric>

#include <map>
#include "design/block.h"
#include "model/distributions.h"

namespace basisfit {
namespace {

constexpr std::size_t kEffectPoints = 101;

std::vector<double> values_along(const Input& input) {
  if (!input.is_category())
    return evenly_spaced(input.extent.low, input.extent.high, kEffectPoints);
  std::vector<double> levels(input.levels.size());
  std::iota(levels.begin(), levels.end(), 0);
  return levels;
}

/// The grid could not follow many seasons, so a periodic part is then shown for one.
std::optional<double> period_to_show(const PartSpec& part, const Schema& schema) {
  constexpr double kMostPeriods = 4;
  const Input& input = schema.inputs[part.inputs.front()];
  const std::optional<double> period = part.constants.number("period");
  return period && !input.is_derived() &&
                 input.extent.high - input.extent.low > kMostPeriods * *period
             ? period
             : std::nullopt;
}

/// The effects without their values.
std::vector<Effect> effects_to_show(const Schema& schema, const Contributions& contributions,
                                    EffectsOf unit) {
  std::vector<Effect> all;
  std::map<std::pair<std::size_t, std::optional<double>>, std::size_t> places;
  for (std::size_t part = 0; part < contributions.parts().size(); ++part) {
    const PartSpec& spec = contributions.parts()[part].spec;
    const std::vector<std::size_t> varied = varied_inputs(spec, schema);
    if (varied.size() != 1 || spec.is_absorbed()) continue;
    if (unit == EffectsOf::parts) places.clear();
    const auto [entry, is_new] =
        places.try_emplace({varied.front(), period_to_show(spec, schema)}, all.size());
    if (is_new) all.push_back({{}, varied.front(), values_along(schema.inputs[varied.front()])});
    all[entry->second].parts.push_back(part);
  }
  return all;
}

}  // namespace

std::vector<std::size_t> varied_inputs(const PartSpec& part, const Schema& schema) {
  std::vector<std::size_t> varied;
  for (const std::size_t j : part.inputs) {
    const Input& input = schema.inputs[j];
    const bool by_columns =
        input.is_derived() && !input.is_category() && input.expression->inputs().size() == 1;
    const std::size_t one = by_columns ? input.expression->inputs().front() : j;
    if (std::ranges::count(varied, one) == 0) varied.push_back(one);
  }
  return varied;
}

std::vector<Effect> effects_of(const Model& model, const Contributions& contributions, double level,
                               EffectsOf unit) {
  const Schema& schema = model.schema;
  std::optional<CovarianceRoot> covariance;
  if (model.uncertainty && !model.weak) covariance = contributions.covariance();
  const auto rows_at = [&](const Points& points) {
    return shifted(points.terms(model.basis), {}, model.anchor.data());
  };

  // All numeric columns run over their ranges at once, since no part here has two of them.
  Points together(schema, kEffectPoints);
  for (std::size_t j = 0; j < read_inputs(schema).size(); ++j) {
    if (!schema.inputs[j].is_category()) together.set_all(j, values_along(schema.inputs[j]));
  }
  const MixedMatrix shared = rows_at(together);

  // An effect is infinite where the way in which weights grew without bound moves it.
  std::vector<Model> growths;
  for (const Dependence& dependence : model.dependences) {
    if (dependence.separated.empty()) continue;
    growths.push_back(model);
    growths.back().working_weights = dependence.weights;
    growths.back().working_weights.resize(model.working_weights.size());
  }
  const std::vector<Contributions> of_growths(growths.begin(), growths.end());

  std::vector<Effect> all = effects_to_show(schema, contributions, unit);
  for (Effect& effect : all) {
    const Input& input = schema.inputs[effect.input];
    std::optional<Points> own;
    const std::optional<double> period =
        period_to_show(contributions.parts()[effect.parts.front()].spec, schema);
    if (period)
      effect.values = evenly_spaced(input.extent.high - *period, input.extent.high, kEffectPoints);
    if (period || input.is_category() || input.is_derived())
      own.emplace(schema, effect.input, effect.values);
    const MixedMatrix own_rows = own ? rows_at(*own) : MixedMatrix();
    const MixedMatrix& z = own ? own_rows : shared;
    arma::vec values = contributions.of(effect.parts, z);
    for (const Contributions& growth : of_growths)
      values(arma::find(arma::abs(growth.of(effect.parts, z)) > kLeastSeparation)).fill(NAN);
    double reach = covariance ? 0 : NAN;
    for (const std::size_t part : effect.parts) {
      const auto& [terms, spec] = contributions.parts()[part];
      for (std::size_t k = 0; k < values.n_elem; ++k) {
        const auto lacks_value = [&](std::size_t j) {
          return std::isnan((own ? *own : together)[k][j]);
        };
        if (std::ranges::any_of(spec.inputs, lacks_value)) values[k] = NAN;
      }
      if (covariance)
        reach = std::max(
            critical_value(level, model.uncertainty->freedom_of(terms.first, terms.count)), reach);
    }
    const arma::vec widths =
        reach * (covariance ? contributions.std_errors(effect.parts, z, *covariance) : values);
    using Numbers = arma::conv_to<std::vector<double>>;
    effect.effects = Numbers::from(values);
    effect.lower = Numbers::from(values - widths);
    effect.upper = Numbers::from(values + widths);
  }
  return all;
}

}  // namespace basisfit
