#include "cli/plots/effects_plot.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "cli/plots/plot_parts.h"
#include "model/explain/effects.h"
#include "model/predict/points.h"
#include "support/text.h"

namespace basisfit {
namespace {

constexpr std::size_t kMostEffectPanels = 8, kMostLevelsInPanel = 14;

/// The number at the end of a name: 900 of "NIR.900 nm".
std::optional<double> number_in(const std::string& name) {
  const std::size_t last = name.find_last_of("0123456789");
  if (last == std::string::npos) return {};
  const std::size_t first =
      name.find_first_of("0123456789", name.find_last_not_of("0123456789.", last) + 1);
  return typed_number(name.substr(first, last + 1 - first));
}

std::optional<Panel> spectrum_of(const Model& model) {
  constexpr std::size_t kFewestInSpectrum = 30;
  const std::vector<PartSpec>& specs = model.basis.specs();
  const auto linear = std::ranges::max_element(
      specs, {}, [](const PartSpec& spec) { return spec.is_linear() ? spec.inputs.size() : 0; });
  if (linear == specs.end() || !linear->is_linear() || linear->inputs.size() < kFewestInSpectrum)
    return {};
  const std::vector<PartTerms> parts = model.basis.boundaries();
  const std::size_t first =
      std::ranges::find(parts, static_cast<std::size_t>(linear - specs.begin()), &PartTerms::spec)
          ->first;
  Curve curve;
  for (std::size_t k = 0; k < linear->inputs.size(); ++k) {
    const std::optional<double> place = number_in(model.schema.inputs[linear->inputs[k]].name);
    if (!place) return {};
    curve.grid.push_back(*place);
    curve.values.push_back(model.weights[first + k]);
  }
  if (!std::ranges::is_sorted(curve.grid) && !std::ranges::is_sorted(curve.grid, std::greater()))
    return {};
  const auto name = [&](std::size_t input) {
    return shortened(model.schema.inputs[input].name, 18);
  };
  return Panel{"",
               {fmt::format("{} to {}", name(linear->inputs.front()), name(linear->inputs.back()))},
               {"weight"},
               {std::move(curve)}};
}

/// The commonest levels of a category, in their own order.
std::vector<double> levels_to_show(const Input& input, std::size_t most) {
  std::vector<double> levels(input.levels.size());
  std::iota(levels.begin(), levels.end(), 0);
  if (!input.level_weights.empty())
    std::ranges::stable_sort(levels, std::greater(), [&](double level) {
      return input.level_weights[static_cast<std::size_t>(level)];
    });
  levels.resize(std::min(levels.size(), most));
  std::ranges::sort(levels);
  return levels;
}

Panel panel_of(const Effect& effect, const Model& model) {
  const Input& input = model.schema.inputs[effect.input];
  Panel panel{"",
              axis_of(input),
              Axis{"effect"},
              {{"", effect.values, effect.effects, effect.lower, effect.upper}}};
  if (input.levels.size() <= kMostLevelsInPanel) return panel;
  // Too many to name: the commonest, from the lowest effect to the highest.
  std::vector<double> levels = levels_to_show(input, kMostLevelsInPanel);
  std::ranges::stable_sort(
      levels, {}, [&](double level) { return effect.effects[static_cast<std::size_t>(level)]; });
  Curve& curve = panel.curves.front() = {};
  panel.x = {fmt::format("the {} commonest of {} levels", levels.size(), input.levels.size())};
  for (const double level : levels) {
    const auto k = static_cast<std::size_t>(level);
    panel.x.levels.push_back(input.levels[k]);
    curve.grid.push_back(static_cast<double>(curve.grid.size()));
    curve.values.push_back(effect.effects[k]);
    curve.lower.push_back(effect.lower[k]);
    curve.upper.push_back(effect.upper[k]);
  }
  return panel;
}

/// Where there are no rows a surface may swing wildly. Its standard error tells where that is.
void blank_where_unknown(Map& map, const arma::vec& errors, double importance) {
  const arma::vec known = arma::sort(arma::vec(errors(arma::find_finite(errors))));
  if (known.is_empty()) return;
  const double most = std::max(importance / 2, 3 * known[known.n_elem / 10]);
  for (std::size_t k = 0; k < errors.n_elem; ++k)
    map.values[k] = errors[k] <= most ? map.values[k] : NAN;
}

/// A map of two numbers, or else a curve for each level of the second input.
Panel panel_of_pair(const Model& model, const Contributions& contributions, std::size_t part,
                    std::vector<std::size_t> inputs) {
  constexpr std::size_t kMapCells = 60, kMostCurvesInPanel = 6;
  const auto is_category = [&](std::size_t j) { return model.schema.inputs[j].is_category(); };
  if (is_category(inputs[0]) && !is_category(inputs[1])) std::swap(inputs[0], inputs[1]);
  const Input &across = model.schema.inputs[inputs[0]], &other = model.schema.inputs[inputs[1]];
  const auto values_along = [&](const Input& input, std::size_t most_levels) {
    return input.is_category() ? levels_to_show(input, most_levels)
                               : evenly_spaced(input.extent.low, input.extent.high, kMapCells);
  };
  Panel panel{"", axis_of(across), other.is_category() ? Axis{"effect"} : axis_of(other)};
  Map map{values_along(across, kMostLevelsInPanel), values_along(other, kMostCurvesInPanel), {}};
  std::optional<CovarianceRoot> covariance;
  if (model.uncertainty && !other.is_category()) covariance = contributions.covariance();
  arma::vec errors;
  for (const double value : map.y) {
    Points points(model.schema, inputs[0], map.x);
    points.set_all(inputs[1], std::vector(points.size(), value));
    const MixedMatrix z = shifted(points.terms(model.basis), {}, model.anchor.data());
    arma::vec effects = contributions.of(std::array{part}, z);
    if (covariance)
      errors = arma::join_cols(errors, contributions.std_errors(std::array{part}, z, *covariance));
    for (std::size_t k = 0; k < points.size(); ++k)
      effects[k] = points.is_defined(k) ? effects[k] : NAN;
    map.values.insert(map.values.end(), effects.begin(), effects.end());
    if (other.is_category())
      panel.curves.push_back({shortened(other.levels[static_cast<std::size_t>(value)], 14),
                              map.x,
                              {effects.begin(), effects.end()}});
  }
  blank_where_unknown(map, errors, model.parts[part].importance);
  if (!other.is_category()) panel.map = std::move(map);
  return panel;
}

/// The inputs that vary, and the period of a season.
std::string title_of(const PartSpec& spec, const std::vector<std::size_t>& inputs,
                     const Schema& schema) {
  std::string title;
  for (const std::size_t j : inputs)
    title.append(title.empty() ? "" : " × ").append(schema.inputs[j].name);
  const std::optional<double> period = spec.constants.number("period");
  return period ? fmt::format("{}, period {:g}", title, *period) : title;
}

/// Returns how many panels it left out.
std::size_t add_panels(PanelsFigure& figure, const Model& model, double level, std::size_t most,
                       const std::string& prefix) {
  if (std::optional<Panel> spectrum = spectrum_of(model)) {
    figure.panels.push_back(std::move(*spectrum));
    figure.panels.back().title = prefix + model.schema.target;
    return 0;
  }
  const Contributions contributions(model);
  const std::vector<Effect> effects = effects_of(model, contributions, level, EffectsOf::inputs);
  struct Candidate {
    double importance;
    std::size_t part;
    const Effect* effect;  ///< Null for a part of several inputs.
  };
  std::vector<Candidate> candidates;
  for (const Effect& effect : effects) {
    double importance = 0;
    for (const std::size_t part : effect.parts)
      importance = std::hypot(importance, model.parts[part].importance);
    candidates.push_back({importance, effect.parts.front(), &effect});
  }
  for (std::size_t part = 0; part < model.parts.size(); ++part) {
    const PartSpec& spec = contributions.parts()[part].spec;
    if (!spec.is_absorbed() && varied_inputs(spec, model.schema).size() > 1)
      candidates.push_back({model.parts[part].importance, part, nullptr});
  }
  std::ranges::stable_sort(candidates, std::greater(), &Candidate::importance);
  const double noise = candidates.empty() ? 0 : 1e-10 * candidates.front().importance;
  std::erase_if(candidates, [&](const Candidate& one) { return one.importance < noise; });

  std::size_t drawn = 0;
  for (const auto& [importance, part, effect] : candidates) {
    const PartSpec& spec = contributions.parts()[part].spec;
    const std::vector<std::size_t> inputs = varied_inputs(spec, model.schema);
    if (drawn == most || inputs.size() > 2) continue;
    figure.panels.push_back(effect != nullptr ? panel_of(*effect, model)
                                              : panel_of_pair(model, contributions, part, inputs));
    Panel& panel = figure.panels.back();
    panel.title = prefix + title_of(spec, inputs, model.schema);
    if (panel.x.label == panel.title) panel.x.label.clear();
    ++drawn;
  }
  return candidates.size() - drawn;
}

}  // namespace

void plot_effects(Plot& plot, const ModelSet& models, double level) {
  constexpr std::size_t kMostFitsDrawn = 4;
  const FitNames& names = models.names;
  PanelsFigure figure{{}, names.targets.size() == 1};
  std::size_t left_out = 0;
  const std::size_t fits = std::min(names.size(), kMostFitsDrawn);
  for (std::size_t fit = 0; fit < fits; ++fit) {
    if (models.models[fit] != nullptr)
      left_out = add_panels(figure, *models.models[fit], level, kMostEffectPanels / fits,
                            names.is_single() ? "" : names.name(fit) + ": ");
  }
  if (figure.panels.empty())
    throw UsageError(
        "--plot-effects draws the parts of one or two inputs, and this model has none");
  const Schema& schema = models.first().schema;
  if (figure.shares_y)
    figure.footnote = fmt::format("target: {}. ", shortened(fitted_scale(schema), 50));
  if (fits < names.size())
    figure.footnote += fmt::format("the first {} of {} fits. ", fits, names.size());
  if (left_out > 0) figure.footnote += "not shown: " + counted(left_out, "more panel");
  plot.draw(figure);
}

}  // namespace basisfit
