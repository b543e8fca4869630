#include "model/model_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "basis/description.h"
#include "basis/upgrade.h"

namespace basisfit {
namespace {

constexpr std::string_view kModelFormat = "basisfit-model";
constexpr EnumNames<Intercept, 3> kInterceptNames{
    {{Intercept::free, "free"}, {Intercept::penalized, "penalized"}, {Intercept::none, "none"}}};

void require_fitting(bool condition, const std::string& key) {
  if (!condition) throw Error(fmt::format("\"{}\" does not fit the rest", key));
}

std::vector<double> numbers_at(const Json& object, const std::string& key, std::size_t count) {
  auto numbers = object.at(key).get<std::vector<double>>();
  require_fitting(numbers.size() == count, key);
  return numbers;
}

Json encoded(const Uncertainty& uncertainty) {
  Json entry{{"sigma", uncertainty.sigma}};
  if (uncertainty.freedom) entry["degrees_of_freedom"] = *uncertainty.freedom;
  entry["directions"] = uncertainty.root_columns;
  if (!uncertainty.prior.empty()) {
    entry["prior"] = uncertainty.prior;
    entry["overlap"] = uncertainty.overlap;
  }
  if (!uncertainty.independent.empty()) entry["independent"] = uncertainty.independent;
  if (!uncertainty.new_levels.empty()) entry["new_levels"] = uncertainty.new_levels;
  if (uncertainty.is_of_weights_only) entry["weights_only"] = true;
  if (uncertainty.subtracted > 0) entry["subtracted"] = uncertainty.subtracted;
  if (uncertainty.blind > 0) entry["blind"] = uncertainty.blind;
  if (!uncertainty.freedoms.empty()) entry["freedoms"] = uncertainty.freedoms;
  if (!uncertainty.information.empty()) entry["information"] = uncertainty.information;
  if (!uncertainty.name.empty()) entry["name"] = uncertainty.name;
  if (uncertainty.typical_weight) entry["typical_weight"] = *uncertainty.typical_weight;
  return entry;
}
Uncertainty uncertainty_from(const Json& entry, std::size_t size) {
  Uncertainty uncertainty;
  entry.at("sigma").get_to(uncertainty.sigma);
  require_fitting(uncertainty.sigma >= 0, "sigma");
  if (entry.contains("degrees_of_freedom")) {
    uncertainty.freedom = entry.at("degrees_of_freedom").get<double>();
    require_fitting(*uncertainty.freedom >= 1, "degrees_of_freedom");
  }
  entry.at("directions").get_to(uncertainty.root_columns);
  for (const auto& direction : uncertainty.root_columns)
    require_fitting(direction.size() <= size, "directions");
  if (entry.contains("prior")) {
    uncertainty.prior = numbers_at(entry, "prior", size);
    entry.at("overlap").get_to(uncertainty.overlap);
    require_fitting(uncertainty.overlap.size() == uncertainty.root_columns.size(), "overlap");
    for (const auto& column : uncertainty.overlap)
      require_fitting(column.size() == size, "overlap");
  }
  if (entry.contains("independent"))
    uncertainty.independent = numbers_at(entry, "independent", size);
  if (entry.contains("new_levels")) uncertainty.new_levels = numbers_at(entry, "new_levels", size);
  uncertainty.is_of_weights_only = entry.value("weights_only", false);
  uncertainty.subtracted = entry.value("subtracted", std::size_t{0});
  require_fitting(uncertainty.subtracted <= uncertainty.root_columns.size(), "subtracted");
  uncertainty.blind = entry.value("blind", std::size_t{0});
  require_fitting(uncertainty.blind <= uncertainty.root_columns.size() - uncertainty.subtracted,
                  "blind");
  if (entry.contains("information")) entry.at("information").get_to(uncertainty.information);
  for (const auto& directions : uncertainty.information) {
    for (const auto& direction : directions)
      require_fitting(direction.size() <= size && uncertainty.freedom, "information");
  }
  if (entry.contains("freedoms")) uncertainty.freedoms = numbers_at(entry, "freedoms", size);
  require_fitting(std::ranges::all_of(uncertainty.freedoms,
                                      [](double df) { return df == 0 || df >= kLeastFreedom; }),
                  "freedoms");
  uncertainty.name = entry.value("name", "");
  if (entry.contains("typical_weight"))
    uncertainty.typical_weight = entry.at("typical_weight").get<double>();
  require_fitting(uncertainty.typical_weight.value_or(1) > 0, "typical_weight");
  return uncertainty;
}

constexpr EnumNames<ConformalErrors::By, 3> kWidthNames{
    {{ConformalErrors::By::nothing, "nothing"},
     {ConformalErrors::By::prediction, "prediction"},
     {ConformalErrors::By::lead, "lead"}}};
constexpr EnumNames<Spacing::Unit, 2> kSpacingNames{
    {{Spacing::Unit::own, "own"}, {Spacing::Unit::months, "months"}}};

Json encoded(const ConformalErrors& conformal) {
  return {{"by", name_in(kWidthNames, conformal.by)},
          {"knots", conformal.knots},
          {"scales", conformal.scales},
          {"errors", conformal.errors}};
}

ConformalErrors conformal_from(const Json& entry) {
  ConformalErrors conformal{named_in(kWidthNames, entry, "by"),
                            entry.at("knots").get<std::vector<double>>()};
  conformal.scales = numbers_at(entry, "scales", conformal.knots.size());
  entry.at("errors").get_to(conformal.errors);
  require_fitting(!conformal.knots.empty() && std::ranges::is_sorted(conformal.knots), "knots");
  require_fitting(
      !conformal.errors.empty() && std::ranges::all_of(conformal.errors, std::ranges::is_sorted),
      "errors");
  return conformal;
}

Json encoded(const Timeline& timeline) {
  Json entry{{"column", timeline.column},
             {"last", timeline.last},
             {"step", timeline.spacing.step},
             {"unit", name_in(kSpacingNames, timeline.spacing.unit)}};
  if (timeline.spacing.unit == Spacing::Unit::months) entry["day"] = timeline.spacing.day;
  if (timeline.utc_offset != 0) entry["utc_offset"] = timeline.utc_offset;
  if (!timeline.skipped_weekdays.empty()) entry["skipped_weekdays"] = timeline.skipped_weekdays;
  if (timeline.horizon) entry["horizon"] = *timeline.horizon;
  return entry;
}

Timeline timeline_from(const Json& entry) {
  Timeline timeline{entry.at("column").get<std::string>(),
                    entry.at("last").get<double>(),
                    {entry.at("step").get<double>(), named_in(kSpacingNames, entry, "unit")}};
  require_fitting(timeline.spacing.step >= 0, "step");
  if (timeline.spacing.unit == Spacing::Unit::months) {
    const double day = entry.at("day").get<double>();
    require_fitting(day >= 1 && day <= 31, "day");
    timeline.spacing.day = static_cast<unsigned>(day);
  }
  timeline.utc_offset = entry.value("utc_offset", 0.0);
  timeline.skipped_weekdays = entry.value("skipped_weekdays", std::set<int>());
  require_fitting(std::abs(timeline.utc_offset) <= 1, "utc_offset");
  require_fitting(
      timeline.skipped_weekdays.empty() ||
          (timeline.skipped_weekdays.size() < 7 && timeline.spacing.step <= 1 &&
           timeline.spacing.step >= 1e-8 && timeline.spacing.unit == Spacing::Unit::own &&
           std::abs(timeline.last) < 1e7),
      "skipped_weekdays");
  if (entry.contains("horizon")) timeline.horizon = entry.at("horizon").get<double>();
  return timeline;
}

/// What is not finite is written as null.
double number_or_nan(const Json& value) { return value.is_null() ? NAN : value.get<double>(); }

std::vector<PartRecord> records_from(const Json& entries, std::size_t count) {
  std::vector<PartRecord> records;
  for (const Json& entry : entries) {
    records.push_back({number_or_nan(entry.at("df")), number_or_nan(entry.at("importance")),
                       entry.value("testable", true)});
  }
  require_fitting(records.size() == count, "parts");
  return records;
}

Dependence dependence_from(const Json& entry, std::size_t size) {
  require_fitting(entry.at("term").is_number_unsigned(), "dependences");
  Dependence dependence{entry.at("term").get<std::size_t>(),
                        entry.at("weights").get<std::vector<double>>(),
                        entry.at("tolerance").get<double>()};
  require_fitting(
      dependence.term > 0 && dependence.term < size && dependence.weights.size() <= size,
      "dependences");
  return dependence;
}

constexpr EnumNames<FitRecord::Errors, 3> kErrorNames{{{FitRecord::Errors::none, "none"},
                                                       {FitRecord::Errors::posterior, "posterior"},
                                                       {FitRecord::Errors::sampling, "sampling"}}};

void add_record(const FitRecord& record, Json& document) {
  document["formula"] = record.formula;
  document["solver"] = record.solver;
  document["flags"] = record.flags;
  document["std_errors"] = name_in(kErrorNames, record.errors);
  for (const auto& [name, wide] : record.statistics) {
    // JSON has no infinity, which the likelihood of an exact fit is.
    const auto value = static_cast<double>(wide);
    document["statistics"].push_back(
        {{"name", name}, {"value", std::isinf(wide) ? Json(fmt::to_string(value)) : Json(value)}});
  }
}

FitRecord record_from(const Json& document, const Model& model) {
  FitRecord record{document.at("formula").get<std::string>(),
                   document.at("solver").get<std::string>(),
                   document.at("flags").get<std::vector<std::string>>(),
                   named_in(kErrorNames, document, "std_errors"),
                   {},
                   {}};
  for (const Json& entry : document.value("statistics", Json::array())) {
    const Json& value = entry.at("value");
    record.statistics.push_back({entry.at("name").get<std::string>(), value == "inf" ? HUGE_VAL
                                                                      : value == "-inf"
                                                                          ? -HUGE_VAL
                                                                          : number_or_nan(value)});
  }
  if (record.errors == FitRecord::Errors::none) return record;
  if (model.intercept == Intercept::none) record.std_errors.push_back(NAN);
  for (const Json& term : document.at("terms"))
    record.std_errors.push_back(number_or_nan(term.value("std_error", Json())));
  return record;
}

Model model_from(const Json& document) {
  Model model;
  model.schema = schema_from(document);
  model.basis = basis_from(document, model.schema);
  require_fitting(!model.basis.demeaned(), "set_aside");
  model.intercept = named_in(kInterceptNames, document, "intercept");

  const std::size_t size = model.basis.size() + 1;
  if (model.intercept == Intercept::none) model.weights.push_back(0);
  for (const Json& term : document.at("terms")) {
    model.weights.push_back(number_or_nan(term.at("weight")));
  }
  require_fitting(model.weights.size() == size, "terms");
  model.working_weights = numbers_at(document.at("predictor"), "weights", size);
  model.anchor = numbers_at(document.at("predictor"), "anchor", size + 1);
  if (document.contains("uncertainty"))
    model.uncertainty = uncertainty_from(document.at("uncertainty"), size);
  for (const Json& entry : document.value("dependences", Json::array())) {
    model.dependences.push_back(dependence_from(entry, size));
  }
  if (document.at("predictor").contains("means")) {
    model.term_means = numbers_at(document.at("predictor"), "means", size);
    model.parts =
        records_from(document.value("parts", Json::array()), model.basis.boundaries().size());
  }
  if (document.contains("conformal")) model.conformal = conformal_from(document.at("conformal"));
  if (const auto entry = document.find("conformal_of_new"); entry != document.end()) {
    model.conformal_of_new = {entry->at("input").get<std::size_t>(), conformal_from(*entry)};
    require_fitting(model.conformal_of_new->input < model.schema.inputs.size(), "conformal_of_new");
  }
  if (document.contains("series")) model.timeline = timeline_from(document.at("series"));
  if (document.contains("formula")) model.record = record_from(document, model);
  return model;
}

/// A line per key, and per element of a list of objects, so that long lists of numbers stay short.
std::string laid_out(const Json& document) {
  const auto compact = [](const Json& value) {
    return value.dump(-1, ' ', false, Json::error_handler_t::replace);
  };
  std::string text = "{";
  for (const auto& item : document.items()) {
    const Json& value = item.value();
    text += fmt::format("{}\n  \"{}\": ", text.size() > 1 ? "," : "", item.key());
    if (!value.is_array() || value.empty() || !value.front().is_object()) {
      text += compact(value);
      continue;
    }
    for (const Json& element : value)
      text += (&element == &value.front() ? "[\n    " : ",\n    ") + compact(element);
    text += "\n  ]";
  }
  return text + "\n}\n";
}

[[noreturn]] void reject_model(const std::string& file, std::string_view fault) {
  throw Error(fmt::format("{}: this is not a basisfit model, or it is damaged: {}", file, fault),
              fmt::format("a model is written by basisfit fit {} FILE, and comes before the data "
                          "in basisfit predict",
                          option::kSaveModel));
}

template <class Read>
auto guarded(const std::string& file, const Read& read) {
  try {
    return read();
  } catch (const Json::exception& fault) {
    reject_model(file, reason_of(fault));
  } catch (const Error& fault) {
    reject_model(file, reason_of(fault));
  }
}

Json document_of(const Model& model) {
  Json document{{"format", kModelFormat},
                {"version", kFormatVersion},
                {"intercept", name_in(kInterceptNames, model.intercept)}};
  if (model.record) add_record(*model.record, document);
  const std::vector<std::string> names = model.basis.names(model.schema);
  Json& terms = document["terms"] = Json::array();
  for (std::size_t j = model.intercept == Intercept::none ? 1 : 0; j < model.weights.size(); ++j) {
    terms.push_back(
        {{"name", j == 0 ? kInterceptName : names[j - 1]}, {"weight", model.weights[j]}});
    if (model.record && !model.record->std_errors.empty() &&
        !std::isnan(model.record->std_errors[j]))
      terms.back()["std_error"] = model.record->std_errors[j];
  }
  const std::vector<PartTerms> parts = model.basis.boundaries();
  for (std::size_t k = 0; k < model.parts.size(); ++k) {
    const auto& [df, importance, is_testable] = model.parts[k];
    document["parts"].push_back({{"name", model.basis.spec_of(parts[k], model.schema).name},
                                 {"df", df},
                                 {"importance", importance}});
    if (!is_testable) document["parts"].back()["testable"] = false;
  }
  describe(model.schema, model.basis, document);
  if (model.timeline) document["series"] = encoded(*model.timeline);
  document["predictor"] = {{"weights", model.working_weights}, {"anchor", model.anchor}};
  if (!model.term_means.empty()) document["predictor"]["means"] = model.term_means;
  if (model.conformal) document["conformal"] = encoded(*model.conformal);
  if (model.conformal_of_new) {
    document["conformal_of_new"] = encoded(model.conformal_of_new->errors);
    document["conformal_of_new"]["input"] = model.conformal_of_new->input;
  }
  if (model.uncertainty) document["uncertainty"] = encoded(*model.uncertainty);
  for (const auto& [term, weights, tolerance] : model.dependences) {
    document["dependences"].push_back(
        {{"term", term}, {"weights", weights}, {"tolerance", tolerance}});
  }
  return document;
}

/// What all fits have in common stands once, at the top.
std::string several_laid_out(const ModelSet& set) {
  Json shared = document_of(set.first());
  for (const auto& model : set.models) {
    if (model == nullptr) continue;
    const Json own = document_of(*model), so_far = shared;
    for (const auto& item : so_far.items()) {
      if (own.value(item.key(), Json()) != item.value()) shared.erase(item.key());
    }
  }
  std::vector<std::string> fits;
  for (const auto& model : set.models) {
    Json own;
    if (model != nullptr) {
      own = document_of(*model);
      for (const auto& item : shared.items()) own.erase(item.key());
    }
    fits.push_back(own.dump(-1, ' ', false, Json::error_handler_t::replace));
  }
  describe(set.names, shared);
  const std::string top = laid_out(shared);
  return fmt::format("{},\n  \"fits\": [\n    {}\n  ]\n}}\n", top.substr(0, top.rfind("\n}")),
                     fmt::join(fits, ",\n    "));
}

/// Rows are read and encoded once for all, so their inputs must agree.
bool reads_alike(const Schema& a, const Schema& b) {
  const auto agree = [](const Input& x, const Input& y) {
    return x.reading == y.reading && x.levels == y.levels;
  };
  return std::ranges::equal(a.inputs, b.inputs, agree) && a.group_columns == b.group_columns;
}

ModelSet set_from(Json document) {
  const int version = document.at("version");
  const Json groups = document.value("groups", Json::array());
  if (!document.contains("fits")) {
    upgrade(document, version, groups);
    ModelSet set{FitNames(), {std::make_shared<Model>(model_from(document))}};
    require_fitting(set.first().schema.group_columns.empty(), "by");
    return set;
  }
  ModelSet set{fit_names_from(document), {}};
  const Json fits = std::move(document.at("fits"));
  for (const char* key : {"fits", "groups", "targets"}) document.erase(key);
  for (const Json& own : fits) {
    if (set.models.emplace_back(); own.is_null()) continue;
    Json whole = document;
    whole.update(own);
    upgrade(whole, version, groups);
    set.models.back() = std::make_shared<Model>(model_from(whole));
    require_fitting(reads_alike(set.first().schema, set.models.back()->schema) &&
                        set.first().schema.group_columns == set.names.group_columns,
                    "fits");
  }
  require_fitting(std::count(set.models.begin(), set.models.end(), nullptr) < std::ssize(fits),
                  "fits");
  return set;
}

}  // namespace

std::string encode_models(const ModelSet& set) {
  return set.names.is_single() ? laid_out(document_of(set.first())) : several_laid_out(set);
}

ModelSet decode_models(std::string_view text, const std::string& file) {
  Json document = guarded(file, [&] {
    Json parsed = parse_document(text, Json::input_format_t::json);
    if (parsed.at("format") != kModelFormat) throw Error("its \"format\" is another");
    return parsed;
  });
  require_version(document.value("version", Json()), kFormatVersion, file, "model");
  return guarded(file, [&] { return set_from(std::move(document)); });
}

ModelSet load_models(Source& source) {
  // Looking first spares reading a large data file that was given in the model's place.
  const std::string head = source.head(256);
  const std::size_t start = head.find_first_not_of(" \t\r\n\xEF\xBB\xBF");  // Or a byte-order mark.
  if (start == std::string::npos || head[start] != '{')
    reject_model(source.name(), "it is not JSON");
  return decode_models(read_whole(source), source.name());
}

}  // namespace basisfit
