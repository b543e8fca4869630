#include "formula/variables.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "support/messages.h"
#include "support/text.h"
#include "table/dates.h"

namespace basisfit {
namespace {

using Kind = Syntax::Kind;

/// Of region == "west" and the like, the column and then the text.
std::optional<std::pair<const Syntax*, const Syntax*>> column_and_text(const Syntax& piece) {
  if (piece.kind != Kind::arithmetic || (piece.word != "==" && piece.word != "!=")) return {};
  const Syntax *column = &piece.children.front(), *text = &piece.children.back();
  if (column->kind == Kind::quoted) std::swap(column, text);
  if (column->kind != Kind::column || text->kind != Kind::quoted) return {};
  return std::pair(column, text);
}

std::size_t dots_in(const Syntax& piece) {
  std::size_t count = 0;
  walk(piece,
       [&](const Syntax& one) { count += one.kind == Kind::column && one.word == "." ? 1 : 0; });
  return count;
}

std::optional<double> whole_number(std::string_view text) {
  const std::optional<double> value = typed_number(text);
  return value && *value == std::floor(*value) ? value : std::nullopt;
}

}  // namespace

Variables::Variables(const Formula& formula, Table& table, ColumnChoice choice,
                     const RowRules& rules)
    : formula_(formula), table_(table) {
  collect(formula.root, Context::summand);
  walk(formula.root, [&](const Syntax& piece) {
    if (piece.kind != Kind::lag) return;
    if (!rules.time_column)
      formula.fail(piece.begin, fmt::format("{}() needs {}", piece.word, option::kTime),
                   "name the column that puts the rows in order");
    choice.has_lags = true;
  });
  for (const std::size_t column : lagged_) {
    if (table.kind(column) == ColumnKind::number)
      choice.also_read.push_back({column, Reading::number});
  }
  choice.by_terms = true;
  choice.inputs.insert(choice.inputs.end(), named_.begin(), named_.end());
  choice.with_rest = has_dot_;
  for (const std::size_t column : as_factors_) {
    if (!as_read_.contains(column)) choice.only_as_levels.insert(column);
    if (as_read_.contains(column)) choice.also_read.push_back({column, Reading::category});
  }
  std::erase_if(shrunk_, [&](std::size_t column) {
    return table.kind(column) != ColumnKind::number || !whole_number(table.first_value(column));
  });
  for (const std::size_t column : shrunk_) choice.also_read.push_back({column, Reading::category});
  collect_uses(formula.root, false, false, choice);
  // A column that is only removed from the dot must not cost rows, or raise errors of its own.
  for (const std::size_t column : removed_) {
    if (!has_dot_ || dot_in_product_ || as_read_.contains(column) || as_factors_.contains(column))
      continue;
    unread_.insert(column);
    choice.ignored.push_back(table.names()[column]);
  }
  schema_ = choose_columns(table, choice, rules);
  unread_.erase(table.find(schema_.target));
  for (const auto& lists :
       {rules.cluster_columns, rules.series_columns, choice.absorbed, choice.instruments}) {
    for (const std::size_t column : find_columns(table, lists)) only_by_name_.insert(column);
  }
  for (std::size_t j = 0; j < schema_.inputs.size(); ++j) {
    variable_of_column_[table.find(schema_.inputs[j].name)] = j;
  }
}

void Variables::collect(const Syntax& piece, Context context) {
  const std::string word = column_word(piece);
  // The columns of a lag are no inputs, unless it starts at 0.
  if (piece.kind == Kind::lag) {
    walk(piece, [&](const Syntax& one) {
      if (is_dot(one)) formula_.fail(one.begin, "the dot cannot stand in a lag");
      if (one.kind == Kind::column) lagged_.insert(table_.find(one.word));
    });
    if (piece.settings.at("steps").front() > 0) return;
  }
  if (is_dot(piece)) {
    if (context == Context::in_arithmetic || context == Context::in_factor) {
      formula_.fail(piece.begin, "the dot can stand only by itself, in a product or in a basis");
    }
    has_dot_ = true;
    dot_in_product_ = dot_in_product_ || context == Context::in_product;
    dot_in_basis_ = dot_in_basis_ || context == Context::in_basis;
  } else if (!word.empty()) {
    const bool is_intercept = word == "0" || (word == "1" && context >= Context::removed);
    if (is_intercept && !table_.named(word)) {
      formula_.fail(piece.begin, "a formula cannot leave out the intercept",
                    fmt::format("use {}", option::kNoIntercept));
    }
    const std::vector<std::size_t> found = find_columns(table_, {word});
    if (context == Context::removed) return removed_.insert(found.begin(), found.end());
    if (context == Context::removed_from_some) return;
    named_.push_back(word);
    (context == Context::in_factor ? as_factors_ : as_read_).insert(found.begin(), found.end());
    if (context == Context::in_shrink && found.size() == 1 && !piece.is_in_i)
      shrunk_.insert(found.front());
    if (context == Context::in_basis || context == Context::in_factor ||
        context == Context::in_shrink)
      with_basis_.insert(found.begin(), found.end());
  } else if (const Syntax* number = constant_as_column(piece)) {
    collect({Kind::column, number->word, number->begin, number->end}, context);
  } else {
    if (piece.kind == Kind::product || piece.kind == Kind::cross) context = Context::in_product;
    // The dot leaves out the columns of an offset, as it does those that have a basis.
    if (piece.kind == Kind::basis || (piece.kind == Kind::offset && !has_dot(piece)))
      context = Context::in_basis;
    if (piece.kind == Kind::offset && has_dot(piece)) context = Context::in_arithmetic;
    if (piece.kind == Kind::factor) context = Context::in_factor;
    if (piece.kind == Kind::shrink) context = Context::in_shrink;
    // spline(log(x)) gives x a basis too.
    const bool keeps_basis = context == Context::in_basis && !has_dot(piece);
    if ((piece.kind == Kind::arithmetic || piece.kind == Kind::event) && !keeps_basis)
      context = Context::in_arithmetic;
    for (const Syntax& child : piece.children) {
      if (child.kind != Kind::removal) {
        collect(child, context);
      } else {
        collect(child, dots_in(piece) == dots_in(formula_.root) ? Context::removed
                                                                : Context::removed_from_some);
      }
    }
  }
}

void Variables::collect_uses(const Syntax& piece, bool is_in_number, bool is_in_calendar,
                             ColumnChoice& choice) const {
  if (piece.kind == Kind::removal || piece.kind == Kind::lag || is_dot(piece) ||
      column_and_text(piece))
    return;
  if (const std::string word = column_word(piece); !word.empty()) {
    for (const std::size_t column : find_columns(table_, {word})) {
      if (is_in_number || (piece.is_in_i && table_.kind(column) == ColumnKind::number))
        choice.as_numbers.insert(column);
      if (is_in_calendar && table_.kind(column) == ColumnKind::date)
        choice.also_read.push_back({column, Reading::utc_offset});
    }
    return;
  }
  const bool is_arithmetic = piece.kind == Kind::arithmetic;
  for (const Syntax& child : piece.children) {
    collect_uses(child, is_arithmetic || piece.kind == Kind::basis || piece.kind == Kind::offset,
                 is_in_calendar || piece.kind == Kind::event ||
                     (is_arithmetic && find_operation(piece.word)->takes_dates()),
                 choice);
  }
}

bool Variables::is_dot(const Syntax& piece) const {
  return piece.kind == Kind::column && piece.word == "." && !table_.named(".");
}

/// The 2 of log(2), if there is such a column.
const Syntax* Variables::constant_as_column(const Syntax& call) const {
  if (call.kind != Kind::arithmetic || call.word != "log") return nullptr;
  const Syntax& number = call.children.front();
  if (number.kind != Kind::constant) return nullptr;
  const double value = typed_number(number.word).value_or(0);
  const bool counts = number.word.find_first_not_of("0123456789") == std::string::npos &&
                      value >= 1 && value <= static_cast<double>(table_.own_columns());
  return counts || table_.named(number.word) ? &number : nullptr;
}

/// Empty if the piece is no column.
std::string Variables::column_word(const Syntax& piece) const {
  if (piece.kind == Kind::column) return piece.word;
  return piece.may_be_column && table_.named(formula_.text_of(piece)) ? formula_.text_of(piece)
                                                                      : "";
}

std::vector<std::size_t> Variables::of(const Syntax& piece, bool is_basis) {
  if (is_dot(piece)) return dot(is_basis);
  if (!column_word(piece).empty()) return columns(piece);
  if (piece.kind == Kind::lag || piece.kind == Kind::event) return each_of(piece);
  return {piece.kind == Kind::factor ? factor(piece) : add(derived(piece))};
}

std::vector<std::size_t> Variables::dot(bool is_basis) const {
  std::vector<std::size_t> variables;
  for (const auto& [column, variable] : variable_of_column_) {
    if (with_basis_.contains(column) || only_by_name_.contains(column)) continue;
    const bool is_number = !schema_.inputs[variable].is_category();
    if (is_basis ? is_number && !removed_.contains(column) : !(is_number && dot_in_basis_)) {
      variables.push_back(variable);
    }
  }
  return variables;
}

std::vector<std::size_t> Variables::columns(const Syntax& piece) const {
  std::vector<std::size_t> variables;
  bool is_wanted = false;  // And not only removed.
  for (const std::size_t column : find_columns(table_, {column_word(piece)})) {
    const auto found = variable_of_column_.find(column);
    if (found != variable_of_column_.end()) variables.push_back(found->second);
    is_wanted = is_wanted || as_read_.contains(column) || as_factors_.contains(column);
  }
  if (!variables.empty() || !is_wanted) return variables;
  formula_.fail(piece.begin, in_quotes(column_word(piece)) + " is not an input",
                fmt::format("take it out of {} or {}", option::kTerms, option::kIgnore));
}

bool Variables::leaves_unread(const Syntax& removed) const {
  if (removed.kind == Kind::sum) {
    return std::ranges::all_of(removed.children, std::bind_front(&Variables::leaves_unread, this));
  }
  if (removed.kind != Kind::column || is_dot(removed)) return false;
  return std::ranges::all_of(find_columns(table_, {removed.word}),
                             [&](std::size_t column) { return unread_.contains(column); });
}

std::size_t Variables::sole_input(const Syntax& column) const {
  const std::vector<std::size_t> found = columns(column);
  if (found.size() > 1)
    formula_.fail(column.begin, "arithmetic needs one column here, and this is several");
  return found.front();
}

bool Variables::has_date(const Expression& expression) const {
  if (expression.operation == nullptr)
    return expression.input != Expression::kNoInput &&
           schema_.inputs[expression.input].reading == Reading::date;
  return !expression.operation->takes_dates() &&
         std::ranges::any_of(expression.operands, std::bind_front(&Variables::has_date, this));
}

Expression Variables::level_test(const Syntax& comparison) {
  const auto [column, text] = column_and_text(comparison).value();
  Expression test = Expression::of_input(sole_input(*column));
  Input& input = schema_.inputs[test.input];
  input.levels = table_.levels(table_.find(input.name));
  const std::optional<std::size_t> level = schema_.find_level(input, composed(trimmed(text->word)));
  if (!level) {
    const std::string nearest = suggestion(text->word, input.levels.all());
    throw Error(fmt::format("{}: no row has {} in {}", option::kTerms, in_quotes(text->word),
                            in_quotes(input.name)),
                nearest.empty() ? "its levels are " + listed(input.levels.all()) : nearest);
  }
  test.level = input.levels[*level];
  input.levels = {};
  input.takes_new_levels = true;
  return Expression::of(comparison.word, {std::move(test), Expression::constant(1)});
}

/// Beside a date, 20080915 is a date too, and a date needs a column of dates beside it.
void Variables::read_dates(const Syntax& piece, Expression& result) const {
  for (std::size_t k = 0; k < 2 && piece.children.size() == 2; ++k) {
    const Syntax& own = piece.children[k];
    const Expression& other = result.operands[1 - k];
    const std::optional<double> days =
        own.kind == Kind::constant ? read_compact_date(own.word) : std::nullopt;
    if (days && has_date(other) && piece.word.find_first_of("*/^+") == std::string::npos)
      result.operands[k].value = *days;
    if ((own.kind == Kind::date || own.kind == Kind::quoted) && !has_date(other) &&
        !other.inputs().empty()) {
      formula_.fail(own.begin, "this is a date, and what it goes with is not",
                    fmt::format("if the column holds dates, say how they are written with {}",
                                option::kDateFormat));
    }
  }
}

Expression Variables::expression(const Syntax& piece, std::int64_t back) {
  if (piece.kind == Kind::lag) return lagged(piece, back);
  if (piece.kind == Kind::event) {
    if (piece.children.size() == 1)
      formula_.fail(piece.begin, "arithmetic needs one event here",
                    "name it, as in event(date, \"Easter\")");
    return event(piece, piece.children.back().word, back);
  }
  if (piece.kind == Kind::column && back > 0)
    return Expression::of_input(lag_of(piece, back, back));
  if (piece.kind == Kind::constant) return Expression::constant(typed_number(piece.word).value());
  if (piece.kind == Kind::date || piece.kind == Kind::quoted) {
    if (const auto date = typed_date(piece.word)) return Expression::constant(date->days);
    formula_.fail(piece.begin,
                  "text must be a date such as 2024-01-31, or be compared with a category",
                  fmt::format("write region == \"west\"; {} makes a category of numbers",
                              option::kCategorical));
  }
  if (const auto test = column_and_text(piece);
      test && back == 0 && schema_.inputs[sole_input(*test->first)].is_category())
    return level_test(piece);
  if (piece.kind == Kind::column) {
    const std::size_t input = sole_input(piece);
    if (schema_.inputs[input].is_category()) {
      formula_.fail(
          piece.begin, "arithmetic needs numbers, and this column is a category",
          "a product with a category is written a:b, and a test for a level g == \"west\"");
    }
    return Expression::of_input(input);
  }
  std::vector<Expression> operands;
  if (const Syntax* number = constant_as_column(piece)) {
    operands.push_back(expression({Kind::column, number->word, number->begin, number->end}, back));
    note(fmt::format(
        "log({0}) is the logarithm of column {1}; write log({0}.0) for that of the number",
        number->word, in_quotes(schema_.inputs[operands.front().input].name)));
  } else {
    for (const Syntax& child : piece.children) operands.push_back(expression(child, back));
  }
  Expression result = Expression::of(piece.word, std::move(operands));
  read_dates(piece, result);
  if (!result.operation->takes_dates()) return result;
  if (!has_date(result.operands.front())) {
    formula_.fail(
        piece.begin, piece.word + "() needs a column of dates",
        fmt::format("if these are dates, say how they are written with {}", option::kDateFormat));
  }
  read_clocks(result);
  return result;
}

void Variables::read_clocks(const Expression& of_calendar) {
  for (const std::size_t j : of_calendar.inputs()) {
    Input& input = schema_.inputs[j];
    if (input.reading == Reading::date)
      input.utc_offset = table_.utc_offset(table_.find(input.name));
  }
}

Input Variables::derived(const Syntax& piece) {
  Input input;
  input.name = compact_name(formula_.text_of(piece));
  input.expression = std::make_shared<Expression>(expression(piece));
  if (input.expression->inputs().empty())
    formula_.fail(piece.begin, "this is a constant, and a term needs a column");
  if (input.expression->operation != nullptr &&
      input.expression->operation->form == Operation::Form::calendar_level)
    input.reading = Reading::category;
  return input;
}

void Variables::add_offset(const Syntax& call) {
  Expression sum = expression(call.children.front());
  if (sum.inputs().empty())
    formula_.fail(call.begin, "this is a constant, and an offset needs a column");
  if (has_offset()) sum = Expression::of("+", {*offset_.expression, std::move(sum)});
  offset_.name += (has_offset() ? " + " : "") + formula_.text_of(call);
  offset_.expression = std::make_shared<Expression>(std::move(sum));
  offset_.is_offset = true;
}

std::size_t Variables::factor(const Syntax& piece) {
  const Syntax& argument = piece.children.front();
  Input input;
  if (column_word(argument).empty()) {
    input = derived(argument);
  } else {
    const std::vector<std::size_t> found = columns(argument);
    if (found.size() > 1)
      formula_.fail(argument.begin, "factor() takes one column, and this is several",
                    fmt::format("list them in {}", option::kCategorical));
    input.name = input.source = schema_.inputs[found.front()].name;
    input.notation = table_.notation({table_.find(input.source), Reading::category});
  }
  input.name = "factor(" + input.name + ")";
  input.reading = Reading::category;
  return add(std::move(input));
}

std::size_t Variables::when_shrunk(std::size_t variable) {
  const auto own = std::ranges::find(variable_of_column_, variable,
                                     &decltype(variable_of_column_)::value_type::second);
  if (own == variable_of_column_.end() || !shrunk_.contains(own->first) ||
      schema_.inputs[variable].is_category())
    return variable;
  std::set<double> values;
  for (const std::string& text : table_.levels(own->first)) {
    const std::optional<double> value = whole_number(text);
    if (!value) return variable;
    if (values.size() <= 2) values.insert(*value);
  }
  if (values.size() <= 2) return variable;
  Input input;
  input.name = input.source = schema_.inputs[variable].name;
  input.reading = Reading::category;
  note(fmt::format(
      "in shrink(), the whole numbers of {} are levels; shrink(I({})) takes them as numbers",
      in_quotes(input.name), escaped(formula_word(input.name))));
  return add(std::move(input));
}

std::size_t Variables::add(Input input) {
  // abs(a-b) and abs(`a-b`) have one name, and are two variables.
  const std::string name = input.name;
  for (int count = 2;; input.name = fmt::format("{}_{}", name, count++)) {
    const auto [entry, is_new] = variable_of_name_.try_emplace(input.name, schema_.inputs.size());
    if (is_new) schema_.inputs.push_back(input);
    const Input& known = schema_.inputs[entry->second];
    if (known.is_derived() ? input.is_derived() && *known.expression == *input.expression
                           : !input.is_derived())
      return entry->second;
  }
}

Schema Variables::schema_for(std::vector<PartRequest>& parts) const {
  Schema schema = schema_;
  std::set<std::size_t> used;
  for_each_input(parts, [&](std::size_t variable) { used.insert(variable); });
  if (has_offset()) {
    used.insert(schema.inputs.size());
    schema.inputs.push_back(offset_);
  }
  const std::vector<std::size_t> numbers = keep_inputs(schema, with_operands(schema, used));
  for_each_input(parts, [&](std::size_t& variable) { variable = numbers[variable]; });
  return schema;
}

std::string compact_name(std::string_view text) {
  std::string name;
  char open = 0;
  for (const char c : text) {
    if (open == 0 ? c == '`' || c == '"' || c == '\'' : c == open) open = open == 0 ? c : '\0';
    if (c != '`' && (open != 0 || (c != ' ' && c != '\t' && c != '\n'))) name += c;
  }
  return name;
}

}  // namespace basisfit
