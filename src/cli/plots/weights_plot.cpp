#include "cli/plots/weights_plot.h"

#include <fmt/format.h>
#include <algorithm>
#include "inference/weight_tests.h"
#include "model/covariance_root.h"
#include "support/error.h"
#include "support/text.h"
#include "support/text_index.h"

namespace basisfit {
namespace {

/// The category of a part that has one term for each of its levels, if those are numbers.
const PartSpec* numbered_category(const PartSpec& spec, const PartTerms& terms,
                                  const Schema& schema) {
  constexpr std::size_t kFewestLevels = 3;
  for (const PartSpec& factor : spec.leaves()) {
    if (!factor.is_category()) continue;
    const LevelList& levels = schema.inputs[factor.inputs.front()].levels;
    const auto is_number = [](const std::string& level) {
      return std::isfinite(typed_number(level).value_or(NAN));
    };
    if (levels.size() >= kFewestLevels && levels.size() - factor.whole("first") == terms.count &&
        std::ranges::all_of(levels, is_number))
      return &factor;
  }
  return nullptr;
}

class WeightPanels {
 public:
  WeightPanels(std::vector<std::string> names, double level)
      : names_(std::move(names)), level_(level) {}

  /// The model with the k-th name.
  void add(const Model& model, std::size_t k) {
    const std::vector<Answer> tests = test_weights(model, printed_errors(model), level_);
    const std::vector<std::string> terms = model.printed_names();
    for (const PartTerms& part : model.basis.boundaries()) {
      const PartSpec spec = model.basis.spec_of(part, model.schema);
      if (spec.is_absorbed()) continue;
      const PartSpec* const category = numbered_category(spec, part, model.schema);
      const auto place_of = [&](std::size_t level) {
        return typed_number(model.schema.inputs[category->inputs.front()].levels[level]).value();
      };
      Curve& curve = panel_called(category != nullptr ? spec.name : "").models[k];
      if (category != nullptr && category->whole("first") > 0) add_point(curve, place_of(0), 0, {});
      for (std::size_t j = part.first; j < part.first + part.count; ++j) {
        const double place = category != nullptr
                                 ? place_of(category->whole("first") + j - part.first)
                                 : terms_.add(terms[j - model.first_printed()]);
        const bool is_dropped =
            model.uncertainty && model.weights[j] == 0 && std::isnan(tests[j].lower);
        if (!is_dropped && (category != nullptr || place < kMostTermsDrawn))
          add_point(curve, place, model.weights[j], tests[j]);
      }
    }
  }

  WeightsFigure figure(const std::string& weight_label, std::string footnote) && {
    const std::vector<std::string> terms = std::move(terms_).texts();
    for (std::size_t j = 0; j < std::min(terms.size(), kMostTermsDrawn); ++j)
      panel_called("").terms.levels.push_back(shortened(terms[j], 32));
    if (terms.size() > kMostTermsDrawn)
      footnote += fmt::format(". The first {} of {} terms", kMostTermsDrawn, terms.size());
    std::ranges::stable_sort(
        panels_, {}, [](const WeightsFigure::Panel& panel) { return panel.terms.label.empty(); });
    return {std::move(panels_), weight_label, std::move(footnote)};
  }

 private:
  static constexpr std::size_t kMostTermsDrawn = 40;

  static void add_point(Curve& curve, double place, double weight, const Answer& test) {
    curve.grid.push_back(place);
    curve.values.push_back(weight);
    curve.lower.push_back(test.lower);
    curve.upper.push_back(test.upper);
  }

  WeightsFigure::Panel& panel_called(const std::string& label) {
    const auto found = std::ranges::find(
        panels_, label, [](const WeightsFigure::Panel& panel) { return panel.terms.label; });
    if (found != panels_.end()) return *found;
    WeightsFigure::Panel& panel = panels_.emplace_back(WeightsFigure::Panel{{label}});
    for (const std::string& name : names_)
      panel.models.push_back({names_.size() > 1 ? shortened(name, 24) : "", {}});
    return panel;
  }

  std::vector<std::string> names_;
  double level_;
  std::vector<WeightsFigure::Panel> panels_;
  TextIndex terms_;  ///< Those that are listed by name.
};

}  // namespace

void plot_weights(Plot& plot, std::span<const ModelSet> sets, const std::vector<std::string>& files,
                  double level) {
  std::vector<const Model*> models;
  std::vector<std::string> names;
  std::size_t fits = 0;
  for (std::size_t k = 0; k < sets.size(); ++k) {
    const std::size_t most =
        models.size() + std::max<std::size_t>(colour::kCycle.size() / sets.size(), 1);
    fits += sets[k].names.size();
    for (std::size_t fit = 0; fit < sets[k].names.size() && models.size() < most; ++fit) {
      if (sets[k].models[fit] == nullptr) continue;
      models.push_back(sets[k].models[fit]);
      names.emplace_back(
          trimmed(fmt::format("{} {}", sets.size() > 1 ? files[k] : "", sets[k].names.name(fit))));
    }
  }
  WeightPanels panels(std::move(names), level);
  for (std::size_t k = 0; k < models.size(); ++k) panels.add(*models[k], k);
  const bool has_bars = std::ranges::any_of(
      models, [](const Model* model) { return model->uncertainty.has_value(); });
  const WeightsFigure figure = std::move(panels).figure(
      "weight",
      fmt::format("{}{}", has_bars ? fmt::format("{:g}% intervals", 100 * level) : "No intervals",
                  fits > models.size()
                      ? fmt::format(". The first {} of {} fits", models.size(), fits)
                      : ""));
  if (figure.panels.empty())
    throw UsageError("--plot draws the weights other than the intercept, and there are none");
  plot.draw(figure);
}

}  // namespace basisfit
