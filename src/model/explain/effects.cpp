#include "model/explain/effects.h"

#include <algorithm>
#include <numeric>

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

std::vector<Effect> effects_of(const Model& model, const Contributions& contributions,
                               double level) {
  const Schema& schema = model.schema;
  std::optional<CovarianceRoot> covariance;
  if (model.uncertainty) covariance = contributions.covariance();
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

  std::vector<Effect> all;
  for (std::size_t part = 0; part < contributions.parts().size(); ++part) {
    const PartSpec& spec = contributions.parts()[part].spec;
    const std::vector<std::size_t> varied = varied_inputs(spec, schema);
    if (varied.size() != 1 || spec.is_absorbed()) continue;
    const Input& input = schema.inputs[varied.front()];
    Effect& effect = all.emplace_back(Effect{part, varied.front(), values_along(input)});
    std::optional<Points> own;
    const std::optional<double> period = period_to_show(spec, schema);
    if (period)
      effect.values = evenly_spaced(input.extent.high - *period, input.extent.high, kEffectPoints);
    if (period || input.is_category() || input.is_derived())
      own.emplace(schema, effect.input, effect.values);
    const MixedMatrix own_rows = own ? rows_at(*own) : MixedMatrix();
    const MixedMatrix& z = own ? own_rows : shared;
    arma::vec values = contributions.of(part, z);
    for (const Contributions& growth : of_growths)
      values(arma::find(arma::abs(growth.of(part, z)) > kLeastSeparation)).fill(NAN);
    for (std::size_t k = 0; k < values.n_elem; ++k) {
      const auto lacks_value = [&](std::size_t j) {
        return std::isnan((own ? *own : together)[k][j]);
      };
      if (std::ranges::any_of(spec.inputs, lacks_value)) values[k] = NAN;
    }
    const PartTerms& terms = contributions.parts()[part].terms;
    const double reach =
        covariance ? critical_value(level, model.uncertainty->freedom_of(terms.first, terms.count))
                   : NAN;
    const arma::vec widths =
        reach * (covariance ? contributions.std_errors(part, z, *covariance) : values);
    using Numbers = arma::conv_to<std::vector<double>>;
    effect.effects = Numbers::from(values);
    effect.lower = Numbers::from(values - widths);
    effect.upper = Numbers::from(values + widths);
  }
  return all;
}

}  // namespace basisfit
