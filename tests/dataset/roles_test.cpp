#include <fmt/format.h>
#include <gmock/gmock.h>

#include "dataset/loaded.h"
#include "harness/heard.h"

namespace basisfit {
namespace {

template <class Read>
std::vector<double> of_each_row(Loaded& data, const Read& read) {
  std::vector<double> values;
  const auto work = [&](const Batch& batch) -> Collect {
    return [&, batch] {
      for (std::size_t row = 0; row < batch.rows(); ++row) values.push_back(read(batch, row));
    };
  };
  data.dataset().scan({.work = work});
  return values;
}

TEST(RoleColumns, OnlyTimeIsAnInputUnlessNamed) {
  RowRules rules;
  rules.error_column = "sd";
  rules.cluster_columns = {"firm"};
  rules.time_column = "t";
  const std::string text = "firm,sales,sd,t\n1,5,1,0\n2,6,2,1\n";
  const Loaded plain(text, rules);
  EXPECT_EQ(plain.schema.target, "sales");
  ASSERT_EQ(plain.schema.inputs.size(), 1);
  EXPECT_EQ(plain.schema.inputs[0].name, "t");
  const Loaded named(text, rules, with(&ColumnChoice::inputs, {"firm"}));
  EXPECT_EQ(named.schema.inputs.at(0).name, "firm");
}

TEST(RoleColumns, KnownErrorsBecomeWeights) {
  const RowRules rules = with(&RowRules::error_column, "sd");
  const auto weight = [](const Batch& batch, std::size_t row) { return batch.weight(row); };
  Loaded data("x,sd,y\n1,2,3\n2,0.5,4\n", rules);
  EXPECT_THAT(of_each_row(data, weight), testing::ElementsAre(0.25, 4));
  Loaded bad("x,sd,y\n1,2,3\n2,0,4\n", rules);
  EXPECT_THAT(error_of([&] { of_each_row(bad, weight); }), testing::HasSubstr("data.csv:3"));
}

TEST(RoleColumns, WindowFitsThePastAndTestsWhatFollows) {
  RowRules rules = with(&RowRules::time_column, "t");
  rules.window = Window{2, 4};
  Loaded data("t,y\n5,0\n2,1\n3,0\n1,1\n4,0\n", rules);
  const auto role = [](const Batch& batch, std::size_t row) {
    return static_cast<double>(batch.keys[row].role);
  };
  EXPECT_THAT(of_each_row(data, role), testing::ElementsAre(2, 0, 1, 0, 1));
}

}  // namespace
}  // namespace basisfit
