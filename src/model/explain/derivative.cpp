#include "model/explain/derivative.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/model_code.h"
#include "support/error.h"
#include "support/text.h"

namespace basisfit {
namespace {

struct Differentiator {
  const Schema& schema;
  std::size_t by;
  const double* row;

  [[nodiscard]] ValueAndSlope at(const Code& code) const {
    ValueAndSlope total;
    const auto add = [&](const Code& operand, double share) {
      const ValueAndSlope one = at(operand);
      total = {total.value + share * one.value, total.slope + share * one.slope};
    };
    switch (code->kind) {
      case Code::Kind::constant:
        return {code->value, 0};
      case Code::Kind::input:
        return {row[code->input], code->input == by ? 1.0 : 0.0};
      case Code::Kind::operation:
        return code->operation->with_slope(at(code->operands[0]), code->operands.size() > 1
                                                                      ? at(code->operands[1])
                                                                      : ValueAndSlope());
      case Code::Kind::sum:
        for (const Code& operand : code->operands) add(operand, 1);
        return total;
      case Code::Kind::by_value:
        return at(
            code->operands[1 + std::ranges::upper_bound(code->bounds, at(code->operands[0]).value) -
                           code->bounds.begin()]);
      case Code::Kind::spline: {
        const ValueAndSlope x = at(code->operands[0]);
        const auto& [start, length, c] = *std::prev(std::ranges::upper_bound(
            code->pieces.begin() + 1, code->pieces.end(), x.value, {}, &Code::Piece::start));
        const double t = (x.value - start) / length;
        return {c[0] + t * (c[1] + t * (c[2] + t * c[3])),
                (c[1] + t * (2 * c[2] + t * 3 * c[3])) / length * x.slope};
      }
      case Code::Kind::by_level:
        break;
    }
    const Input& input = schema.inputs[code->input];
    if (row[code->input] < input.new_level())
      return at(code->operands[static_cast<std::size_t>(row[code->input])]);
    const double weight = std::reduce(input.level_weights.begin(), input.level_weights.end());
    for (std::size_t k = 0; k < input.level_weights.size() && !input.takes_new_levels; ++k)
      add(code->operands[k], input.level_weights[k] / weight);
    return total;
  }
};

std::size_t numeric_input(const Model& model, const std::string& column) {
  std::vector<std::string> numbers;
  std::optional<std::size_t> by;
  for (const Input& input : read_inputs(model.schema)) {
    if (input.is_category()) continue;
    numbers.push_back(input.name);
    if (input.name == column || (!by && folded(input.name) == folded(column)))
      by = &input - model.schema.inputs.data();
  }
  if (!by) {
    throw UsageError(fmt::format("{}: {} is not a numeric input of the model", option::kDerivative,
                                 in_quotes(column)),
                     numbers.empty() ? "it has none" : "those are " + listed(numbers));
  }
  return *by;
}

}  // namespace

RowStatistics derivative_by(const Model& model, const std::string& column) {
  return {
      {"derivative"},
      [&model, by = numeric_input(model, column), code = code_of(model)](const DesignBlock& block) {
        arma::mat slopes(block.inputs.size(), 1);
        for (std::size_t i = 0; i < slopes.n_rows; ++i)
          slopes[i] = Differentiator{model.schema, by, block.inputs[i]}.at(code).slope;
        return slopes;
      }};
}

TermSlopes::TermSlopes(const Model& model, const std::string& column)
    : schema_(model.schema),
      by_(numeric_input(model, column)),
      terms_(model.working_weights.size(), Code(0)) {
  const std::vector<std::vector<std::size_t>> factors = model.basis.inputs_by_term();
  const std::vector<double> no_anchor(terms_.size());
  std::vector<double> weights(terms_.size());
  for (std::size_t j = 1; j < terms_.size(); ++j) {
    const std::vector<std::size_t>& own = factors[j - 1];
    if (std::ranges::count(with_operands(schema_, {own.begin(), own.end()}), by_) == 0) continue;
    weights[j] = 1;
    terms_[j] = model.basis.code(schema_, weights, no_anchor);
    weights[j] = 0;
  }
}

double TermSlopes::slope(const Code& code, const DesignBlock& block, std::size_t row) const {
  return code.is(0) ? 0 : Differentiator{schema_, by_, block.inputs[row]}.at(code).slope;
}

MixedMatrix TermSlopes::of_terms(const DesignBlock& block) const {
  MixedMatrix slopes = block.terms;
  for (arma::uword k = 0; k < slopes.dense.n_cols; ++k) {
    for (arma::uword i = 0; i < slopes.rows(); ++i)
      slopes.dense.at(i, k) = slope(terms_[slopes.column_of(k)], block, i);
  }
  // A new level has the place of another, and the slope 0 in its term.
  for (arma::uword k = 0; k < slopes.local.n_elem; ++k)
    slopes.local[k] = slope(terms_[slopes.local_columns[k]], block, k % slopes.rows());
  return slopes;
}

arma::vec TermSlopes::of_offset(const DesignBlock& block) const {
  arma::vec slopes(block.terms.rows(), arma::fill::zeros);
  if (const auto offset = offset_input(schema_)) {
    const Code code = derived_code(schema_, *offset);
    for (arma::uword i = 0; i < slopes.n_elem; ++i) slopes[i] = slope(code, block, i);
  }
  return slopes;
}

}  // namespace basisfit
