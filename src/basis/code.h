#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "dataset/schema.h"

namespace basisfit {

/// A function of a row, as arithmetic. Each kind of basis describes itself in it once, and exports
/// and derivatives follow from that.
class Code {
 public:
  enum class Kind {
    constant,
    input,      ///< A number or a date as it is read, with any gap filled; or a UTC offset.
    operation,  ///< On one or two operands.
    sum,
    by_value,  ///< Of the operands after the first, the one for the interval that the first is in.
    spline,    ///< The piece that its operand is in.
    by_level,  ///< An operand for each level of a category.
  };

  /// A cubic in (x − start)/length, from its start to the next piece's. The first has no lower end.
  struct Piece {
    double start, length;
    std::array<double, 4> coefficients;
  };

  struct Node {
    Kind kind;
    double value = 0;
    std::size_t input = 0;
    const Operation* operation = nullptr;
    std::vector<Code> operands = {};
    std::vector<double> bounds = {};  ///< Between the intervals. Each belongs to the one above it.
    std::vector<Piece> pieces = {};
  };

  Code(double value) : Code(Node{Kind::constant, value}) {}  // NOLINT(google-explicit-constructor)
  static Code input(std::size_t input) { return Code(Node{Kind::input, 0, input}); }
  static Code of(std::string_view operation, std::vector<Code> operands);
  /// Leaves out the zeros.
  static Code sum(std::vector<Code> summands);
  static Code by_value(const Code& x, const std::vector<double>& bounds,
                       const std::vector<Code>& cases);
  static Code spline(const Code& x, const std::vector<Piece>& pieces);
  static Code by_level(std::size_t input, std::vector<Code> cases);

  const Node* operator->() const { return node_.get(); }
  [[nodiscard]] bool is(double value) const {
    return node_->kind == Kind::constant && node_->value == value;
  }

 private:
  explicit Code(Node node) : node_(std::make_shared<Node>(std::move(node))) {}

  std::shared_ptr<const Node> node_;
};

// These skip adding 0, and multiplying by 0 or 1.
Code operator+(const Code& a, const Code& b);
Code operator-(const Code& a, const Code& b);
Code operator*(const Code& a, const Code& b);
Code operator/(const Code& a, const Code& b);

/// x less the whole periods in x − origin.
Code reduced(const Code& x, double origin, double period);

/// A derived input. Calendar functions come out as arithmetic.
Code derived_code(const Schema& schema, std::size_t input);

/// Σ weightⱼ·term(j).
template <class Term>
Code weighted_sum(std::span<const double> weights, const Term& term) {
  std::vector<Code> summands;
  for (std::size_t j = 0; j < weights.size(); ++j) {
    if (weights[j] != 0) summands.push_back(weights[j] * term(j));
  }
  return Code::sum(std::move(summands));
}

}  // namespace basisfit
