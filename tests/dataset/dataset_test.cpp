#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>

#include "dataset/loaded.h"
#include "dataset/survey.h"
#include "harness/heard.h"

namespace basisfit {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsNan;
using Names = std::vector<std::string>;

/// "a b → y"
std::string roles(const std::string& text, const ColumnChoice& choice = {},
                  const RowRules& rules = {}) {
  Loaded data(text, rules, choice);
  std::string names;
  for (const Input& input : data.schema.inputs) names += input.name + " ";
  return names + "→ " + data.schema.target;
}

std::string refusal(const std::string& text, const ColumnChoice& choice = {},
                    const RowRules& rules = {}) {
  return error_of([&] { roles(text, choice, rules); });
}

/// A row's fold, or one of the two below.
using Group = int;
constexpr Group kTestSet = -1;
constexpr Group kLeftOut = -2;

struct Scanned {
  std::vector<Group> groups;
  std::vector<double> first_input;
  RowCounts counts;
};

Scanned scanned(const Dataset& dataset) {
  Scanned all;
  all.counts = dataset.scan({[&](const Batch& batch) -> Collect {
    return [&all, batch] {
      for (const RowKey& key : batch.keys) {
        EXPECT_EQ(key.number, all.groups.size());
        all.groups.push_back(
            key.role == Role::training ? key.fold : (key.role == Role::test ? kTestSet : kLeftOut));
      }
      for (std::size_t row = 0; row < batch.rows(); ++row) {
        all.first_input.push_back(batch.inputs(row)[0]);
      }
    };
  }});
  return all;
}

std::vector<Group> dealt(const std::string& text, const RowRules& rules,
                         std::size_t chunk_bytes = 1 << 20) {
  return scanned(Loaded(text, rules, {}, chunk_bytes).dataset()).groups;
}

std::string counting(int rows) {
  return csv_of("x,y", rows, [](int i) { return fmt::format("{},{}", i, i % 7); });
}

TEST(Columns, FindsTheDefaultTarget) {
  EXPECT_EQ(roles("a,Y,b\n1,2,3\n"), "a b → Y");
  EXPECT_EQ(roles("TARGET,a,b\n1,2,3\n"), "a b → TARGET");
  EXPECT_EQ(roles("a,b\n1,2\n"), "a → b");
  EXPECT_EQ(roles("1,2,3\n4,5,6\n"), "col1 col2 → col3");
  EXPECT_EQ(roles("1,2,3\n4,5,6\n", with(&ColumnChoice::ignored, Names{"3"})), "col1 → col2");
  EXPECT_EQ(roles(",a,b\nr1,1,2\nr2,3,5\n"), "a → b");
  EXPECT_EQ(roles("a,b,w\n1,2,3\n", {}, with(&RowRules::weight_column, "w")), "a → b");
  EXPECT_THAT(refusal("a,b,c\n1,2,3\n"), AllOf(HasSubstr("-y"), HasSubstr(R"("a", "b", "c")")));
}

TEST(Columns, TakesListsOfNamesAndNumbers) {
  const std::string text = "a,b,\"c,d\",y\n1,2,3,4\n";
  EXPECT_EQ(roles(text, with(&ColumnChoice::inputs, Names{"B, 1", "c,d", "b"})), "b a c,d → y");
  EXPECT_EQ(roles(text, with(&ColumnChoice::ignored, Names{"a"})), "b c,d → y");
  EXPECT_EQ(roles(text, with(&ColumnChoice::target, "1")), "b c,d y → a");
}

TEST(Columns, GivesEachColumnOneJob) {
  const std::string text = "a,w,y\n1,2,3\n";
  EXPECT_THROW(roles(text, with(&ColumnChoice::inputs, Names{"y"})), UsageError);
  EXPECT_THROW(roles(text, {}, with(&RowRules::fold_column, "y")), UsageError);
  EXPECT_THAT(refusal(text, with(&ColumnChoice::categorical, Names{"y"})), HasSubstr("1 level"));
  EXPECT_EQ(roles(text, {}, with(&RowRules::test_where, Condition{"w", "=", "2"})), "a → y");
  EXPECT_EQ(roles(text, {}, with(&RowRules::test_where, Condition{"w", "<", "2"})), "a w → y");
}

TEST(Columns, LeavesOutFreeTextAndEmptyColumnsUnlessNamed) {
  const std::string text = "id,kind,none,y\nann,p,,1\nbob,q,,2\ncy,p,,3\ndee,q,,5\n";
  const Heard heard;
  EXPECT_EQ(roles(text), "kind → y");
  EXPECT_THAT(heard.warnings, HasSubstr("\"id\" is left out"));
  EXPECT_EQ(roles(text, with(&ColumnChoice::inputs, Names{"id"})), "id → y");
  EXPECT_EQ(roles(text, with(&ColumnChoice::categorical, Names{"id"})), "id kind → y");
  EXPECT_THAT(refusal(text, with(&ColumnChoice::inputs, Names{"none"})), HasSubstr("no values"));
  EXPECT_THAT(refusal(text, with(&ColumnChoice::target, "id")), HasSubstr("4 levels"));
}

TEST(RowAssigner, GivesEachRunOfKeptRowsAPermutationOfTheFolds) {
  const std::string text = csv_of(
      "x,y", 400, [](int i) { return i % 4 == 1 ? "NA,1" : fmt::format("{},{}", i, i % 7); });
  std::vector<Group> groups = dealt(text, with(&RowRules::folds, 5));
  EXPECT_EQ(std::erase(groups, kLeftOut), 100);
  std::vector<int> leads(5);
  for (auto run = groups.begin(); run != groups.end(); run += 5) {
    EXPECT_THAT(std::vector(run, run + 5), testing::UnorderedElementsAre(0, 1, 2, 3, 4));
    ++leads.at(*run);
  }
  EXPECT_THAT(leads, testing::Each(testing::Gt(3)));
}

TEST(RowAssigner, DependsOnTheSeedAndNotOnTheChunks) {
  const RowRules rules = with(&RowRules::holdout, 0.25, with(&RowRules::folds, 10));
  const std::vector<Group> groups = dealt(counting(500), rules);
  EXPECT_EQ(dealt(counting(500), rules, 100), groups);
  EXPECT_NE(dealt(counting(500), with(&RowRules::seed, 2, rules)), groups);
}

TEST(RowAssigner, HoldsOutTheShareToWithinARow) {
  for (const double share : {0.01, 0.2, 0.33, 0.5, 0.9}) {
    const std::vector<Group> groups = dealt(counting(333), with(&RowRules::holdout, share));
    EXPECT_NEAR(std::ranges::count(groups, kTestSet), 333 * share, 1) << share;
  }
}

TEST(RowAssigner, NumbersTheLabelsOfAFoldColumnAsTheyCome) {
  Loaded data("x,f,y\n1,b,1\n2,a,1\n3,,1\n4,b,1\n", with(&RowRules::fold_column, "f"));
  const Scanned all = scanned(data.dataset());
  EXPECT_THAT(all.groups, ElementsAre(0, 1, kLeftOut, 0));
  EXPECT_THAT(all.counts.fold_labels, ElementsAre("b", "a"));
}

TEST(RowAssigner, ComparesNumbersDatesAndText) {
  const auto test_rows = [](const Condition& condition) {
    const std::string text =
        "x,day,set,y\n1,2020-01-01,\u00e9,1\n2,2020-01-02,T,1\n3,2020-01-03,T,1\n";
    Loaded data(text, with(&RowRules::test_where, condition),
                with(&ColumnChoice::ignored, Names{"set"}));
    std::string marks;
    for (const Group group : scanned(data.dataset()).groups) marks += group == kTestSet ? 't' : '-';
    return marks;
  };
  EXPECT_EQ(test_rows({"x", "<", "2"}), "t--");
  EXPECT_EQ(test_rows({"x", "<=", "2"}), "tt-");
  EXPECT_EQ(test_rows({"x", "=", "2.0"}), "-t-");
  EXPECT_EQ(test_rows({"x", "!=", "2"}), "t-t");
  EXPECT_EQ(test_rows({"set", "!=", "T"}), "t--");
  EXPECT_EQ(test_rows({"day", ">", "2020-01-02"}), "--t");
  EXPECT_EQ(test_rows({"set", "=", "e\u0301"}), "t--");
  EXPECT_THAT(error_of([&] { test_rows({"x", ">", "9"}); }), HasSubstr("none of the 3 rows"));
  EXPECT_THAT(error_of([&] {
                test_rows({"set", ">", "F"});
              }),
              HasSubstr("only = and != can compare"));
  EXPECT_THROW(test_rows({"day", ">", "2020"}), UsageError);
}

TEST(RowAssigner, TakesARowOfWeightZeroAsAbsent) {
  const RowRules rules = with(&RowRules::weight_column, "w");
  const Heard heard;
  EXPECT_THAT(dealt("x,w,y\n1,2,1\nNA,0,1\n3,1,5\n", rules), ElementsAre(0, kLeftOut, 0));
  EXPECT_EQ(heard.warnings, "");
  EXPECT_THAT(error_of([&] { dealt("x,w,y\n1,2,1\n2,-1,1\n", rules); }),
              AllOf(HasSubstr("data.csv:3"), HasSubstr("negative")));
  EXPECT_THAT(error_of([&] { dealt("x,w,y\n1,0,1\n", rules); }), HasSubstr("weight 0"));
}

TEST(RowAssigner, CountsMissingValuesByColumn) {
  const std::string text = "a,b,y\n1,,1\n,,2\n3,3,4\n5,1,4\n";
  const Heard heard;
  EXPECT_THAT(dealt(text, {}), ElementsAre(kLeftOut, kLeftOut, 0, 0));
  EXPECT_THAT(heard.warnings,
              HasSubstr(R"(2 of 4 rows dropped for missing values: 2 in "b", 1 in "a")"));
  EXPECT_THAT(error_of([&] { dealt(text, with(&RowRules::missing, Missing::error)); }),
              HasSubstr("data.csv:2: column \"b\""));
  EXPECT_THAT(error_of([] { dealt("a,b,y\n1,,1\n,2,2\n", {}); }),
              AllOf(HasSubstr("1 in \"a\""), HasSubstr("--missing")));
}

TEST(RowAssigner, ExcusesOnlyTheTargetWhenPredicting) {
  const RowRules rules =
      with(&RowRules::fold_column, "f", with(&RowRules::purpose, Purpose::predict));
  EXPECT_THAT(dealt("x,f,y\n1,a,1\n2,a,\n3,,1\n,a,1\n", rules),
              ElementsAre(kTestSet, kTestSet, kLeftOut, kLeftOut));
}

TEST(RowAssigner, RefusesTheLogarithmOfZero) {
  Loaded target("x,y\n1,1\n2,0\n", {}, with(&ColumnChoice::log_target, true));
  EXPECT_THAT(error_of([&] { scanned(target.dataset()); }), HasSubstr("data.csv:3: column \"y\""));
  Loaded input("x,y\n1,1\n-1,\n0,1\n");
  input.schema.inputs[0].positive = true;
  EXPECT_THAT(error_of([&] { scanned(input.dataset()); }), HasSubstr("data.csv:4: column \"x\""));
}

TEST(Survey, KeepsTheSpreadOfTimestampsAcrossChunks) {
  const auto line = [](int i) { return fmt::format("{},1", 1'700'000'000'000'000LL + i); };
  Loaded data(csv_of("x,y", 1001, line), {}, {}, 500);
  const Profile profile = data.survey({0}).front();
  EXPECT_EQ(profile.mean, 1.7e15 + 500);
  EXPECT_NEAR(profile.sd, std::sqrt((1001.0 * 1001 - 1) / 12), 1e-3);
  EXPECT_EQ(profile.extent.low, 1.7e15);
  EXPECT_EQ(profile.extent.high, 1.7e15 + 1000);
  EXPECT_NEAR(profile.middle, profile.mean, 50);
  EXPECT_EQ(profile.sample.size(), 1001);
}

TEST(Survey, NeitherOverflowsNorVanishes) {
  Loaded data("a,b,y\n1e200,1e-200,1\n3e200,3e-200,2\n");
  const std::vector<Profile> survey = data.survey();
  EXPECT_DOUBLE_EQ(survey[0].sd, 1e200);
  EXPECT_DOUBLE_EQ(survey[1].sd, 1e-200);
}

TEST(Survey, WeighsRowsAndIgnoresTheTestSet) {
  Loaded data(
      "x,w,y\n0,3,1\n4,1,1\n100,1,1\n",
      with(&RowRules::test_where, Condition{"x", ">", "50"}, with(&RowRules::weight_column, "w")));
  const Profile profile = data.survey().front();
  EXPECT_EQ(profile.mean, 1);
  EXPECT_DOUBLE_EQ(profile.sd, std::sqrt(3));
  EXPECT_EQ(profile.extent.high, 4);
}

TEST(Survey, FindsALevelDeepInTheFileAndSortsByBytes) {
  const auto line = [](int i) { return i == 299 ? "B,1" : (i % 2 == 0 ? "b,2" : "a,4"); };
  Loaded data(csv_of("kind,y", 300, line), {}, {}, 100);
  const Heard heard;
  EXPECT_TRUE(awaits_survey(data.dataset()));
  data.survey();
  EXPECT_THAT(data.schema.inputs[0].levels, ElementsAre("B", "a", "b"));
  EXPECT_THAT(heard.notes, HasSubstr("differ only in case"));
  const std::vector<double> levels = scanned(data.dataset()).first_input;
  EXPECT_THAT((std::vector{levels[200], levels[201], levels[299]}), ElementsAre(2, 1, 0));
}

TEST(Survey, ImputesTheMeanOrALevelOfItsOwn) {
  Loaded data("x,kind,y\n1,a,1\n,b,1\n5,,1\n3,a,1\n99,b,\n",
              with(&RowRules::missing, Missing::impute));
  const std::vector<Profile> survey = data.survey({0});
  EXPECT_THAT(survey[0].sample, ElementsAre(1, 3, 5, 3));
  EXPECT_DOUBLE_EQ(survey[0].sd, std::sqrt(2));
  EXPECT_THAT(data.schema.inputs[1].levels, ElementsAre("a", "b", "(missing)"));
  EXPECT_EQ(data.schema.inputs[1].fill, 2);
  const Scanned all = scanned(data.dataset());
  EXPECT_THAT(all.first_input, ElementsAre(1, 3, 5, 3, 99));
  EXPECT_EQ(all.counts.dropped, 1);
}

TEST(Encoder, TreatsUnseenLevelsAsTold) {
  Loaded fitted("kind,y\neast,1\nwest,2\neast,3\nwest,5\n");
  fitted.survey();
  const auto levels = [&](const std::string& text, Unseen unseen) {
    TextTable fresh(text);
    const RowRules rules =
        with(&RowRules::unseen, unseen, with(&RowRules::purpose, Purpose::predict));
    return scanned(Dataset(fresh.table, fitted.schema, rules)).first_input;
  };
  const std::string text = "n,KIND\n1,west\n2,wset\n";
  const Heard heard;
  EXPECT_THAT(levels(text, Unseen::baseline), ElementsAre(1, 0));
  EXPECT_THAT(levels(text, Unseen::missing), ElementsAre(1, IsNan()));
  EXPECT_THAT(heard.notes, HasSubstr("1 row with a level that the fit has not seen"));
  EXPECT_THAT(
      error_of([&] { levels(text, Unseen::error); }),
      AllOf(HasSubstr("data.csv:3"), HasSubstr("did you mean \"west\""), HasSubstr("--unseen")));
  EXPECT_THAT(error_of([&] { levels("n,kinds\n1,west\n", Unseen::error); }),
              HasSubstr("no column \"kind\", which the model needs"));
}

}  // namespace
}  // namespace basisfit
