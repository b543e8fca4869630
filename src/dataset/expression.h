#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace basisfit {

/// A number, and its derivative by some input.
struct ValueAndSlope {
  double value = 0, slope = 0;
};

/// What an expression can do with one or two numbers.
struct Operation {
  enum class Form {
    sign,           ///< a + b
    function,       ///< log(a)
    calendar,       ///< A function of a date, which is days since 1970-01-01 UTC.
    calendar_level  ///< The same, and a category where it stands alone.
  };

  std::string_view name;
  Form form;
  std::size_t operands;
  double (*apply)(double, double);
  /// The chain rule, given the operands and the result. At a corner it is the slope just above.
  double (*slope)(ValueAndSlope, ValueAndSlope, double);

  [[nodiscard]] ValueAndSlope with_slope(ValueAndSlope a, ValueAndSlope b) const {
    const double value = apply(a.value, b.value);
    return {value, a.slope == 0 && b.slope == 0 ? 0 : slope(a, b, value)};
  }
  [[nodiscard]] bool takes_dates() const {
    return form == Form::calendar || form == Form::calendar_level;
  }
};

std::span<const Operation> all_operations();
/// Null if there is none. Negation is called "neg".
const Operation* find_operation(std::string_view name);

/// Arithmetic on the inputs of a row: a constant, an input, whether a category has some level,
/// or an operation on expressions.
struct Expression {
  static constexpr std::size_t kNoInput = -1;
  /// What a formula or a model file may hold, so that walking it cannot exhaust the stack.
  static constexpr std::size_t kMostOperations = 500;

  static Expression constant(double value) { return {.value = value}; }
  static Expression of_input(std::size_t input) { return {.input = input}; }
  static Expression of(std::string_view operation, std::vector<Expression> operands);

  const Operation* operation = nullptr;
  std::vector<Expression> operands = {};
  std::size_t input = kNoInput;
  double value = 0;
  std::optional<std::string> level = {};
  /// Of the operation "event", ascending. It is 1 on these days, and otherwise 0.
  std::vector<double> days = {};

  // These two need an expression that is bound to the layout of the rows.
  /// NaN if any step is not finite, so that 1/(1/0) and log(−1) > 0 do not hide the fault.
  [[nodiscard]] double at(const double* inputs) const;
  /// The rounding error of `at`, over ε. It is far more than the value where something cancels.
  [[nodiscard]] double error_at(const double* inputs) const;
  /// Each once, in the order written.
  [[nodiscard]] std::vector<std::size_t> inputs() const;

  /// With `numbers[j]` in the place of each input j.
  [[nodiscard]] Expression renumbered(std::span<const std::size_t> numbers) const;

  bool operator==(const Expression&) const = default;
};

}  // namespace basisfit
