#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "basis/description.h"
#include "basis/learned.h"
#include "harness/heard.h"
#include "model/covariance_root.h"
#include "model/distributions.h"
#include "model/model_file.h"
#include "model/one_model.h"
#include "model/predict/ranking.h"
#include "model/predict_at.h"

namespace basisfit {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsNan;
using Numbers = std::vector<double>;

constexpr Interval kConfidence{Interval::Of::confidence, 0.95};
constexpr double kNormal975 = 1.959963984540054;

/// With weights and anchors of 0.
Model blank_model(const std::string& text, const Asked& request, const RowRules& rules = {}) {
  const Learned learned(text, request, rules);
  const Numbers zeros(learned.basis.size() + 1);
  Model model{learned.schema, learned.basis, Intercept::free, zeros, zeros, zeros, {}};
  model.anchor.push_back(0);
  for (Input& input : model.schema.inputs) input.extent = {1, 9};
  return model;
}

/// The least-squares line through y = 2, 4, 5, 4, 5 at x = 1 … 5: ŷ = 4 + 0.6·(x − 3), RSS = 2.4.
Model line() {
  Model model = blank_model("x,y\n1,2\n", {});
  model.weights = {2.2, 0.6};
  model.working_weights = {0, 0.6};
  model.anchor = {0, 3, 4};
  model.uncertainty = {std::sqrt(2.4 / 3), 3, {{1 / std::sqrt(5)}, {0, 1 / std::sqrt(10)}}, {}, {}};
  return model;
}

/// Uses every field of the file, with numbers that need all their digits.
Model rich_model() {
  Model model = blank_model(
      "a,day,kind,y\n1,2020-01-01,p,1\n2.5,2020-03-01,\"é\"\"\",2\n,2021-01-01,p,3\n9,2022-02-02,,"
      "5\n",
      zscored(per_column("poly(a, day) + gaussian(a, count=2) + sigmoid(a, count=2) + a + kind + "
                         "rbf(a, day, count=2) + spline(day, count=4) + fourier(day, period=0.7)")),
      with(&RowRules::missing, Missing::impute));
  auto draw = [next = 0.0](std::size_t count) mutable {
    Numbers values(count);
    for (double& value : values) value = std::sin(++next) / 64;
    return values;
  };
  const std::size_t size = model.weights.size();
  model.schema.log_target = true;
  model.schema.inputs[0].positive = true;
  model.schema.missing_words = {"-999"};
  model.intercept = Intercept::penalized;
  model.weights = draw(size);
  model.working_weights = draw(size);
  model.anchor = draw(size + 1);
  model.uncertainty = {0.1, 7.5, {draw(2), draw(size)}, draw(size), {draw(size), draw(size)}};
  return model;
}

Numbers predicted(const Model& model, const Numbers& inputs, Interval interval = {}) {
  const Prediction prediction = predict_at(Predictor(model, interval), inputs.data());
  return {prediction.value, prediction.lower, prediction.upper};
}

auto within(double value, double half) {
  return testing::Pointwise(testing::DoubleNear(1e-12), Numbers{value, value - half, value + half});
}

std::string refusal(const std::string& text) {
  return error_of([&] { decode_model(text, "m.json"); });
}

/// Of the rich model with one value replaced.
std::string refusal_with(const std::string& pointer, const std::string& value) {
  static const Json sound = Json::parse(encode_model(rich_model()));
  Json document = sound;
  document.at(Json::json_pointer(pointer)) = Json::parse(value);
  return refusal(document.dump());
}

// Events have the density 2x and the others 2(1 − x), which makes the area 5/6.
TEST(Ranking, KeepsItsAreaWhenItJoinsRows) {
  Ranking ranking;
  for (int i = 0; i < 2'100'000; ++i) {
    const double x = std::fmod(i * 0.6180339887498949, 1);
    ranking.add(x, x, 1);
  }
  EXPECT_NEAR(ranking.auc(), 5.0 / 6, 2e-6);
}

TEST(Distributions, HaveTheValuesOfTheTables) {
  EXPECT_NEAR(critical_value(0.95, {}), kNormal975, 1e-14);
  EXPECT_NEAR(critical_value(0.95, 10), 2.228139, 1e-6);
  EXPECT_NEAR(critical_value(0.99, 30), 2.749996, 1e-6);
  EXPECT_NEAR(critical_value(0.95, 1e15), kNormal975, 1e-12);
  EXPECT_NEAR(two_sided_p(-2.228139, 10), 0.05, 1e-7);
}

// With one degree of freedom t is Cauchy's; with two, p = 1 − t / √(2 + t²).
TEST(Distributions, KeepTheirDigitsInTheTails) {
  EXPECT_NEAR(critical_value(0.5, 1), 1, 1e-15);
  EXPECT_NEAR(two_sided_p(1e100, 1) * 1e100, 2 / std::numbers::pi, 1e-14);
  EXPECT_NEAR(two_sided_p(3, 2), 1 - 3 / std::sqrt(11), 1e-15);
  EXPECT_EQ(two_sided_p(INFINITY, 5), 0);
  EXPECT_EQ(two_sided_p(0, 5), 1);
  EXPECT_THAT(two_sided_p(NAN, 5), IsNan());
  EXPECT_THAT(two_sided_p(1, 0), IsNan());
  EXPECT_THAT(critical_value(0.95, 0), IsNan());
}

TEST(Predictor, GivesTheTextbookIntervalsOfALine) {
  const double scale = 3.182446305284 * std::sqrt(0.8);
  const double leverage = 1.0 / 5 + (6 - 3) * (6 - 3) / 10.0;
  EXPECT_THAT(predicted(line(), {6}, kConfidence), within(5.8, scale * std::sqrt(leverage)));
  EXPECT_THAT(predicted(line(), {6}), within(5.8, scale * std::sqrt(1 + leverage)));
  EXPECT_THAT(predicted(line(), {NAN}), testing::Each(IsNan()));
}

TEST(Predictor, UndoesTheLogarithmOfTheTarget) {
  Model model = line();
  Numbers expected = predicted(model, {2});
  for (double& value : expected) value = std::exp(value);
  model.schema.log_target = true;
  EXPECT_EQ(predicted(model, {2}), expected);
}

TEST(Predictor, RefusesAnIntervalThatTheModelLacks) {
  Model model = line();
  model.uncertainty.reset();
  EXPECT_THROW(Predictor(model, Interval()), UsageError);
  const double x = 3;
  EXPECT_EQ(predict_at(Predictor(model, {}), &x).value, 4);
  EXPECT_THAT(predict_at(Predictor(model, {}), &x).lower, IsNan());
}

// After the one row φ = (1, 1), with σ = τ = 1, the posterior covariance is I − φφᵀ/3.
TEST(Predictor, KeepsThePriorWhereTheDataDoNotReach) {
  Model model = blank_model("a,b,y\n1,1,0\n", {});
  model.intercept = Intercept::none;
  const double along = 1 / std::sqrt(6);
  model.uncertainty = {1, {}, {{0, along, along}}, {0, 1, 1}, {{0, 3 * along, 3 * along}}};
  EXPECT_THAT(predicted(model, {3, 1}, kConfidence),
              within(0, kNormal975 * std::sqrt(10 - 16.0 / 3)));
}

TEST(Predictor, PutsThePriorOnTheNamedPowers) {
  Model model = blank_model("x,y\n10,0\n30,1\n", all_inputs("poly"));
  model.intercept = Intercept::none;
  model.uncertainty = {1, {}, {}, {0, 2, 1}, {}};
  EXPECT_THAT(predicted(model, {1.5}, kConfidence), within(0, kNormal975 * std::hypot(3, 2.25)));
}

TEST(ModelFile, PredictsTheSameBitsOnceRead) {
  const Model model = rich_model();
  const std::string text = encode_model(model);
  const Model read = decode_model(text, "m.json");
  EXPECT_EQ(encode_model(read), text);
  EXPECT_EQ(read.weights, model.weights);
  EXPECT_EQ(read.schema.missing_words, model.schema.missing_words);
  EXPECT_EQ(read.schema.inputs[0].fill, model.schema.inputs[0].fill);
  EXPECT_TRUE(read.schema.inputs[0].positive);
  EXPECT_EQ(read.schema.inputs[1].reading, Reading::date);
  EXPECT_THAT(read.schema.inputs[2].levels, testing::ElementsAre("p", "é\"", "(missing)"));
  for (const Numbers& row : {Numbers{0.3, 18000.5, 1}, Numbers{7, 18700, 2}}) {
    EXPECT_EQ(predicted(read, row), predicted(model, row));
  }
}

TEST(ModelFile, ListsNoInterceptIfThereIsNoneAndKeepsAnOverflowedWeight) {
  Model model = line();
  model.intercept = Intercept::none;
  model.weights = {0, INFINITY};
  const std::string text = encode_model(model);
  EXPECT_EQ(Json::parse(text).at("terms").dump(), R"([{"name":"x","weight":null}])");
  EXPECT_THAT(decode_model(text, "m.json").weights, testing::ElementsAre(0, IsNan()));
}

TEST(ModelFile, RefusesEveryTruncation) {
  const std::string text = encode_model(line());
  for (std::size_t length = 0; length + 1 < text.size(); ++length) {
    ASSERT_THAT(refusal(text.substr(0, length)), HasSubstr("m.json: this is not a basisfit model"));
  }
}

TEST(ModelFile, SaysThatANewerFileIsNewer) {
  EXPECT_THAT(refusal(R"({"format": "basisfit-model", "version": 99})"),
              AllOf(HasSubstr("version 99"), HasSubstr("upgrade")));
  for (const char* version : {"0", "-1", "\"1\"", "null"}) {
    EXPECT_THAT(refusal_with("/version", version), HasSubstr("no valid version"));
  }
}

TEST(ModelFile, RefusesValuesThatDoNotFit) {
  EXPECT_EQ(refusal_with("/version", "1"), "no error");
  for (const auto& [pointer, value] : std::vector<std::pair<std::string, std::string>>{
           {"/format", "\"other\""},
           {"/intercept", "\"maybe\""},
           {"/terms", "[]"},
           {"/terms/0/weight", "\"1\""},
           {"/target/type", "\"category\""},
           {"/inputs", "[]"},
           {"/inputs/0/range", "[2, 1]"},
           {"/inputs/2/fill", "3"},
           {"/inputs/2/fill", "-1"},
           {"/inputs/2/levels", "[\"a\", \"b\", \"c\", \"d\"]"},
           {"/zscores/mean", "[0]"},
           {"/zscores/mean/2", "-5"},
           {"/zscores/sd/0", "0"},
           {"/basis/0/kind", "\"cubic\""},
           {"/basis/0/inputs", "[0, 3]"},
           {"/basis/0/inputs", "[0, -1]"},
           {"/basis/0/inputs", "[0, 0]"},
           {"/basis/0/inputs", "[0, 2]"},
           {"/basis/0/constants", "{}"},
           {"/basis/0/constants/degree", "[1e12]"},
           {"/basis/0/constants/unit", "[1, 3]"},
           {"/basis/1/constants/width", "[0]"},
           {"/basis/4/inputs", "[0]"},
           {"/basis/4/constants/first", "[2]"},
           {"/basis/5/constants/centers", "[1, 2, 3]"},
           {"/basis/6/constants/knots", "[1, 3, 2]"},
           {"/basis/7/constants/count", "[1e12]"},
           {"/predictor/weights", "[1]"},
           {"/predictor/anchor", "[1]"},
           {"/uncertainty/sigma", "-1"},
           {"/uncertainty/degrees_of_freedom", "0"},
           {"/uncertainty/directions", "[]"},
           {"/uncertainty/overlap/1", "[1]"}}) {
    EXPECT_THAT(refusal_with(pointer, value), HasSubstr("damaged")) << pointer << " " << value;
  }
}

// The intercept's change of 2 moves the baseline by −1, and the other level by −3.
TEST(ModelFile, HoldsDirectionsThatMoveLevelsWithoutSpellingThemOut) {
  Json file = Json::parse(encode_model(line()));
  file["uncertainty"] = Json::parse(R"({"sigma": 1, "directions": [],
    "of_levels": {"directions": [[2]], "first": 1, "count": 2, "baseline": true, "levels": [1, 0],
                  "shares": [1, 0.5], "terms": [[0], [0]], "means": [[1.5], [1]]},
    "independent": [0, 0]})");
  const Model model = decode_model(file.dump(), "m.json");
  EXPECT_THAT(working_covariance(model).factor, testing::ElementsAre(1, -2));
  EXPECT_EQ(Json::parse(encode_model(model))["uncertainty"], file["uncertainty"]);
  for (const auto& [key, value] :
       std::vector<std::pair<std::string, std::string>>{{"directions", "[[1, 2]]"},
                                                        {"first", "0"},
                                                        {"first", "2"},
                                                        {"count", "3"},
                                                        {"levels", "[0, 2]"},
                                                        {"shares", "[1]"},
                                                        {"terms", "[[0], [1]]"},
                                                        {"terms", "[[0]]"},
                                                        {"means", "[[1], []]"}}) {
    Json damaged = file;
    damaged["uncertainty"]["of_levels"][key] = Json::parse(value);
    EXPECT_THAT(refusal(damaged.dump()), HasSubstr("damaged")) << key << " " << value;
  }
}

TEST(ModelFile, RefusesDeepNestingAndShowsNoRawBytes) {
  EXPECT_THAT(refusal(std::string(1'000'000, '[')), HasSubstr("too many levels"));
  std::string keys = "{";
  for (int i = 0; i < 1000; ++i) keys.append("\"").append(std::to_string(i)).append("\":0,");
  EXPECT_THAT(refusal(keys), HasSubstr("too many levels or keys"));
  EXPECT_THAT(refusal("{\"\x9b"), AllOf(HasSubstr("\\x9b"), testing::Not(HasSubstr("[json"))));
}

TEST(ModelFile, TellsDataFromAModel) {
  Scratch scratch;
  Source data(scratch.write("data.csv", "x,y\n1,2\n"));
  EXPECT_THAT(error_of([&] { load_model(data); }), HasSubstr("comes before the data"));
  Source padded(scratch.write("m.json", encode_model(line()) + std::string(300'000, ' ')));
  EXPECT_EQ(load_model(padded).weights, line().weights);
}

// Every release must open these files, so they are never written again. The expected numbers come
// from the normal equations of the training rows, solved in fractions.
Model saved_model(const std::string& name) {
  Source source(BASISFIT_SOURCE_DIR "/tests/model/" + name);
  return load_model(source);
}

auto near(const Numbers& expected) {
  return testing::Pointwise(testing::DoubleNear(1e-9), expected);
}

TEST(ModelVersion1, OpensWithEveryBasisAndPredictsFromATable) {
  const Model model = saved_model("version1.json");
  const Json file = Json::parse(read_file(BASISFIT_SOURCE_DIR "/tests/model/version1.json"));
  const std::vector<std::string> names = model.basis.names(model.schema);
  ASSERT_EQ(names.size(), 18);
  for (std::size_t j = 1; j <= names.size(); ++j) {
    EXPECT_EQ(names[j - 1], file["terms"][j]["name"].get<std::string>());
    EXPECT_EQ(model.weights.at(j), file["terms"][j]["weight"].get<double>());
  }
  EXPECT_THAT(model.schema.missing_words, testing::ElementsAre("-999", "NA", "NaN", "null"));
  EXPECT_EQ(model.schema.inputs[0].extent.high, 19265);
  EXPECT_TRUE(model.schema.inputs[1].positive);

  TextTable rows(
      "day,area,age,lat,lon,rooms,region\n2021-06-15,80,25,48.5,2.5,3,süd\n"
      "2023-03-01,45.5,,48.1,2.9,1,\n");
  Numbers results;
  Dataset(rows.table, model.schema, with(&RowRules::purpose, Purpose::predict))
      .scan({[&](const Batch& batch) {
        for (std::size_t row = 0; row < batch.rows(); ++row) {
          const Prediction one = predict_at(Predictor(model, Interval()), batch.inputs(row));
          results.insert(results.end(), {one.value, one.lower, one.upper});
        }
        return Collect();
      }});
  EXPECT_THAT(results, near({97.3460154864, 82.4184296279, 114.9772784299, 67.3516529647,
                             54.1641645003, 83.7499331694}));
}

TEST(ModelVersion1, OpensWithZScoresAndAPriorOnMoreTermsThanRows) {
  const Model model = saved_model("version1_prior.json");
  EXPECT_EQ(model.basis.names(model.schema).at(3), "z(a)*z(b)");
  EXPECT_THAT(predicted(model, {4, 35}), near({5.6124535072, 0.8538956087, 10.3710114058}));
}

TEST(Distributions, GiveTheSquareOfTTheTailOfF) {
  for (int freedom = 1; freedom <= 62; ++freedom) {
    for (const double t : {1e-3, 0.3, -1.0, 2.499, 2.501})
      EXPECT_NEAR(two_sided_p(t, freedom) / f_tail(t * t, 1, freedom), 1, 1e-13)
          << t << " " << freedom;
  }
}

}  // namespace
}  // namespace basisfit
