#include "dataset/expression.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>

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

constexpr std::array kOperations = std::to_array<Operation>({
    {"+", Form::sign, 2, [](double a, double b) { return a + b; }},
    {"-", Form::sign, 2, [](double a, double b) { return a - b; }},
    {"*", Form::sign, 2, [](double a, double b) { return a * b; }},
    {"/", Form::sign, 2, [](double a, double b) { return a / b; }},
    {"^", Form::sign, 2, [](double a, double b) { return std::pow(a, b); }},
    {"neg", Form::sign, 1, [](double a, double) { return -a; }},
    {"<", Form::sign, 2, [](double a, double b) -> double { return a < b; }},
    {"<=", Form::sign, 2, [](double a, double b) -> double { return a <= b; }},
    {">", Form::sign, 2, [](double a, double b) -> double { return a > b; }},
    {">=", Form::sign, 2, [](double a, double b) -> double { return a >= b; }},
    {"==", Form::sign, 2, [](double a, double b) -> double { return a == b; }},
    {"!=", Form::sign, 2, [](double a, double b) -> double { return a != b; }},
    {"log", Form::function, 1, [](double a, double) { return std::log(a); }},
    {"log2", Form::function, 1, [](double a, double) { return std::log2(a); }},
    {"log10", Form::function, 1, [](double a, double) { return std::log10(a); }},
    {"exp", Form::function, 1, [](double a, double) { return std::exp(a); }},
    {"sqrt", Form::function, 1, [](double a, double) { return std::sqrt(a); }},
    {"abs", Form::function, 1, [](double a, double) { return std::abs(a); }},
    {"sin", Form::function, 1, [](double a, double) { return std::sin(a); }},
    {"cos", Form::function, 1, [](double a, double) { return std::cos(a); }},
    {"floor", Form::function, 1, [](double a, double) { return std::floor(a); }},
    {"min", Form::function, 2, [](double a, double b) { return std::min(a, b); }},
    {"max", Form::function, 2, [](double a, double b) { return std::max(a, b); }},
    {"year", Form::calendar, 1,
     [](double days, double) -> double { return static_cast<int>(calendar_date(days).year()); }},
    {"month", Form::calendar_level, 1,
     [](double days,
        double) -> double { return static_cast<unsigned>(calendar_date(days).month()); }},
    // Day 0 was a Thursday.
    {"weekday", Form::calendar_level, 1,
     [](double days, double) { return 1 + modulo(whole_days(days) + 3, 7); }},
    {"hour", Form::calendar_level, 1,
     [](double days, double) { return modulo(whole_hours(days), 24); }},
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
  return std::isfinite(result) ? result : NAN;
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

}  // namespace basisfit
