#include "model/model_document.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "basis/description.h"
#include "dataset/history.h"
#include "model/level_directions.h"
#include "model/timeline_document.h"
#include "support/text.h"

namespace basisfit {
namespace {

constexpr EnumNames<Intercept, 3> kInterceptNames{
    {{Intercept::free, "free"}, {Intercept::penalized, "penalized"}, {Intercept::none, "none"}}};

std::vector<double> numbers_at(const Json& object, const std::string& key, std::size_t count) {
  auto numbers = object.at(key).get<std::vector<double>>();
  require_valid(numbers.size() == count, key);
  return numbers;
}

void describe(const LevelDirections& directions, DocumentWriter& entry) {
  entry.field("directions", directions.of_others);
  entry.field("first", directions.terms.first);
  entry.field("count", directions.terms.levels());
  entry.field("baseline", Json(directions.terms.categories.front().has_baseline));
  entry.field("levels", directions.levels);
  entry.field("shares", directions.shares);
  const std::shared_ptr<const SparseColumns> all = directions.means.sparse();
  std::vector<std::vector<arma::uword>> terms(all->size());
  std::vector<std::vector<double>> means(all->size());
  for (arma::uword k = 0; k < all->size(); ++k) {
    for (const auto& [term, mean] : (*all)[k]) {
      if (term + 1 == all->height()) continue;  // The target.
      terms[k].push_back(term);
      means[k].push_back(mean);
    }
  }
  entry.field("terms", terms);
  entry.field("means", means);
}

LevelDirections level_directions_from(const Json& entry, std::size_t size) {
  const LevelTerms::Category category{0, entry.at("count"), entry.at("baseline")};
  require_valid(category.count > 0 && category.terms() < size, "count");
  const std::size_t others = size - category.terms(), first = entry.at("first");
  require_valid(first > 0 && first <= others, "first");
  auto of_others = entry.at("directions").get<LevelDirections::Directions>();
  for (const auto& direction : of_others) require_valid(direction.size() <= others, "directions");
  const arma::uvec levels(entry.at("levels").get<std::vector<arma::uword>>());
  require_valid(!levels.is_empty() && levels.max() < category.count, "levels");
  SparseColumns means(others + 1);
  for (arma::uword k = 0; k < levels.n_elem; ++k) {
    const auto terms = entry.at("terms").at(k).get<std::vector<arma::uword>>();
    const auto values = entry.at("means").at(k).get<std::vector<double>>();
    require_valid(std::ranges::is_sorted(terms) && (terms.empty() || terms.back() < others),
                  "terms");
    require_valid(values.size() == terms.size(), "means");
    for (std::size_t j = 0; j < terms.size(); ++j) means.add(terms[j], values[j]);
    means.end_column();
  }
  return {std::move(of_others),
          {first, {category}},
          levels,
          numbers_at(entry, "shares", levels.n_elem),
          CompactMatrix(std::move(means))};
}

void describe(const Uncertainty& uncertainty, DocumentWriter& entry) {
  entry.field("sigma", uncertainty.sigma);
  entry.field("degrees_of_freedom", uncertainty.freedom);
  entry.field("directions", uncertainty.root_columns);
  if (uncertainty.of_levels)
    entry.object("of_levels", [&] { describe(*uncertainty.of_levels, entry); });
  if (!uncertainty.prior.empty()) {
    entry.field("prior", uncertainty.prior);
    entry.field("overlap", uncertainty.overlap);
  }
  if (!uncertainty.independent.empty()) entry.field("independent", uncertainty.independent);
  if (!uncertainty.new_levels.empty()) entry.field("new_levels", uncertainty.new_levels);
  if (uncertainty.is_of_weights_only) entry.field("weights_only", true);
  if (uncertainty.subtracted > 0) entry.field("subtracted", uncertainty.subtracted);
  if (uncertainty.blind > 0) entry.field("blind", uncertainty.blind);
  if (!uncertainty.freedoms.empty()) entry.field("freedoms", uncertainty.freedoms);
  if (!uncertainty.information.empty()) entry.field("information", uncertainty.information);
  if (!uncertainty.name.empty()) entry.field("name", uncertainty.name);
  entry.field("typical_weight", uncertainty.typical_weight);
}

Uncertainty uncertainty_from(const Json& entry, std::size_t size) {
  Uncertainty uncertainty;
  entry.at("sigma").get_to(uncertainty.sigma);
  require_valid(uncertainty.sigma >= 0, "sigma");
  if (entry.contains("degrees_of_freedom")) {
    uncertainty.freedom = entry.at("degrees_of_freedom").get<double>();
    require_valid(*uncertainty.freedom >= 1, "degrees_of_freedom");
  }
  entry.at("directions").get_to(uncertainty.root_columns);
  for (const auto& direction : uncertainty.root_columns)
    require_valid(direction.size() <= size, "directions");
  if (entry.contains("prior")) {
    uncertainty.prior = numbers_at(entry, "prior", size);
    entry.at("overlap").get_to(uncertainty.overlap);
    require_valid(uncertainty.overlap.size() == uncertainty.root_columns.size(), "overlap");
    for (const auto& column : uncertainty.overlap) require_valid(column.size() == size, "overlap");
  }
  if (entry.contains("independent"))
    uncertainty.independent = numbers_at(entry, "independent", size);
  if (entry.contains("new_levels")) uncertainty.new_levels = numbers_at(entry, "new_levels", size);
  uncertainty.is_of_weights_only = entry.value("weights_only", false);
  uncertainty.subtracted = entry.value("subtracted", std::size_t{0});
  require_valid(uncertainty.subtracted <= uncertainty.root_columns.size(), "subtracted");
  uncertainty.blind = entry.value("blind", std::size_t{0});
  require_valid(uncertainty.blind <= uncertainty.root_columns.size() - uncertainty.subtracted,
                "blind");
  if (entry.contains("of_levels")) {
    require_valid(!uncertainty.independent.empty() && uncertainty.prior.empty() &&
                      uncertainty.subtracted + uncertainty.blind == 0,
                  "of_levels");
    uncertainty.of_levels =
        std::make_shared<LevelDirections>(level_directions_from(entry.at("of_levels"), size));
  }
  if (entry.contains("information")) entry.at("information").get_to(uncertainty.information);
  for (const auto& directions : uncertainty.information) {
    for (const auto& direction : directions)
      require_valid(direction.size() <= size && uncertainty.freedom, "information");
  }
  if (entry.contains("freedoms")) uncertainty.freedoms = numbers_at(entry, "freedoms", size);
  require_valid(std::ranges::all_of(uncertainty.freedoms,
                                    [](double df) { return df == 0 || df >= kLeastFreedom; }),
                "freedoms");
  uncertainty.name = entry.value("name", "");
  if (entry.contains("typical_weight"))
    uncertainty.typical_weight = entry.at("typical_weight").get<double>();
  require_valid(uncertainty.typical_weight.value_or(1) > 0, "typical_weight");
  return uncertainty;
}

constexpr EnumNames<ConformalErrors::By, 3> kWidthNames{
    {{ConformalErrors::By::nothing, "nothing"},
     {ConformalErrors::By::prediction, "prediction"},
     {ConformalErrors::By::lead, "lead"}}};

void describe(const ConformalErrors& conformal, DocumentWriter& entry) {
  entry.field("by", name_in(kWidthNames, conformal.by));
  entry.field("knots", conformal.knots);
  entry.field("scales", conformal.scales);
  entry.field("errors", conformal.errors);
}

ConformalErrors conformal_from(const Json& entry) {
  ConformalErrors conformal{named_in(kWidthNames, entry, "by"),
                            entry.at("knots").get<std::vector<double>>()};
  conformal.scales = numbers_at(entry, "scales", conformal.knots.size());
  entry.at("errors").get_to(conformal.errors);
  require_valid(!conformal.knots.empty() && std::ranges::is_sorted(conformal.knots), "knots");
  require_valid(
      !conformal.errors.empty() && std::ranges::all_of(conformal.errors, std::ranges::is_sorted),
      "errors");
  return conformal;
}

std::vector<PartRecord> records_from(const Json& entries, std::size_t count) {
  std::vector<PartRecord> records;
  for (const Json& entry : entries) {
    records.push_back({number_or_nan(entry.at("df")), number_or_nan(entry.at("importance")),
                       entry.value("testable", true),
                       number_or_nan(entry.value("prior_sd", Json()))});
  }
  require_valid(records.size() == count, "parts");
  return records;
}

void describe(const WeakInstruments& weak, DocumentWriter& entry) {
  entry.field("terms", weak.terms);
  if (!weak.test) return;
  entry.field("estimate", weak.test->estimate);
  entry.field("unit", weak.test->unit);
  entry.field("of_residual", weak.test->of_residual);
  entry.field("of_term", weak.test->of_term);
  entry.field("covariances", weak.test->covariances);
  entry.field("degrees_of_freedom", weak.test->freedom);
}

WeakInstruments weak_from(const Json& entry, std::size_t size) {
  WeakInstruments weak;
  for (const Json& term : entry.at("terms")) {
    require_valid(term.is_number_unsigned() && term < size, "weak");
    weak.terms.push_back(term.get<std::size_t>());
  }
  if (!entry.contains("estimate")) return weak;
  const std::size_t count = entry.at("of_term").size();
  AndersonRubin& test = weak.test.emplace(AndersonRubin{entry.at("estimate").get<double>(),
                                                        entry.at("unit").get<double>(),
                                                        numbers_at(entry, "of_residual", count),
                                                        numbers_at(entry, "of_term", count),
                                                        {},
                                                        {}});
  entry.at("covariances").get_to(test.covariances);
  if (entry.contains("degrees_of_freedom"))
    test.freedom = entry.at("degrees_of_freedom").get<double>();
  require_valid(
      weak.terms.size() == 1 && count > 0 && test.freedom.value_or(1) > 0 &&
          std::ranges::all_of(test.covariances,
                              [&](const auto& one) { return one.size() == count * count; }),
      "weak");
  return weak;
}

Model without_unused_inputs(Model model) {
  std::vector<PartSpec> specs = model.basis.specs();
  std::set<std::size_t> used;
  for_each_input(specs, [&](std::size_t j) { used.insert(j); });
  if (const auto offset = offset_input(model.schema)) used.insert(*offset);
  const std::vector<std::size_t> kept = with_operands(model.schema, used);
  const std::vector<std::string> lagged = lagged_columns(model.schema);
  const std::vector<std::size_t> numbers = keep_inputs(model.schema, kept);
  for_each_input(specs, [&](std::size_t& j) { j = numbers[j]; });
  for (std::size_t k = 0; model.timeline && k < model.timeline->past.size(); ++k) {
    std::vector<std::vector<double>>& values = model.timeline->past[k].values;
    const std::vector<std::vector<double>> all = std::exchange(values, {});
    for (const std::string& column : lagged_columns(model.schema))
      values.push_back(all[std::ranges::find(lagged, column) - lagged.begin()]);
  }
  ZScores zscores;
  for (const std::size_t j :
       model.basis.zscores().mean.empty() ? std::vector<std::size_t>() : kept) {
    zscores.mean.push_back(model.basis.zscores().mean[j]);
    zscores.sd.push_back(model.basis.zscores().sd[j]);
  }
  if (model.conformal_of_new)
    model.conformal_of_new->input = numbers[model.conformal_of_new->input];
  model.basis = Basis(model.schema, std::move(specs), std::move(zscores));
  model.has_inputs_of_instruments = false;
  return model;
}

Dependence dependence_from(const Json& entry, std::size_t size) {
  require_valid(entry.at("term").is_number_unsigned(), "dependences");
  Dependence dependence{entry.at("term").get<std::size_t>(),
                        entry.at("weights").get<std::vector<double>>(),
                        entry.at("tolerance").get<double>()};
  dependence.separated = entry.value("separated", "");
  require_valid(dependence.term > 0 && dependence.term < size && dependence.weights.size() <= size,
                "dependences");
  return dependence;
}

constexpr EnumNames<FitRecord::Errors, 3> kErrorNames{{{FitRecord::Errors::none, "none"},
                                                       {FitRecord::Errors::posterior, "posterior"},
                                                       {FitRecord::Errors::sampling, "sampling"}}};

void describe(const FitRecord& record, DocumentWriter& document) {
  document.field("formula", record.formula);
  document.field("solver", record.solver);
  document.field("flags", record.flags);
  document.field("std_errors", name_in(kErrorNames, record.errors));
  document.objects("statistics", record.statistics.size(), [&](std::size_t k) {
    const auto& [name, wide] = record.statistics[k];
    document.label("name", name);
    // JSON has no infinity, which the likelihood of an exact fit is.
    if (std::isinf(wide)) {
      document.field("value", wide > 0 ? "inf" : "-inf");
    } else {
      document.field("value", static_cast<double>(wide));
    }
  });
}

void describe_terms(const Model& model, DocumentWriter& document) {
  const std::vector<std::string> names = model.basis.names(model.schema);
  const std::size_t first = model.intercept == Intercept::none ? 1 : 0;
  document.objects("terms", model.weights.size() - first, [&](std::size_t k) {
    const std::size_t j = first + k;
    document.field("name", j == 0 ? std::string_view(kInterceptName) : names[j - 1]);
    document.field("weight", model.weights[j]);
    if (model.record && !model.record->std_errors.empty() &&
        !std::isnan(model.record->std_errors[j]))
      document.field("std_error", model.record->std_errors[j]);
  });
  if (model.parts.empty()) return;
  const std::vector<PartTerms> parts = model.basis.boundaries();
  document.objects("parts", parts.size(), [&](std::size_t k) {
    document.field("name", model.basis.name_of(parts[k], model.schema));
    document.field("df", model.parts[k].df);
    document.field("importance", model.parts[k].importance);
    if (!model.parts[k].is_testable) document.field("testable", false);
    if (!std::isnan(model.parts[k].prior_sd)) document.field("prior_sd", model.parts[k].prior_sd);
  });
  if (!model.joint_importance.empty()) document.field("joint_importance", model.joint_importance);
}

FitRecord record_from(const Json& document, const Model& model) {
  FitRecord record{document.at("formula").get<std::string>(),
                   document.at("solver").get<std::string>(),
                   document.at("flags").get<std::vector<std::string>>(),
                   named_in(kErrorNames, document, "std_errors"),
                   {},
                   {}};
  for (const Json& entry : list_at(document, "statistics")) {
    const Json& value = entry.at("value");
    record.statistics.push_back(
        {interned(entry.at("name").get<std::string>()), value == "inf"    ? HUGE_VAL
                                                        : value == "-inf" ? -HUGE_VAL
                                                                          : number_or_nan(value)});
  }
  if (record.errors == FitRecord::Errors::none) return record;
  if (model.intercept == Intercept::none) record.std_errors.push_back(NAN);
  for (const Json& term : document.at("terms"))
    record.std_errors.push_back(number_or_nan(term.value("std_error", Json())));
  return record;
}

}  // namespace

void describe(const Model& model, DocumentWriter& document) {
  if (model.has_inputs_of_instruments) return describe(without_unused_inputs(model), document);
  document.field("intercept", name_in(kInterceptNames, model.intercept));
  if (model.record) describe(*model.record, document);
  describe_terms(model, document);
  describe(model.schema, model.basis, document);
  if (std::isfinite(model.scale)) document.field("scale", model.scale);
  if (model.timeline) document.object("series", [&] { describe(*model.timeline, document); });
  document.object("predictor", [&] {
    document.field("weights", model.working_weights);
    document.field("anchor", model.anchor);
    if (!model.term_means.empty()) document.field("means", model.term_means);
  });
  if (model.conformal) document.object("conformal", [&] { describe(*model.conformal, document); });
  if (model.conformal_of_new) {
    document.object("conformal_of_new", [&] {
      describe(model.conformal_of_new->errors, document);
      document.field("input", model.conformal_of_new->input);
    });
  }
  if (model.uncertainty)
    document.object("uncertainty", [&] { describe(*model.uncertainty, document); });
  if (model.weak) document.object("weak", [&] { describe(*model.weak, document); });
  if (model.dependences.empty()) return;
  document.objects("dependences", model.dependences.size(), [&](std::size_t k) {
    document.field("term", model.dependences[k].term);
    document.field("weights", model.dependences[k].weights);
    document.field("tolerance", model.dependences[k].tolerance);
    if (!model.dependences[k].separated.empty())
      document.field("separated", model.dependences[k].separated);
  });
}

Model model_from(const Json& document) {
  Model model;
  model.schema = schema_from(document);
  model.basis = basis_from(document, model.schema);
  require_valid(!model.basis.demeaned(), "set_aside");
  model.intercept = named_in(kInterceptNames, document, "intercept");

  const std::size_t size = model.basis.size() + 1;
  if (model.intercept == Intercept::none) model.weights.push_back(0);
  for (const Json& term : document.at("terms")) {
    model.weights.push_back(number_or_nan(term.at("weight")));
  }
  require_valid(model.weights.size() == size, "terms");
  model.working_weights = numbers_at(document.at("predictor"), "weights", size);
  model.anchor = numbers_at(document.at("predictor"), "anchor", size + 1);
  if (document.contains("uncertainty"))
    model.uncertainty = uncertainty_from(document.at("uncertainty"), size);
  if (document.contains("weak")) model.weak = weak_from(document.at("weak"), size);
  for (const Json& entry : list_at(document, "dependences")) {
    model.dependences.push_back(dependence_from(entry, size));
  }
  if (document.at("predictor").contains("means")) {
    model.term_means = numbers_at(document.at("predictor"), "means", size);
    model.parts = records_from(list_at(document, "parts"), model.basis.boundaries().size());
    for (const Json& entry : list_at(document, "joint_importance"))
      model.joint_importance.push_back(number_or_nan(entry));
  }
  if (document.contains("conformal")) model.conformal = conformal_from(document.at("conformal"));
  if (const auto entry = document.find("conformal_of_new"); entry != document.end()) {
    model.conformal_of_new = {entry->at("input").get<std::size_t>(), conformal_from(*entry)};
    require_valid(model.conformal_of_new->input < model.schema.inputs.size(), "conformal_of_new");
  }
  model.scale = document.value("scale", HUGE_VAL);
  require_valid(model.scale > 0, "scale");
  if (document.contains("series"))
    model.timeline = timeline_from(document.at("series"), model.schema);
  require_valid(!has_lags(model.schema) || model.timeline, "series");
  if (document.contains("formula")) model.record = record_from(document, model);
  return model;
}

}  // namespace basisfit
