#include <gmock/gmock.h>
#include <zlib.h>

#include "basis/description.h"
#include "harness/heard.h"
#include "summary/one_shard.h"
#include "summary/rebase.h"
#include "summary/rows.h"
#include "summary/shards/shard.h"
#include "summary/shards/shard_file.h"

namespace basisfit {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

Shard shard_of(const std::string& text, const Asked& request = {},
               const RowRules& rules = with(&RowRules::folds, 3)) {
  Learned data(text, request, rules);
  return shard_of(data.dataset(), data.basis, summarize(data.dataset(), {data.basis}, {}));
}

/// Each passes through its file.
Shard merged(const std::vector<Shard>& shards) {
  Merger merger;
  char file = 'A';
  for (const Shard& shard : shards) merger.add(decode_shard(encode_shard(shard), "s"), {file++});
  return merger.take();
}

/// The rows [1, working terms, y] of a table whose last column is y.
arma::mat design_of(const Shard& shard, const arma::mat& table) {
  const arma::mat by_row = table.t();
  const arma::mat terms =
      shard.basis.evaluate({by_row.memptr(), by_row.n_elem}, by_row.n_rows).full();
  return arma::join_rows(terms, table.tail_cols(1));
}

/// Shards of 1, 3, 60 and 136 rows, sorted by a Unix time.
class SortedShards : public testing::TestWithParam<const char*> {
 protected:
  SortedShards() {
    table.col(0) = 1.7e9 + 60 * arma::regspace(0, 199);
    for (const auto& [first, last] : {std::pair{0, 0}, {1, 3}, {4, 63}, {64, 199}}) {
      shards.push_back(
          shard_of(csv_of("t,x,y", arma::mat(table.rows(first, last))), per_column(GetParam())));
    }
  }

  arma::mat table = noise(200, 3);
  std::vector<Shard> shards;
};

TEST_P(SortedShards, AddUpToTheWholeInAnyGrouping) {
  const Shard flat = merged(shards);
  const Shard tree =
      merged({merged({shards[3], Shard()}), merged({shards[1], merged({shards[2], shards[0]})})});
  for (const Shard& sum : {flat, tree}) {
    EXPECT_LT(error_against(factor_of(sum_of(sum.folds)), design_of(sum, table)), 1e-12);
    EXPECT_EQ(sum.schema.inputs[0].extent.low, 1.7e9);
    EXPECT_EQ(sum.schema.inputs[1].extent.high, table.col(1).max());
  }
  for (std::size_t k = 0; k < 3; ++k) {
    const Factor ours = factor_of(flat.folds[k]), theirs = factor_of(tree.folds[k]);
    EXPECT_EQ(ours.totals.rows, theirs.totals.rows);
    EXPECT_NEAR(ours.mean(ours.target()), theirs.mean(ours.target()), 1e-14);
  }
}

INSTANTIATE_TEST_SUITE_P(Merger, SortedShards,
                         testing::Values("t + x", "poly(t, x, degree=4)",
                                         "fourier(t, period=3600) + poly(x)"));

TEST(Merger, KeepsItsDigitsOverManyChangesOfFrame) {
  arma::mat table = noise(400, 2);
  table.col(0) = 1.7e9 + arma::regspace(0, 399);
  std::vector<Shard> shards;
  for (std::size_t i = 0; i < 400; i += 2) {
    shards.push_back(
        shard_of(csv_of("t,y", arma::mat(table.rows(i, i + 1))), per_column("poly(t, degree=8)")));
  }
  const Shard sum = merged(shards);
  EXPECT_LT(error_against(factor_of(sum_of(sum.folds)), design_of(sum, table)), 1e-12);
  for (const Summary& fold : sum.folds) EXPECT_NEAR(fold.totals().rows, 133, 25);
}

TEST(Merger, TakesAShardOfOneRowAmongTinyValues) {
  arma::mat table = noise(20, 2);
  table.col(0) *= 1e-200;
  const Shard sum =
      merged({shard_of(csv_of("x,y", arma::mat(table.head_rows(1))), all_inputs("poly")),
              shard_of(csv_of("x,y", arma::mat(table.tail_rows(19))), all_inputs("poly"))});
  EXPECT_LT(error_against(factor_of(sum_of(sum.folds)), design_of(sum, table)), 1e-12);
}

TEST(Merger, MatchesFoldsByTheirLabels) {
  const RowRules rules = with(&RowRules::fold_column, "f");
  const Shard sum = merged({shard_of("x,f,y\n1,a,10\n2,b,20\n", {}, rules),
                            shard_of("x,f,y\n3,c,30\n4,a,40\n", {}, rules)});
  ASSERT_THAT(sum.fold_labels, ElementsAre("a", "b", "c"));
  EXPECT_DOUBLE_EQ(factor_of(sum.folds[0]).mean(2), 25);
  EXPECT_DOUBLE_EQ(factor_of(sum.folds[2]).mean(2), 30);
}

TEST(Merger, TakesAnyNumberOfEmptyShards) {
  Shard empty;
  empty.rows_dropped = 2;
  empty.fingerprints = {fingerprint(empty, 1)};
  EXPECT_TRUE(merged({empty, empty}).folds.empty());
  const Shard sum = merged({empty, shard_of("x,y\n1,2\n3,\n"), empty});
  EXPECT_EQ(sum.rows_dropped, 5);
  EXPECT_EQ(sum_of(sum.folds).totals().rows, 1);
}

TEST(Merger, RefusesOtherTermsOtherFoldsAndTheSameRows) {
  const Shard one = shard_of("x,y\n1,2\n3,5\n");
  const std::string more = "x,y\n7,2\n8,5\n";
  const auto refusal = [](const Shard& a, const Shard& b) {
    return error_of([&] { merged({a, b}); });
  };
  EXPECT_THAT(refusal(one, shard_of(more, all_inputs("poly"))),
              AllOf(HasSubstr("only B has \"x^2\""), HasSubstr("--like")));
  EXPECT_THAT(refusal(one, shard_of(more, {}, {})), HasSubstr("A has 3 random folds, and B has 1"));
  EXPECT_THAT(refusal(merged({shard_of(more), one}), one), HasSubstr("B holds the same rows as A"));
}

TEST(Shard, GainsTheBaselinesIndicator) {
  for (const int count : {3, 30}) {
    arma::mat rows(count, 7, arma::fill::ones);
    const auto line = [&](int i) {
      rows.row(i).tail(6) = arma::rowvec{i * 0.5, 0, 0, 0, std::sqrt(i), std::sin(i)};
      rows(i, 2 + i % 3) = 1;
      return fmt::format("{},{},{},{}", rows(i, 1), "pqr"[i % 3], rows(i, 5), rows(i, 6));
    };
    const std::string text = csv_of("a,k,b,y", count, line) + "0,p,0,\n0,p,0,\n0,p,0,\n";
    const Shard shard = with_baseline(shard_of(text));
    EXPECT_THAT(shard.basis.names(shard.schema), ElementsAre("a", "k=p", "k=q", "k=r", "b"));
    EXPECT_LT(error_against(factor_of(sum_of(shard.folds)), rows), 1e-13);
  }
}

/// One fold is a triangle, and the other keeps its row.
std::string small_file() {
  return encode_shard(shard_of("x,f,y\n1,a,3\n2,a,1\n4,a,8\n7,b,2\n", zscored(),
                               with(&RowRules::fold_column, "f")));
}

std::string refusal(const std::string& bytes) {
  return error_of([&] { decode_shard(bytes, "s.bfs"); });
}

/// Of the small file with one value replaced, and the checksum put right.
std::string refusal_with(const std::string& pointer, const Json& value) {
  Json envelope = Json::from_msgpack(small_file());
  Json body = Json::from_msgpack(envelope[3].get_binary());
  body.at(Json::json_pointer(pointer)) = value;
  const std::vector<std::uint8_t> bytes = Json::to_msgpack(body);
  envelope[2] = crc32_z(0, bytes.data(), bytes.size()) + envelope[1].get<unsigned>();
  envelope[3] = Json::binary(bytes);
  std::string file;
  Json::to_msgpack(envelope, file);
  return refusal(file);
}

Json packed(const std::vector<double>& numbers) {
  const auto* first = reinterpret_cast<const std::uint8_t*>(numbers.data());
  return Json::binary(std::vector(first, first + numbers.size() * sizeof(double)));
}

TEST(ShardFile, IsRecognizedAndReadsBackTheSame) {
  Scratch scratch;
  Source file(scratch.write("s", small_file()));
  Source data(scratch.write("d", "x,y\n1,2\n"));
  EXPECT_TRUE(is_summary(file));
  EXPECT_EQ(encode_shard(load_shard(file)), small_file());
  EXPECT_FALSE(is_summary(data));
  EXPECT_THAT(error_of([&] { load_shard(data); }), HasSubstr("not a basisfit summary"));
}

TEST(ShardFile, StopsGrowingWithTheRows) {
  const auto size = [](std::size_t rows) {
    return encode_shard(shard_of(csv_of("a,b,y", noise(rows, 3)))).size();
  };
  EXPECT_NEAR(size(3000), size(30), 20);
}

TEST(ShardFile, RefusesEveryTruncationAndAFlippedBitAnywhere) {
  const std::string bytes = small_file();
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    ASSERT_THAT(refusal(bytes.substr(0, at)), HasSubstr("s.bfs: "));
    const bool checksummed = at >= 32;
    for (std::size_t bit = checksummed ? at % 8 : 0; bit < 8; bit += checksummed ? 8 : 1) {
      std::string damaged = bytes;
      damaged[at] = static_cast<char>(damaged[at] ^ (1 << bit));
      ASSERT_THAT(refusal(damaged), HasSubstr("s.bfs: ")) << at << " " << bit;
    }
  }
  EXPECT_THAT(refusal(bytes + bytes), HasSubstr("damaged"));
}

TEST(ShardFile, SaysThatANewerFileIsNewer) {
  std::string bytes = small_file();
  bytes[18] = 99;
  EXPECT_THAT(refusal(bytes), AllOf(HasSubstr("version 99"), HasSubstr("upgrade")));
}

TEST(ShardFile, RefusesValuesThatDoNotFitDespiteTheChecksum) {
  EXPECT_EQ(refusal_with("/rows_dropped", 7), "no error");
  for (const auto& [pointer, value] :
       std::vector<std::pair<std::string, Json>>{{"/rows_dropped", -1},
                                                 {"/target/name", "\xff"},
                                                 {"/inputs/0/range/1", INFINITY},
                                                 {"/zscores/mean/0", NAN},
                                                 {"/zscores/sd/0", INFINITY},
                                                 {"/shift", packed({0, 1})},
                                                 {"/shift", packed({1, 1, 1})},
                                                 {"/shift", packed({0, NAN, 1})},
                                                 {"/fold_labels", Json::array({"a"})},
                                                 {"/folds/0/count", 1},
                                                 {"/folds/0/weight", 300},
                                                 {"/folds/0/triangle", packed({1, 2, 3})},
                                                 {"/folds/1/count", 1ULL << 40},
                                                 {"/folds/1/rows", packed({-1, 2, 3})},
                                                 {"/folds/1/rows", packed({5, 2, 3})},
                                                 {"/folds/1/rows", "text"}}) {
    EXPECT_THAT(refusal_with(pointer, value), HasSubstr("damaged")) << pointer;
  }
}

// Every release must open this file, so it is never written again. The expected numbers come from
// the rows, with the normal equations solved in fractions.
TEST(SummaryVersion1, OpensWhole) {
  Source source(BASISFIT_SOURCE_DIR "/tests/summary/version1.sum");
  const Shard shard = load_shard(source);
  EXPECT_THAT(shard.basis.names(shard.schema),
              ElementsAre("day", "day^2", "log(area)", "age", "region=north", "region=süd",
                          "region=(missing)"));
  EXPECT_EQ(shard.schema.target, "price");
  EXPECT_TRUE(shard.schema.log_target);
  EXPECT_THAT(shard.schema.missing_words, ElementsAre("-999", "NA", "NaN", "null"));
  EXPECT_EQ(shard.schema.inputs.at(0).reading, Reading::date);
  EXPECT_EQ(shard.schema.inputs.at(0).extent.low, 18262);
  EXPECT_DOUBLE_EQ(shard.schema.inputs.at(2).fill.value(), 257.0 / 6);
  EXPECT_EQ(shard.fingerprints.size(), 1);
  ASSERT_THAT(shard.fold_labels, ElementsAre("a", "b", "c"));
  EXPECT_EQ(shard.folds[2].kept_rows().n_rows, 3);
  EXPECT_NEAR(factor_of(shard.folds[2]).mean(8), 4.395732783198648, 1e-13);

  const Factor all = factor_of(sum_of(shard.folds));
  EXPECT_EQ(all.totals.rows, 60);
  EXPECT_NEAR(all.mean(8), 4.490591696220879, 1e-13);
  EXPECT_NEAR(std::pow(all.r.whole()(8, 8), 2), 0.629696608824161,
              1e-13);  // The RSS of least squares.
}

}  // namespace
}  // namespace basisfit
