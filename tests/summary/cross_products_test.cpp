// The vector kernels against Armadillo's products, for each instruction set at hand.

#include "linalg/cross_products.h"
#include "linalg/compact_matrix.h"

#include <gmock/gmock.h>

#include "linalg/triangle.h"
#include "summary/rows.h"
#include "support/instruction_set.h"

namespace basisfit {
namespace {

class CrossProducts : public testing::TestWithParam<InstructionSet> {
 protected:
  CrossProducts() { use_instruction_set(GetParam()); }
  ~CrossProducts() override { use_instruction_set(supported_instruction_sets().back()); }
};

INSTANTIATE_TEST_SUITE_P(, CrossProducts, testing::ValuesIn(supported_instruction_sets()),
                         [](const auto& test) { return std::to_string(test.index); });

TEST_P(CrossProducts, AreAddedToTheUpperTriangleAtEveryShape) {
  for (const arma::uword columns : {1, 2, 3, 4, 5, 7, 8, 9, 12, 13, 31, 52, 99, 100}) {
    for (const arma::uword rows : {1, 2, 3, 4, 7, 8, 9, 70}) {
      const arma::mat matrix = noise(rows, columns), start = noise(columns, columns, 2);
      const arma::mat expected = start + arma::trimatu(matrix.t() * matrix);
      arma::mat by_columns = start, by_rows = start;
      add_cross_products(MixedMatrix(matrix), by_columns);
      add_outer_products(matrix.t(), by_rows);
      ASSERT_TRUE(arma::approx_equal(by_columns, expected, "absdiff", 1e-12))
          << rows << " x " << columns;
      ASSERT_TRUE(arma::approx_equal(by_rows, expected, "absdiff", 1e-12))
          << rows << " x " << columns;
    }
  }
}

TEST_P(CrossProducts, WithTheLastColumnsLeaveOutThoseBeyond) {
  for (const arma::uword count : {1, 5, 30, 41}) {
    arma::mat matrix = noise(21, 44);
    matrix.tail_cols(44 - count).fill(NAN);
    for (arma::uword last = 1; last <= count; ++last) {
      const arma::mat expected = matrix.head_cols(count).t() * matrix.cols(count - last, count - 1);
      ASSERT_TRUE(
          arma::approx_equal(products_with_last(matrix, count, last), expected, "absdiff", 1e-12))
          << last << " of " << count;
    }
  }
}

TEST_P(CrossProducts, OfLocalColumnsAreThoseOfTheFullMatrix) {
  for (const arma::uword band : {1, 4, 12, 25}) {
    MixedMatrix rows;
    rows.width = 62;
    rows.dense = noise(300, 2);
    rows.dense_columns = {0, 61};
    rows.local = noise(300, band);
    rows.local_columns.set_size(300, band);
    for (arma::uword i = 0; i < 300; ++i) {
      for (arma::uword k = 0; k < band; ++k) rows.local_columns(i, k) = 1 + i * i % (61 - band) + k;
    }
    arma::mat sums(62, 62, arma::fill::zeros);
    add_cross_products(rows, sums);
    const arma::mat full = rows.full();
    EXPECT_LT(arma::abs(arma::trimatu(sums - full.t() * full)).max(), 1e-11) << band;
  }
}

TEST_P(CrossProducts, AMixedMatrixMultipliesAsTheFullOneDoes) {
  MixedMatrix rows;
  rows.width = 40;
  rows.dense = noise(50, 3);
  rows.dense_columns = {0, 38, 39};
  rows.local = noise(50, 2);
  rows.local_columns.set_size(50, 2);
  for (arma::uword i = 0; i < 100; ++i) rows.local_columns[i] = 1 + i * i % 18 + i / 50 * 18;
  for (arma::uword size = 1; size < 27; ++size) {
    const arma::mat left = noise(size, 40);
    EXPECT_LT(arma::abs(rows.transposed_product(left) - left * rows.full().t()).max(), 1e-13)
        << size;
  }
}

TEST(WideRows, HaveTheirProductsAddedInPanels) {
  const arma::mat matrix = noise(5, 2100);
  arma::mat sums(2100, 2100, arma::fill::ones);
  add_cross_products(MixedMatrix(matrix), sums);
  EXPECT_TRUE(arma::approx_equal(sums, 1 + arma::trimatu(matrix.t() * matrix), "absdiff", 1e-12));
}

TEST(CompactMatrix, GivesTheProductsOfTheWholeMatrix) {
  const arma::mat chance =
      arma::reshape(arma::cos(arma::square(arma::regspace(1, 69000))), 230, 300);
  for (const double least : {0.99, 0.9, -0.5}) {
    arma::mat z = noise(230, 300);
    z(arma::find(chance < least)).zeros();
    ASSERT_EQ(is_mostly_zeros(z), least > 0);
    ASSERT_FALSE(z.is_zero());
    const auto expect_near = [](const arma::mat& found, const arma::mat& expected) {
      EXPECT_TRUE(
          arma::approx_equal(found, expected, "absdiff", 1e-13 * arma::abs(expected).max()));
    };
    const CompactMatrix products(z);
    ASSERT_EQ(products.is_sparse(), least > 0);
    const arma::vec c = noise(300, 1);
    arma::mat sums(230, 230, arma::fill::ones);
    products.add_outer_products(c, sums);
    expect_near(arma::symmatu(sums), 1 + z * arma::diagmat(c) * z.t());
    expect_near(products.times(c), z * c);
    const arma::vec u = noise(230, 1);
    expect_near(products.transposed_times(u), z.t() * u);
    expect_near(products.transposed().whole(), z.t());
    expect_near(products.sparse()->whole(0, 300), z);
    const arma::uvec odd = arma::regspace<arma::uvec>(1, 2, 229);
    expect_near(products.rows(odd).whole(), z.rows(odd));
    for (const arma::uword rows : {230, 221}) {
      const arma::mat top = z.head_rows(rows), left = noise(37, rows), square = noise(rows, rows);
      expect_near(products.premultiplied(left), left * top);
      expect_near(products.premultiplied_outer_products(left, c),
                  left * top * arma::diagmat(c) * top.t());
      expect_near(products.quadratic_forms(square), arma::mat(top.t() * square * top).diag());
    }
  }
}

TEST(Triangle, IsInvertedAndMultipliedInStripes) {
  for (const arma::uword order : {0, 1, 15, 16, 128, 129, 700}) {
    const arma::mat stored =
        noise(order, order) + static_cast<double>(order + 3) * arma::eye(order, order);
    const arma::mat upper = arma::trimatu(stored), inverse = inverse_of_upper(stored);
    EXPECT_TRUE(arma::approx_equal(upper * inverse, arma::eye(order, order), "absdiff", 1e-13))
        << order;
    EXPECT_TRUE(
        arma::approx_equal(upper_times_transposed(upper), upper * upper.t(), "both", 1e-11, 1e-13))
        << order;
  }
}

}  // namespace
}  // namespace basisfit
