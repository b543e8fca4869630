#include <gmock/gmock.h>

#include "summary/rows.h"
#include "support/instruction_set.h"

namespace basisfit {
namespace {

Learned polynomial_of(std::size_t inputs, double degree, bool interactions = true) {
  std::string header;
  for (std::size_t j = 0; j < inputs; ++j) header += fmt::format("x{},", j);
  return {csv_of(header + "y", noise(40, inputs + 1)),
          all_inputs("poly", {{"degree", {degree}}, {"interactions", {interactions ? 1.0 : 0.0}}})};
}

TEST(Moments, GiveAllCrossProductsWithEveryInstructionSet) {
  for (const auto& [inputs, degree] : {std::pair{1, 1}, {1, 5}, {2, 7}, {5, 1}, {7, 2}, {4, 4}}) {
    const Learned data = polynomial_of(inputs, degree);
    const Moments moments(data.basis.inputs_by_term());
    for (const std::size_t rows : {1, 8, 37}) {
      const arma::mat points = noise(inputs, rows, rows);
      arma::mat matrix = arma::join_rows(
          data.basis.evaluate({points.memptr(), points.n_elem}, inputs).full(), noise(rows, 2));
      matrix.each_col() %= noise(rows, 1, 3);
      const arma::vec norms = arma::sqrt(arma::sum(arma::square(matrix))).t();
      for (const InstructionSet set : supported_instruction_sets()) {
        use_instruction_set(set);
        arma::mat sums = norms * norms.t();
        moments.add_cross_products(matrix, sums);
        const arma::mat errors = (sums - matrix.t() * matrix) / (norms * norms.t()) - 1;
        EXPECT_LT(arma::abs(arma::trimatu(errors)).max(), 1e-13) << inputs << ", " << degree;
      }
    }
  }
}

TEST(Moments, AreUsedWhereTheySaveWork) {
  const auto cubic = polynomial_of(10, 3).basis.moments();
  ASSERT_NE(cubic, nullptr);
  EXPECT_GE(cubic->share_of_work(), 8008.0 / 41041);  // C(16, 6) of 286·287 / 2
  EXPECT_LT(cubic->share_of_work(), 0.25);
  EXPECT_EQ(polynomial_of(60, 1).basis.moments(), nullptr);
  EXPECT_EQ(polynomial_of(30, 3, false).basis.moments(), nullptr);
}

TEST(Moments, SummarizeWeightedRowsBesideACategory) {
  const arma::mat table = noise(1500, 7) + 2;
  const std::string text = csv_of("a,b,c,d,e,v,g,y", 1500, [&](int i) {
    const arma::rowvec row = table.row(i);
    return fmt::format("{},g{},{}", fmt::join(row.begin(), row.end() - 1, ","), i % 6, row.back());
  });
  RowRules rules;
  rules.weight_column = "v";
  rules.folds = 4;
  for (const std::size_t chunk_bytes : {4000, 1 << 20}) {
    Learned data(text, per_column("poly(a, b, c, d, e, degree=4) + g"), rules, chunk_bytes);
    ASSERT_NE(data.basis.moments(), nullptr);
    arma::mat points = table.head_cols(6).t();
    for (arma::uword i = 0; i < points.n_cols; ++i) points(5, i) = static_cast<double>(i % 6);
    const arma::mat terms = data.basis.evaluate({points.memptr(), points.n_elem}, 6).full();
    const SummarizedRows rows = summarize(data.dataset(), {data.basis}, {Factorization::cholesky});
    EXPECT_LT(error_against(factor_of(sum_of(rows.by_basis[0])),
                            arma::join_rows(terms, table.col(6)), table.col(5)),
              1e-12);
  }
}

}  // namespace
}  // namespace basisfit
