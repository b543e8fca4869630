#include <gmock/gmock.h>
#include <tbb/global_control.h>

#include <numeric>

#include "harness/heard.h"
#include "linalg/triangle.h"
#include "summary/elimination.h"
#include "summary/rebase.h"
#include "summary/rows.h"

namespace basisfit {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Of the rows [1, Φ, y], shifted by the first and added `step` at a time.
Summary summary_of(const arma::mat& rows, Factorization factorization = Factorization::qr,
                   std::size_t step = 1000) {
  arma::rowvec shift = rows.row(0);
  shift(0) = 0;
  Summary summary(factorization, shift.t());
  for (std::size_t first = 0; first < rows.n_rows; first += step) {
    arma::mat part = rows.rows(first, std::min<std::size_t>(first + step, rows.n_rows) - 1);
    part.each_row() -= shift;
    Summary some = summary.blank();
    some.add_rows(MixedMatrix(part), {part.n_rows, static_cast<double>(part.n_rows), 0});
    summary.add(some);
  }
  summary.finish();
  return summary;
}

Elimination eliminated(const arma::mat& rows) {
  std::vector<std::size_t> columns(rows.n_cols - 1);
  std::iota(columns.begin(), columns.end(), 0);
  return {factor_of(summary_of(rows)), columns, std::vector(rows.n_cols, 1.0)};
}

SummarizedRows summarized(Learned& data, const SummaryOptions& options = {}) {
  return summarize(data.dataset(), {data.basis}, options);
}

TEST(Summary, HasTheTriangleOfADirectQr) {
  const arma::mat rows = with_ones(noise(700, 6));
  arma::mat q, r;
  arma::qr_econ(q, r, rows);
  for (const Factorization factorization : {Factorization::qr, Factorization::cholesky}) {
    const Factor factor = unshifted(factor_of(summary_of(rows, factorization, 100)));
    EXPECT_LT(arma::abs(arma::abs(factor.r.whole()) - arma::abs(r)).max(), 1e-12);
  }
}

TEST(Summary, IsTheSameHoweverItsRowsArrive) {
  for (const std::size_t count : {1, 2, 5, 6, 7, 600}) {
    const arma::mat rows = with_ones(noise(count, 6) + 1.7e9);
    for (const std::size_t step : {1, 4, 6, 300}) {
      const Summary summary = summary_of(rows, Factorization::qr, step);
      EXPECT_EQ(summary.totals().rows, count);
      EXPECT_EQ(summary.kept_rows().n_rows, count <= 5 ? count : 0);
      EXPECT_LT(error_against(factor_of(summary), rows), 1e-13) << count << " by " << step;
    }
  }
}

TEST(Summary, NeitherOverflowsNorVanishes) {
  for (const double scale : {1e-200, 1e200}) {
    for (const std::size_t count : {2, 50}) {
      const arma::mat rows = with_ones(noise(count, 3) * scale);
      EXPECT_LT(error_against(factor_of(summary_of(rows, Factorization::qr, 20)), rows), 1e-13);
    }
  }
}

TEST(Summary, RefusesCrossProductsThatLoseDigits) {
  const arma::mat sound = with_ones(noise(300, 4));
  const auto factorize_with = [&](std::size_t column, const arma::vec& values) {
    arma::mat rows = sound;
    rows.col(column) = values;
    return factorize(summary_of(rows, Factorization::cholesky));
  };
  const arma::vec other = sound.col(1);
  EXPECT_FALSE(factorize_with(2, other + 1e-4 * noise(300, 1, 2)));
  EXPECT_FALSE(factorize_with(4, other + 1e-4 * noise(300, 1, 2)));  // A near-perfect fit.
  EXPECT_FALSE(factorize_with(1, other * 1e-200));
  EXPECT_FALSE(factorize_with(1, other * 1e200));
  EXPECT_EQ(factorize_with(2, arma::ones(300))->variation(2), 0);
}

TEST(Summary, GivesTheSquaredErrorsOfItsRows) {
  const arma::mat weights = noise(4, 2, 2);
  const arma::vec anchor{0, 1, -2, 3, 4};
  for (const std::size_t count : {2, 40}) {
    const arma::mat rows = with_ones(noise(count, 4));
    const arma::mat z = rows.each_row() - anchor.t();
    for (const Factorization factorization : {Factorization::qr, Factorization::cholesky}) {
      const std::vector<Wide> errors =
          summary_of(rows, factorization)
              .sums_of_squares(anchor, arma::join_cols(weights, -arma::ones(1, 2)));
      for (const std::size_t k : {0, 1}) {
        const arma::vec residuals = z.head_cols(4) * weights.col(k) - z.col(4);
        EXPECT_NEAR(static_cast<double>(errors.at(k)) / arma::dot(residuals, residuals), 1, 1e-13);
      }
    }
  }
}

TEST(Triangle, SolvesAndEstimatesItsCondition) {
  const arma::mat r{{2, 1, 0}, {0, 4, 1}, {0, 0, 1e-3}};
  EXPECT_THAT(solve_upper(r, {4, 8}), ElementsAre(1, 2));
  EXPECT_THAT(solve_upper_transposed(r, {2, 9}), ElementsAre(1, 2));
  EXPECT_NEAR(condition_number(r) / arma::cond(r), 0.95, 0.0501);
}

TEST(Elimination, NamesWhatADependentColumnIsMadeOf) {
  arma::mat rows = with_ones(noise(30, 7));
  rows.col(3).fill(0.1);
  rows.col(4) = 1e6 + rows.col(1) / 3 - rows.col(2) / 7;
  rows.col(5) = 1e-100 * rows.col(2);
  rows.col(6) = rows.col(1) + 1e-10 * rows.col(6);
  const Elimination elimination = eliminated(rows);
  EXPECT_THAT(elimination.kept(), ElementsAre(0, 1, 2, 6));
  ASSERT_EQ(elimination.dependent().size(), 3);
  EXPECT_THAT(elimination.dependent()[0].on, ElementsAre());
  EXPECT_THAT(elimination.dependent()[1].on, ElementsAre(1, 2));
  EXPECT_THAT(elimination.dependent()[2].on, ElementsAre(2));
}

TEST(Elimination, RunsOutOfRows) {
  const Elimination elimination = eliminated(with_ones(noise(3, 5)));
  EXPECT_THAT(elimination.kept(), ElementsAre(0, 1, 2));
  EXPECT_TRUE(elimination.dependent().at(1).for_lack_of_rows);
}

TEST(Elimination, SolvesLeastSquaresInAnyOrder) {
  const arma::mat rows = with_ones(noise(30, 5));
  const Factor factor = unshifted(factor_of(summary_of(rows)));
  const Elimination elimination(factor, {4, 0, 2}, std::vector(4, 1.0));
  arma::vec target = factor.r.col(factor.target());
  elimination.reflect(target);
  const arma::mat chosen = rows.cols(arma::uvec{4, 0, 2});
  const arma::vec residuals = rows.col(5) - chosen * solve_upper(elimination.r(), target.head(3));
  EXPECT_LT(arma::norm(chosen.t() * residuals), 1e-13);
}

TEST(Summarize, SummarizesEachFoldAndTheTestSetWithWeights) {
  arma::mat table = noise(400, 5);
  table.col(2) += 1.5;
  for (std::size_t i = 0; i < 400; ++i) table(i, 3) = static_cast<double>(i % 3);
  RowRules rules;
  rules.weight_column = "w";
  rules.fold_column = "f";
  rules.test_where = {"f", "=", "2"};
  Learned data(csv_of("a,b,w,f,y", table), {}, rules, 2000);
  for (const Factorization factorization : {Factorization::qr, Factorization::cholesky}) {
    const SummarizedRows all = summarized(data, {factorization});
    ASSERT_EQ(all.by_basis.at(0).size(), 3);
    for (const Key fold : {0, 1, 2}) {
      const arma::mat own = table.rows(arma::find(table.col(3) == fold));
      const Factor factor = factor_of(all.by_basis[0].at(fold == 2 ? kTestKey : fold));
      EXPECT_LT(error_against(factor, with_ones(own.cols(arma::uvec{0, 1, 4})), own.col(2)), 1e-13);
      EXPECT_NEAR(factor.totals.log_weight, arma::accu(arma::log(own.col(2))), 1e-11);
    }
    const arma::mat training = table.rows(arma::find(table.col(3) < 2));
    EXPECT_EQ(all.schema.inputs.at(1).extent.high, training.col(1).max());
  }
}

TEST(Summarize, SumsLocalPartsAsItWouldDenseOnes) {
  arma::mat table = noise(3000, 5);
  table.col(3) += 1.5;
  const RowRules rules = with(&RowRules::weight_column, "w", with(&RowRules::folds, 3));
  Learned data(csv_of("a,b,c,w,y", table),
               per_column("spline(a, count=20) + b + gaussian(c, count=100)"), rules, 20'000);
  const arma::mat by_row = table.t();
  const MixedMatrix terms = data.basis.evaluate({by_row.memptr(), by_row.n_elem}, by_row.n_rows);
  ASSERT_EQ(terms.dense.n_cols, 2);
  for (const Factorization factorization : {Factorization::qr, Factorization::cholesky}) {
    const Summary sum = sum_of(summarized(data, {factorization}).by_basis[0]);
    arma::mat z = arma::join_rows(terms.full(), table.col(4));
    z.each_row() -= sum.shift().t();
    const arma::mat products = z.t() * (z.each_col() % table.col(3));
    const arma::mat& square = sum.square();
    const arma::mat found =
        factorization == Factorization::qr ? arma::mat(square.t() * square) : arma::symmatu(square);
    EXPECT_LT(arma::abs(found - products).max(), 1e-10);
  }
}

TEST(Summarize, GivesTheSameBitsOnOneThread) {
  Learned data(csv_of("a,b,y", noise(1000, 3)), all_inputs("poly"), with(&RowRules::folds, 3),
               1000);
  const auto square = [&] { return sum_of(summarized(data).by_basis[0]).square(); };
  const arma::mat on_all = square();
  const tbb::global_control one(tbb::global_control::max_allowed_parallelism, 1);
  EXPECT_TRUE((on_all - square()).is_zero());
}

TEST(Summarize, SkipsLeadingBlocksWithoutRowsAndTakesOtherKeys) {
  const auto line = [](int i) { return fmt::format("{},{}", i, i < 200 ? "NA" : "7"); };
  Learned data(csv_of("x,y", 210, line), {}, {}, 100);
  const auto key_of = [](const RowKey& row) { return row.number == 203 ? 2 : 0; };
  const Summaries found = summarized(data, {.key_of = key_of}).by_basis[0];
  ASSERT_EQ(found.size(), 2);
  EXPECT_EQ(found.at(0).totals().rows, 9);
  EXPECT_EQ(factor_of(found.at(2)).mean(1), 203);
}

TEST(Summary, HoldsSeveralTargetsAsSeparateSummariesWould) {
  for (const std::size_t count : {2, 3, 4, 50}) {
    const arma::mat rows = with_ones(noise(count, 5));
    for (const Factorization factorization : {Factorization::qr, Factorization::cholesky}) {
      Summary all(factorization, arma::zeros(6), 3);
      all.add_rows(MixedMatrix(rows), {count, static_cast<double>(count), 0});
      all.finish();
      for (const arma::uword target : {0, 1, 2}) {
        const std::optional<Factor> factor = factorize(all.for_target(target));
        if (!factor && count == 3) continue;  // An exact fit, which cross products refuse.
        EXPECT_LT(error_against(factor.value(), rows.cols(arma::uvec{0, 1, 2, 3 + target})), 1e-10);
      }
    }
  }
}

TEST(Rebase, GivesTheFactorOfTheNamedPowers) {
  const auto named_factor = [](const arma::mat& table) {
    Learned data(csv_of("a,b,y", table), all_inputs("poly"));
    return mapped(factor_of(summarized(data).by_basis[0].at(0)),
                  data.basis.map_to(data.basis.as_named(data.schema)).value());
  };
  arma::mat table = noise(50, 3) + 20;
  const arma::vec a = table.col(0), b = table.col(1);
  const arma::mat powers =
      arma::join_rows(table.head_cols(2), arma::square(a), a % b, arma::square(b));
  EXPECT_LT(error_against(named_factor(table), with_ones(arma::join_rows(powers, table.col(2)))),
            1e-13);

  table.col(0) = 0.3 * arma::sign(table.col(0) - 20);
  EXPECT_EQ(named_factor(table).variation(3), 0);  // (±0.3)² is constant.
  table.col(1) *= 1e200;
  EXPECT_THAT(error_of([&] { named_factor(table); }), HasSubstr("--zscore-inputs"));
}

Summary measured_fold(const arma::mat& rows, const arma::vec& weights) {
  Summary fold(Factorization::cholesky, arma::zeros(rows.n_cols));
  fold.add_rows(MixedMatrix(rows.each_col() % arma::sqrt(weights)), totals_of(weights));
  fold.join_kept_rows();
  return fold;
}

TEST(Spreads, OfWideFoldsGiveTheMeansAndVariationOfTheirSum) {
  const arma::vec weights = 1.5 + noise(120, 1, 2);
  // Columns that are constant, nearly so, or extreme are measured from the rows.
  for (const auto& [centre, size] :
       {std::pair(3.0, 1.0), {0, 0}, {0.1, 0}, {1, 1e-5}, {0, 1e-200}, {0, 1e200}}) {
    arma::mat rows = with_ones(noise(120, 1200));
    rows.col(5) = centre + size * rows.col(5);
    const Summary sum = sum_of({measured_fold(rows.head_rows(32), weights.head(32)),
                                measured_fold(rows.rows(32, 69), weights.subvec(32, 69)),
                                measured_fold(rows.tail_rows(50), weights.tail(50))});
    EXPECT_EQ(sum.spreads().has_value(), size == 1 || (size == 0 && centre == 0)) << size;
    const Factor factor = factor_of(sum);
    const Wide total = arma::accu(weights);
    for (const arma::uword j : {1, 5, 1200}) {
      Wide mean = 0, squares = 0;
      for (arma::uword i = 0; i < 120; ++i) mean += weights[i] * Wide{rows(i, j)} / total;
      for (arma::uword i = 0; i < 120; ++i) squares += weights[i] * std::pow(rows(i, j) - mean, 2);
      const double tolerance = 1e-13 * arma::abs(rows.col(j)).max();
      EXPECT_NEAR(factor.mean(j), double(mean), tolerance) << size;
      EXPECT_NEAR(factor.variation(j), double(std::sqrt(squares)), tolerance) << size;
    }
    EXPECT_TRUE(size > 0 || factor.variation(5) == 0);
  }
}

/// Two rows of each level, at its own centre plus and minus `spread`.
Summary pairs_about(const arma::mat& centres, double spread) {
  Summary summary(Factorization::qr, arma::zeros(centres.n_cols + 1));
  std::vector<std::uint64_t> levels(centres.n_rows);
  std::iota(levels.begin(), levels.end(), 0);
  const arma::vec weights = arma::ones(centres.n_rows);
  for (const double offset : {-spread, spread})
    summary.add_by_level(with_ones(centres + offset).t(), weights, levels, totals_of(weights));
  summary.finish();
  return summary;
}

TEST(LevelMeans, GiveTheVariationBetweenManyLevels) {
  const arma::mat centres = 5 + noise(20'001, 3);
  const Factor factor = factor_of(pairs_about(centres, 0.25));
  const arma::mat between = factor.between->whole().tail_cols(3);
  const arma::mat expected = 2 * 20'000 * arma::cov(centres);
  EXPECT_LT(arma::abs(between.t() * between - expected).max(), 1e-12 * expected.max());
  EXPECT_NEAR(factor.variation(1), 0.25 * std::sqrt(2 * 20'001), 1e-10);
}

TEST(LevelMeans, OfOneSummaryStayWhenItsSumGrows) {
  const arma::mat centres = noise(5, 2);
  const Summary first = pairs_about(centres, 1);
  const Summary sum = sum_of(Summaries{{0, first}, {1, pairs_about(centres + 4, 1)}});
  EXPECT_LT(arma::abs(first.levels()->means().whole() - with_ones(centres).t()).max(), 1e-14);
  EXPECT_LT(arma::abs(sum.levels()->means().whole() - with_ones(centres + 2).t()).max(), 1e-14);
}

/// Rows [1, x, 240 indicators, an indicator of the level's parity, y], a column for each.
struct SparseRows {
  static constexpr arma::uword kWidth = 244, kParity = 242;

  SparseRows(arma::uword count, arma::uword level_count)
      : z(kWidth, count), weights(1 + arma::square(noise(count, 1))), levels(count) {
    const arma::mat numbers = noise(count, 3);
    for (arma::uword i = 0; i < count; ++i) {
      levels[i] = static_cast<std::uint64_t>(1e6 * std::abs(numbers(i, 2))) % level_count;
      z(0, i) = z(2 + i % 240, i) = 1;
      z(1, i) = numbers(i, 0) + 1000.0 * static_cast<double>(levels[i]);
      z(kParity, i) = static_cast<double>(levels[i] % 2);
      z(kWidth - 1, i) = numbers(i, 1);
    }
  }

  /// Each piece, of so many rows, has a summary of its own first.
  [[nodiscard]] Summary in_pieces(const std::vector<arma::uword>& sizes) const {
    Summary all(Factorization::cholesky, arma::zeros(kWidth));
    for (arma::uword k = 0, first = 0; k < sizes.size(); first += sizes[k++]) {
      const arma::span some(first, first + sizes[k] - 1);
      Summary piece = all.blank();
      piece.add_by_level(CompactMatrix(z.cols(some)), weights(some),
                         std::span(levels).subspan(first, sizes[k]), totals_of(weights(some)));
      piece.finish();
      all.add(piece);
    }
    all.finish();
    return all;
  }

  arma::mat z;
  arma::vec weights;
  std::vector<std::uint64_t> levels;
};

// The means of few levels fill up, and those of many stay sparse.
TEST(LevelSums, GiveTheMeansAndTheVariationWithin) {
  for (const arma::uword count : {4, 300}) {
    const SparseRows rows(3000, count);
    const arma::uvec levels = arma::conv_to<arma::uvec>::from(rows.levels);
    arma::mat means(SparseRows::kWidth, count);
    for (arma::uword level = 0; level < count; ++level) {
      const arma::uvec own = arma::find(levels == level);
      means.col(level) = rows.z.cols(own) * arma::normalise(rows.weights(own), 1);
    }
    const arma::mat within = rows.z - means.cols(levels),
                    expected = (within.each_row() % rows.weights.t()) * within.t();
    for (const std::vector<arma::uword>& sizes :
         {std::vector<arma::uword>{3000}, {1, 39, 2900, 60}, {1500, 1490, 10}}) {
      const Summary summary = rows.in_pieces(sizes);
      const LevelMeans& found = *summary.levels();
      EXPECT_EQ(found.is_sparse(), count > 4);
      const arma::uvec order = arma::conv_to<arma::uvec>::from(found.levels());
      EXPECT_TRUE(
          arma::approx_equal(found.means().whole(), means.cols(order), "both", 1e-14, 1e-14));
      EXPECT_TRUE(arma::approx_equal(arma::symmatu(summary.square()), expected, "absdiff", 1e-7));
      EXPECT_EQ(summary.square()(SparseRows::kParity, SparseRows::kParity), 0);
    }
  }
}

TEST(LevelSums, AreDoubtedIfAFirstRowIsFarFromTheRest) {
  SparseRows rows(3000, 4);
  rows.z.row(2).zeros();  // The baseline.
  EXPECT_TRUE(factorize(rows.in_pieces({3000})));
  rows.z(1, 0) = 1e7;
  rows.weights[0] = 1e-14;
  EXPECT_FALSE(factorize(rows.in_pieces({3000})));
}

}  // namespace
}  // namespace basisfit
