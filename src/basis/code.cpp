#include "basis/code.h"

#include <algorithm>
#include <cmath>

#include "dataset/derived_inputs.h"

namespace basisfit {
namespace {

Code floor_of(const Code& x) { return Code::of("floor", {x}); }

/// As `Operation::apply` rounds them.
Code hours_in(const Code& days) { return floor_of((days * 86'400'000 + 0.5) / 3'600'000); }
Code days_in(const Code& days) { return floor_of((days * 86'400'000 + 0.5) / 86'400'000); }

// The Gregorian calendar in years that start on 1 March, so that the leap day comes last. A century
// has 146,097 quarter days, and a year 1,461 (Neri and Schneider).
struct MarchYear {
  explicit MarchYear(const Code& days)
      : quarters(4 * days_in(days) + (4 * 719'468 + 3)),
        in_century(4 * floor_of(reduced(quarters, 0, 146'097) / 4) + 3),
        year(100 * floor_of(quarters / 146'097) + floor_of(in_century / 1461)),
        month(floor_of((5 * floor_of(reduced(in_century, 0, 1461) / 4) + 2) / 153)) {}

  Code quarters, in_century, year;
  Code month;  ///< From 0, which is March.
};

}  // namespace

Code Code::of(std::string_view operation, std::vector<Code> operands) {
  return Code(Node{Kind::operation, 0, 0, find_operation(operation), std::move(operands)});
}

Code Code::sum(std::vector<Code> summands) {
  std::erase_if(summands, [](const Code& one) { return one.is(0); });
  if (summands.size() < 2) return summands.empty() ? Code(0) : summands.front();
  return Code(Node{Kind::sum, 0, 0, nullptr, std::move(summands)});
}

Code Code::by_value(const Code& x, const std::vector<double>& bounds,
                    const std::vector<Code>& cases) {
  Node node{Kind::by_value, 0, 0, nullptr, {x}, bounds};
  node.operands.insert(node.operands.end(), cases.begin(), cases.end());
  return Code(std::move(node));
}

Code Code::spline(const Code& x, const std::vector<Piece>& pieces) {
  const auto is_zero = [](const Piece& piece) {
    return piece.coefficients == std::array<double, 4>{};
  };
  Node node{Kind::spline, 0, 0, nullptr, {x}};
  for (const Piece& piece : pieces) {
    if (node.pieces.empty() || !is_zero(piece) || !is_zero(node.pieces.back()))
      node.pieces.push_back(piece);
  }
  return node.pieces.size() == 1 ? Code(0) : Code(std::move(node));
}

Code Code::by_level(std::size_t input, std::vector<Code> cases) {
  return Code(Node{Kind::by_level, 0, input, nullptr, std::move(cases)});
}

Code operator+(const Code& a, const Code& b) { return Code::sum({a, b}); }
Code operator-(const Code& a, const Code& b) { return b.is(0) ? a : Code::of("-", {a, b}); }
Code operator/(const Code& a, const Code& b) { return b.is(1) ? a : Code::of("/", {a, b}); }
Code operator*(const Code& a, const Code& b) {
  if (a.is(0) || b.is(1)) return a;
  return b.is(0) || a.is(1) ? b : Code::of("*", {a, b});
}

Code reduced(const Code& x, double origin, double period) {
  return x - period * floor_of((x - origin) / period);
}

namespace {

Code code_of(const Expression& expression, const Schema& schema) {
  if (expression.level) {
    std::vector<Code> cases;
    for (const std::string& level : schema.inputs[expression.input].levels)
      cases.emplace_back(level_key(level) == level_key(*expression.level) ? 1 : 0);
    return Code::by_level(expression.input, std::move(cases));
  }
  if (expression.operation == nullptr)
    return expression.input == Expression::kNoInput ? Code(expression.value)
                                                    : Code::input(expression.input);
  std::vector<Code> operands;
  operands.reserve(expression.operands.size());
  for (const Expression& operand : expression.operands)
    operands.push_back(code_of(operand, schema));
  const std::string_view name = expression.operation->name;
  if (!expression.operation->takes_dates()) return Code::of(name, std::move(operands));
  if (name == "event") {
    const Code day = days_in(operands[0]);
    return weighted_sum(std::vector(expression.days.size(), 1.0), [&](std::size_t k) {
      return Code::of("==", {day, expression.days[k]});
    });
  }
  if (name == "hour") return reduced(hours_in(operands[0]), 0, 24);
  if (name == "weekday") return reduced(days_in(operands[0]) + 4, 1, 7);
  const MarchYear date(operands[0]);
  return name == "year" ? date.year + floor_of(date.month / 10) : reduced(date.month + 3, 1, 12);
}

}  // namespace

Code derived_code(const Schema& schema, std::size_t input) {
  return code_of(with_clocks(*schema.inputs[input].expression, schema), schema);
}

}  // namespace basisfit
