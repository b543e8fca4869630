#include "dataset/expression.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <numbers>

namespace basisfit {
namespace {

/// Dates are exact to a millisecond, but 1/24 is no double: 07:00 must not fall into hour 6.
double whole_hours(double days) { return std::floor(std::round(days * 86'400'000) / 3'600'000); }
double whole_days(double days) { return std::floor(whole_hours(days) / 24); }
double modulo(double x, double period) { return x - period * std::floor(x / period); }

std::chrono::year_month_day calendar_date(double days) {
  constexpr double kFarthest = 1e7;  // The calendar ends in the year 32767.
  const auto count = static_cast<int>(std::clamp(whole_days(days), -kFarthest, kFarthest));
  return std::chrono::sys_days(std::chrono::days(count));
}

using Form = Operation::Form;
using Operand = ValueAndSlope;

/// The slope of a step function.
double flat(Operand, Operand, double) { return 0; }

double slope_of_power(Operand a, Operand b, double power) {
  return (a.slope == 0 || b.value == 0 ? 0 : b.value * std::pow(a.value, b.value - 1) * a.slope) +
         (b.slope == 0 ? 0 : power * std::log(a.value) * b.slope);
}

/// Of two equal values, the one with less slope is lower just above.
bool is_lower(Operand a, Operand b) {
  return std::pair(a.value, a.slope) < std::pair(b.value, b.slope);
}

constexpr std::array kOperations = std::to_array<Operation>({
    {"+", Form::sign, 2, [](double a, double b) { return a + b; },
     [](Operand a, Operand b, double) { return a.slope + b.slope; }},
    {"-", Form::sign, 2, [](double a, double b) { return a - b; },
     [](Operand a, Operand b, double) { return a.slope - b.slope; }},
    {"*", Form::sign, 2, [](double a, double b) { return a * b; },
     [](Operand a, Operand b, double) { return a.slope * b.value + a.value * b.slope; }},
    {"/", Form::sign, 2, [](double a, double b) { return a / b; },
     [](Operand a, Operand b, double y) { return (a.slope - y * b.slope) / b.value; }},
    {"^", Form::sign, 2, [](double a, double b) { return std::pow(a, b); }, slope_of_power},
    {"neg", Form::sign, 1, [](double a, double) { return -a; },
     [](Operand a, Operand, double) { return -a.slope; }},
    {"<", Form::sign, 2, [](double a, double b) -> double { return a < b; }, flat},
    {"<=", Form::sign, 2, [](double a, double b) -> double { return a <= b; }, flat},
    {">", Form::sign, 2, [](double a, double b) -> double { return a > b; }, flat},
    {">=", Form::sign, 2, [](double a, double b) -> double { return a >= b; }, flat},
    {"==", Form::sign, 2, [](double a, double b) -> double { return a == b; }, flat},
    {"!=", Form::sign, 2, [](double a, double b) -> double { return a != b; }, flat},
    {"log", Form::function, 1, [](double a, double) { return std::log(a); },
     [](Operand a, Operand, double) { return a.slope / a.value; }},
    {"log2", Form::function, 1, [](double a, double) { return std::log2(a); },
     [](Operand a, Operand, double) { return a.slope / a.value / std::numbers::ln2; }},
    {"log10", Form::function, 1, [](double a, double) { return std::log10(a); },
     [](Operand a, Operand, double) { return a.slope / a.value / std::numbers::ln10; }},
    {"exp", Form::function, 1, [](double a, double) { return std::exp(a); },
     [](Operand a, Operand, double y) { return a.slope * y; }},
    {"sqrt", Form::function, 1, [](double a, double) { return std::sqrt(a); },
     [](Operand a, Operand, double y) { return a.slope / (2 * y); }},
    {"abs", Form::function, 1, [](double a, double) { return std::abs(a); },
     [](Operand a, Operand, double) {
       return std::max(a, {-a.value, -a.slope}, is_lower).slope;
     }},
    {"sin", Form::function, 1, [](double a, double) { return std::sin(a); },
     [](Operand a, Operand, double) { return a.slope * std::cos(a.value); }},
    {"cos", Form::function, 1, [](double a, double) { return std::cos(a); },
     [](Operand a, Operand, double) { return -a.slope * std::sin(a.value); }},
    {"floor", Form::function, 1, [](double a, double) { return std::floor(a); }, flat},
    {"min", Form::function, 2, [](double a, double b) { return std::min(a, b); },
     [](Operand a, Operand b, double) { return std::min(a, b, is_lower).slope; }},
    {"max", Form::function, 2, [](double a, double b) { return std::max(a, b); },
     [](Operand a, Operand b, double) { return std::max(a, b, is_lower).slope; }},
    {"year", Form::calendar, 1,
     [](double days, double) -> double { return static_cast<int>(calendar_date(days).year()); },
     flat},
    {"month", Form::calendar_level, 1,
     [](double days,
        double) -> double { return static_cast<unsigned>(calendar_date(days).month()); },
     flat},
    {"event", Form::calendar, 1, [](double days, double) { return whole_days(days); }, flat},
    // Day 0 was a Thursday.
    {"weekday", Form::calendar_level, 1,
     [](double days, double) { return 1 + modulo(whole_days(days) + 3, 7); }, flat},
    {"hour", Form::calendar_level, 1,
     [](double days, double) { return modulo(whole_hours(days), 24); }, flat},
});

}  // namespace

std::span<const Operation> all_operations() { return kOperations; }

const Operation* find_operation(std::string_view name) {
  const auto* const found = std::ranges::find(kOperations, name, &Operation::name);
  return found == kOperations.end() ? nullptr : found;
}

Expression Expression::of(std::string_view operation, std::vector<Expression> operands) {
  return {find_operation(operation), std::move(operands)};
}

double Expression::at(const double* inputs) const {
  if (operation == nullptr) return input == kNoInput ? value : inputs[input];
  const double first = operands.front().at(inputs);
  const double second = operands.size() > 1 ? operands.back().at(inputs) : 0;
  if (std::isnan(first) || std::isnan(second)) return NAN;
  const double result = operation->apply(first, second);
  if (!days.empty()) return std::ranges::binary_search(days, result) ? 1 : 0;
  return std::isfinite(result) ? result : NAN;
}

double Expression::error_at(const double* inputs) const {
  if (operation == nullptr) return input == kNoInput ? 0 : std::abs(inputs[input]);
  if (!days.empty()) return at(inputs);
  const double a = operands.front().at(inputs),
               b = operands.size() > 1 ? operands.back().at(inputs) : 0;
  const double result = operation->apply(a, b);
  double error = std::abs(result);
  for (std::size_t k = 0; k < operands.size(); ++k) {
    if (const double own = operands[k].error_at(inputs); own > 0)
      error += std::abs(operation->slope({a, k == 0 ? own : 0}, {b, k == 1 ? own : 0}, result));
  }
  return error;
}

std::vector<std::size_t> Expression::inputs() const {
  if (input != kNoInput) return {input};
  std::vector<std::size_t> all;
  for (const Expression& operand : operands) {
    for (const std::size_t one : operand.inputs()) {
      if (std::ranges::count(all, one) == 0) all.push_back(one);
    }
  }
  return all;
}

Expression Expression::renumbered(std::span<const std::size_t> numbers) const {
  Expression other = *this;
  if (input != kNoInput) other.input = numbers[input];
  for (Expression& operand : other.operands) operand = operand.renumbered(numbers);
  return other;
}

}  // namespace basisfit
