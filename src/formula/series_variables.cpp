#include "formula/variables.h"

namespace basisfit {

// The variables that lag(), rolling() and event() make.

namespace {

std::int64_t step_of(const Syntax& lag, std::size_t end) {
  return static_cast<std::int64_t>(lag.settings.at("steps")[end]);
}

std::size_t size_of(const Expression& expression) {
  std::size_t size = expression.operation != nullptr ? 1 : 0;
  for (const Expression& operand : expression.operands) size += size_of(operand);
  return size;
}

}  // namespace

std::size_t Variables::lag_of(const Syntax& column, std::int64_t first, std::int64_t last) {
  const std::size_t number = table_.find(column.word);
  const std::string& name = table_.names()[number];
  if (last > Lag::kLongest)
    formula_.fail(column.begin, fmt::format("a lag may have {} steps at most", Lag::kLongest));
  if (std::ranges::count(schema_.targets, name, &Target::name) > 0)
    formula_.fail(
        column.begin,
        "lags of a target cannot go with several targets, whose forecasts would feed each other",
        "fit one target at a time");
  if (name != schema_.target && table_.kind(number) != ColumnKind::number)
    formula_.fail(column.begin, "a lag needs a column of numbers",
                  "write a category as 0 and 1; for the day after an event, write event(date - 1)");
  Input input;
  input.name = first == last ? name : fmt::format("rolling({},{})", name, last - first + 1);
  if (first == last || first > 1)
    input.name = fmt::format("lag({},{})", input.name, first == last ? first : first - 1);
  input.lag = {name, first, last};
  if (name != schema_.target) input.notation = table_.notation({number, Reading::number});
  return add(std::move(input));
}

// The lag of an expression is that expression of the lags.
Expression Variables::lagged(const Syntax& call, std::int64_t back) {
  const Syntax& inner = call.children.front();
  const std::int64_t first = back + step_of(call, 0), last = back + step_of(call, 1);
  if (first == last) return expression(inner, first);
  if (call.word != "rolling")
    formula_.fail(call.begin, "arithmetic needs one lag here, and these are several",
                  "put it inside, as in lag(log(x), 1:3)");
  if (inner.kind == Syntax::Kind::column) return Expression::of_input(lag_of(inner, first, last));
  Expression sum = expression(inner, first);
  for (std::int64_t step = first + 1; step <= last; ++step) {
    sum = Expression::of("+", {std::move(sum), expression(inner, step)});
    if (size_of(sum) >= Expression::kMostOperations / 2)
      formula_.fail(call.begin, "this is too long a mean of an expression",
                    "take the expression of a mean, as in log(rolling(x, 365))");
  }
  return Expression::of(
      "/", {std::move(sum), Expression::constant(static_cast<double>(last - first + 1))});
}

Expression Variables::event(const Syntax& call, const std::string& name, std::int64_t back) {
  const auto found = formula_.events.find(name);
  if (found == formula_.events.end()) {
    std::vector<std::string> names;
    for (const auto& entry : formula_.events) names.push_back(entry.first);
    if (names.empty())
      formula_.fail(call.begin, fmt::format("event() needs {} FILE", option::kEvents),
                    "that is a table of dates and names");
    formula_.fail(call.begin, "there is no event " + in_quotes(name),
                  "the events are " + listed(names));
  }
  Expression result = Expression::of("event", {expression(call.children.front(), back)});
  result.days = found->second;
  read_clocks(result);
  return result;
}

std::vector<std::size_t> Variables::each_of(const Syntax& call) {
  const std::string inner = compact_name(formula_.text_of(call.children.front()));
  std::vector<std::size_t> variables;
  const auto add_one = [&](Expression value, std::string name) {
    if (value.inputs().empty())
      formula_.fail(call.begin, "this is a constant, and a term needs a column");
    if (value.operation == nullptr) return variables.push_back(value.input);
    Input input;
    input.name = std::move(name);
    input.expression = std::make_shared<Expression>(std::move(value));
    variables.push_back(add(std::move(input)));
  };
  if (call.word == "rolling") add_one(lagged(call, 0), compact_name(formula_.text_of(call)));
  if (call.kind == Syntax::Kind::lag) {
    for (std::int64_t step = step_of(call, 0); call.word != "rolling" && step <= step_of(call, 1);
         ++step)
      add_one(expression(call.children.front(), step),
              step == 0 ? inner : fmt::format("lag({},{})", inner, step));
    return variables;
  }
  std::vector<std::string> names;
  for (const auto& entry : formula_.events) names.push_back(entry.first);
  if (call.children.size() > 1 || names.empty()) names = {call.children.back().word};
  for (const std::string& name : names) {
    add_one(event(call, name, 0), fmt::format("event({})={}", inner, name));
    std::string quoted;
    for (const char c : name) quoted.append(c == '"' ? 2 : 1, c);
    written_events_[variables.back()] =
        fmt::format("event({}, \"{}\")", formula_.text_of(call.children.front()), quoted);
  }
  return variables;
}

const std::string& Variables::written(std::size_t variable) const {
  const auto event = written_events_.find(variable);
  return event != written_events_.end() ? event->second : schema_.inputs[variable].name;
}

}  // namespace basisfit
