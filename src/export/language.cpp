#include "export/language.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "export/cell_texts.h"
#include "support/text.h"
#include "support/text_index.h"

namespace basisfit {
namespace {

std::size_t depth_of(std::string_view text) {
  std::ptrdiff_t depth = 0, deepest = 0;
  for (const char c : text) deepest = std::max(deepest, depth += c == '(' ? 1 : c == ')' ? -1 : 0);
  return static_cast<std::size_t>(deepest);
}

/// x3_floor_area: its place among the parameters, and what of its name any language allows.
std::string variable(std::size_t place, const std::string& column, std::string_view prefix = "x") {
  std::string name = fmt::format("{}{}_", prefix, place + 1);
  for (const char c : column.substr(0, 30))
    name += std::isalnum(static_cast<unsigned char>(c)) != 0 ? c : '_';
  return name;
}

}  // namespace

Language::Language(const ModelSet& models) : schema(&models.first().schema), models_(models) {
  std::vector<Parameter>& all = parameters;
  std::vector<bool> is_taken(read_inputs(*schema).size());
  const auto add = [&](const std::string& column, Reading reading,
                       std::optional<std::size_t> input) {
    all.push_back({variable(all.size(), column), reading, input});
    if (input) is_taken[*input] = true;
  };
  for (const std::string& column : models.names.group_columns) add(column, Reading::category, {});
  for (const Target& column : schema->offered) {
    std::optional<std::size_t> input;
    for (std::size_t j = is_taken.size(); j-- > 0;) {
      if (!is_taken[j] && schema->inputs[j].column() == column.name &&
          schema->inputs[j].reading == column.reading)
        input = j;
    }
    add(column.name, column.reading, input);
  }
  for (std::size_t j = 0; j < is_taken.size(); ++j) {
    if (!is_taken[j]) add(schema->inputs[j].column(), schema->inputs[j].reading, j);
  }
  for (std::size_t k = 0, count = all.size(); k < count; ++k) {
    const std::optional<std::size_t> input = all[k].input;
    if (input && schema->inputs[*input].utc_offset.value_or(0) != 0)
      all.push_back({all[k].name + "_utc_offset", Reading::utc_offset, {}});
  }
}

std::string Language::remark_on_lags(std::string_view before, std::string_view after) const {
  if (!has_lags(*schema)) return "";
  return fmt::format(
      "{}The lagged values are parameters: lag(x,k) is x k steps earlier, and rolling(x,k) the "
      "mean of the last k.{}\n",
      before, after);
}

std::string Language::program() && {
  const FitNames& names = models_.names;
  std::vector<Result> results;
  for (std::size_t target = 0; target < names.targets.size(); ++target) {
    const std::string name =
        names.targets.size() == 1 ? "predict" : variable(target, names.targets[target], "predict");
    const std::string body = names.group_columns.empty() && models_.models[target] != nullptr
                                 ? body_of(*models_.models[target])
                                 : body_for_groups(target);
    results.push_back({name, names.targets[target], function(name, body, true)});
  }
  return file(results);
}

void Language::start_function() {
  preconditions.clear();
  steps.clear();
  conditions.clear();
  uses_.clear();
  spelled_.clear();
  names_.clear();
  derived_.clear();
}

// A group's number has a digit for each column, which may also stand for a new level or a gap.
std::string Language::body_for_groups(std::size_t target) {
  const FitNames& names = models_.names;
  std::vector<TextIndex> levels(names.group_columns.size());
  for (const GroupKey& group : names.groups) {
    const std::vector<std::string> values = values_of(group);
    for (std::size_t k = 0; k < levels.size(); ++k) levels[k].add(values[k]);
  }
  std::map<double, std::string> calls;
  for (std::size_t fit = target; fit < names.size(); fit += names.targets.size()) {
    if (models_.models[fit] == nullptr) continue;
    const std::vector<std::string> values = names.cells(fit);
    double key = 0;
    for (std::size_t k = 0; k < levels.size(); ++k)
      key = key * static_cast<double>(levels[k].size() + 2) + levels[k].find(values[k]);
    calls[key] =
        function(fmt::format("basisfit_fit{}", fit + 1), body_of(*models_.models[fit]), false);
  }
  start_function();
  if (calls.empty()) return std::string(no_number());

  std::string number;
  for (std::size_t k = 0; k < levels.size(); ++k) {
    const double radix = static_cast<double>(levels[k].size() + 2);
    const std::string digit = level_of(
        parameters[k],
        {names.group_columns[k], Reading::category, std::move(levels[k]).texts(), {}, false, {}});
    number = k == 0 ? digit : fmt::format("({} * {} + {})", number, literal(radix), digit);
  }
  std::vector<double> keys;
  std::vector<std::string> cases;
  for (auto& [key, call] : calls) {
    keys.push_back(key);
    cases.push_back(std::move(call));
  }
  return by_group(number, keys, cases);
}

std::string Language::table(const std::function<std::string(const std::string&)>& declare) {
  const auto [entry, is_new] = table_names_.try_emplace(
      declare(""), fmt::format("basisfit_table{}", table_names_.size() + 1));
  if (is_new) tables += declare(entry->second);
  return entry->second;
}

std::string Language::body_of(const Model& model) {
  start_function();
  schema = &model.schema;
  prediction_ = code_of(model);
  const std::optional<DependenceCode> dependence = dependence_code_of(model);
  for (const Parameter& parameter : parameters) {
    if (!parameter.input) continue;
    const Input& input = schema->inputs[*parameter.input];
    const Cell cell =
        input.is_category() ? Cell{define(level_of(parameter, input))} : read(parameter, input);
    cells_[*parameter.input] = cell.value;
    if (input.utc_offset) cells_[offset_place(*schema, *parameter.input)] = cell.utc_offset;
    if (input.positive) conditions.push_back(cell.value + " > 0.0");
  }
  count_uses(prediction_);
  if (dependence) count_uses(dependence->gap);
  for (std::size_t j = 0; j < schema->inputs.size(); ++j) {
    const Input& input = schema->inputs[j];
    if (input.is_derived()) derive(j);
    if (input.is_category())
      conditions.push_back(fmt::format("{} {} {}", cells_.at(j),
                                       input.takes_new_levels ? "<=" : "<", input.levels.size()));
  }
  if (dependence)
    conditions.push_back(
        fmt::format("{} <= {}", shared(dependence->gap), literal(dependence->tolerance)));
  return spelled(prediction_);
}

void Language::derive(std::size_t input) {
  const Code code = derived_.emplace_back(derived_code(*schema, input));
  count_uses(code);
  require_finite_steps(code);
  const Input& own = schema->inputs[input];
  if (own.positive) conditions.push_back(shared(code) + " > 0.0");
  if (!own.is_category()) return;
  std::map<double, std::size_t> levels;
  for (const std::string& level : own.levels)
    levels.emplace(typed_number(level).value_or(0), levels.size());
  std::vector<double> keys;
  std::vector<std::string> numbers;
  for (const auto& [value, level] : levels) {
    keys.push_back(value);
    numbers.push_back(std::to_string(level));
  }
  cells_[input] = define(by_key(shared(code), keys, numbers, std::to_string(own.levels.size())));
}

// As in `predict`, log(−1) > 0 is not 0 but no number.
void Language::require_finite_steps(const Code& code) {
  for (const Code& operand : code->operands) require_finite_steps(operand);
  const std::string_view name = code->kind == Code::Kind::operation ? code->operation->name : "";
  const bool may_fail = name == "^" || name == "sqrt" || name == "exp" || name.starts_with("log") ||
                        (name == "/" && code->operands[1]->kind != Code::Kind::constant);
  if (may_fail) conditions.push_back(is_finite(shared(code)));
}

void Language::count_uses(const Code& code) {
  if (uses_[code.operator->()]++ > 0) return;
  for (const Code& operand : code->operands) count_uses(operand);
}

std::string Language::define(const std::string& value) {
  const auto [entry, is_new] =
      names_.try_emplace(value, fmt::format("basisfit_{}", steps.size() + 1));
  if (is_new) steps.push_back({entry->second, value});
  return entry->second;
}

std::string Language::shared(const Code& code) {
  const std::string text = spelled(code);
  return code->operands.empty() || text.find('(') == text.npos ? text : define(text);
}

std::string Language::spelled(const Code& code) {
  // SQLite's parser takes a hundred symbols that are open, and a bracket may cost six.
  constexpr std::size_t kDeepest = 7, kLongestRepeated = 100;
  const Code::Node* const node = code.operator->();
  if (const auto known = spelled_.find(node); known != spelled_.end()) return known->second;
  std::string text = spelled_anew(code);
  const bool is_unwieldy =
      depth_of(text) > kDeepest || (uses_[node] > 1 && text.size() > kLongestRepeated);
  if (names_.contains(text) || (is_unwieldy && node != prediction_.operator->()))
    text = define(text);
  return spelled_[node] = text;
}

void Language::add_summands(const Code& code, std::vector<std::string>& summands) {
  // A sum of two may be one of a formula's, whose brackets count.
  if (code->kind != Code::Kind::sum || code->operands.size() == 2)
    return summands.push_back(spelled(code));
  for (const Code& operand : code->operands) add_summands(operand, summands);
}

std::string Language::spelled_anew(const Code& code) {
  switch (code->kind) {
    case Code::Kind::constant:
      return literal(code->value);
    case Code::Kind::input:
      return cells_.at(code->input);
    case Code::Kind::operation:
      return operation(code);
    case Code::Kind::sum: {
      std::vector<std::string> summands;
      for (const Code& operand : code->operands) add_summands(operand, summands);
      return joined(summands, "+");
    }
    case Code::Kind::by_value: {
      const std::string x = spelled(code->operands[0]);
      std::string text = spelled(code->operands.back());
      for (std::size_t k = code->bounds.size(); k-- > 0;)
        text = choice(fmt::format("{} < {}", x, literal(code->bounds[k])),
                      spelled(code->operands[k + 1]), text);
      return text;
    }
    case Code::Kind::spline:
      return spline(code->pieces, shared(code->operands[0]));
    case Code::Kind::by_level:
      break;
  }
  return by_level(code);
}

// A new level adds 0, unless a condition refuses it.
std::string Language::by_level(const Code& code) {
  std::vector<double> keys, values;
  std::vector<std::string> cases;
  for (const Code& operand : code->operands) {
    if (operand->kind == Code::Kind::constant) values.push_back(operand->value);
    keys.push_back(static_cast<double>(keys.size()));
    cases.push_back(spelled(operand));
  }
  if (values.size() < cases.size()) return by_key(cells_.at(code->input), keys, cases, "0.0");
  values.resize(values.size() + 2);
  return entry(values, cells_.at(code->input));
}

std::string Language::operation(const Code& code) {
  const std::string_view name = code->operation->name;
  if (name == "min" || name == "max") {
    const std::string a = shared(code->operands[0]), b = shared(code->operands[1]);
    return choice(fmt::format("{} {} {}", b, name == "min" ? "<" : ">", a), b, a);
  }
  const std::string a = spelled(code->operands[0]);
  if (name == "neg") return fmt::format("(-{})", a);
  if (name == "log2" || name == "log10")
    return fmt::format("({} / {})", call("log", {a}),
                       name == "log2" ? std::numbers::ln2 : std::numbers::ln10);
  if (code->operands.size() == 1) return call(name, {a});
  const std::string b = spelled(code->operands[1]);
  if (name == "^") return power(a, code->operands[1], b);
  if (name.find_first_of("<>=") != std::string_view::npos)
    return choice(fmt::format("{} {} {}", a, name == "==" ? equals() : name, b), "1.0", "0.0");
  return fmt::format("({} {} {})", a, name, b);
}

// A binary search, whose nesting stays shallow.
std::string Language::by_key(const std::string& x, std::span<const double> keys,
                             std::span<const std::string> cases,
                             const std::string& otherwise) const {
  if (keys.size() == 1)
    return choice(fmt::format("{} {} {}", x, equals(), literal(keys[0])), cases[0], otherwise);
  const std::size_t middle = keys.size() / 2;
  return choice(fmt::format("{} < {}", x, literal(keys[middle])),
                by_key(x, keys.first(middle), cases.first(middle), otherwise),
                by_key(x, keys.subspan(middle), cases.subspan(middle), otherwise));
}

std::string Language::choice(const std::string& condition, const std::string& yes,
                             const std::string& no) const {
  return fmt::format("({} ? {} : {})", condition, yes, no);
}

std::string Language::call(std::string_view function,
                           const std::vector<std::string>& arguments) const {
  return fmt::format("{}({})", function, fmt::join(arguments, ", "));
}

std::string Language::power(const std::string& base, const Code&,
                            const std::string& spelled_exponent) const {
  return call("pow", {base, spelled_exponent});
}

std::string Language::filled(const Input& input, const std::string& x) {
  std::vector<std::string> tests{fmt::format("{0} == {0}", x)};
  for (const double gap :
       input.reading == Reading::number ? gap_numbers(*schema) : std::vector<double>())
    tests.push_back(fmt::format("{} != {}", x, literal(gap)));
  if (!input.fill) {
    tests.front() = is_finite(x);
    preconditions.insert(preconditions.end(), tests.begin(), tests.end());
    return x;
  }
  std::string value = x;
  for (const std::string& test : tests) value = choice(test, value, literal(*input.fill));
  conditions.push_back(is_finite(define(value)));
  return define(value);
}

Language::Cell Language::read_double(const Parameter& parameter, const Input& input,
                                     const std::string& x) {
  Cell cell{filled(input, x)};
  if (input.utc_offset.value_or(0) == 0) return cell;
  preconditions.push_back(is_finite(parameter.name + "_utc_offset"));
  cell.utc_offset = fmt::format("({}_utc_offset / 24.0)", parameter.name);
  return cell;
}

std::string Language::joined(std::span<const std::string> parts, std::string_view sign) {
  constexpr std::size_t kLongestRun = 40;
  std::vector<std::string> runs;
  for (std::size_t k = 0; k < parts.size(); k += kLongestRun) {
    runs.push_back(
        fmt::format("({})", fmt::join(parts.subspan(k, std::min(kLongestRun, parts.size() - k)),
                                      fmt::format(" {} ", sign))));
  }
  return runs.size() == 1 ? runs.front() : joined(runs, sign);
}

std::string Language::wrapped(std::string_view text, std::string_view line_break) {
  constexpr std::size_t kLineLength = 85;
  std::string result;
  std::size_t length = 0;
  char quote = 0;
  for (const char c : text) {
    if (quote == 0 ? c == '"' || c == '\'' : c == quote) quote = quote == 0 ? c : '\0';
    if (c == ' ' && quote == 0 && length > kLineLength) {
      result += line_break;
      length = 0;
    } else {
      result += c;
      length = c == '\n' ? 0 : length + 1;
    }
  }
  return result;
}

std::string Language::literal(double value) {
  std::string text = fmt::to_string(value);
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return std::signbit(value) ? "(" + text + ")" : text;
}

std::string Language::literals(std::span<const double> values) {
  std::string text;
  for (const double value : values)
    text +=
        (text.empty() ? "" : ", ") + std::string(value < 0 ? "-" : "") + literal(std::abs(value));
  return text;
}

std::vector<double> Language::numbers_of(std::span<const Code::Piece> pieces) {
  std::vector<double> numbers;
  for (const auto& [start, length, c] : pieces)
    numbers.insert(numbers.end(), {start, length, c[0], c[1], c[2], c[3]});
  return numbers;
}

std::string Language::octal_string(std::string_view text) {
  std::string result = "\"";
  for (const unsigned char c : text)
    result += std::isalnum(c) != 0 || c == ' ' ? std::string(1, static_cast<char>(c))
                                               : fmt::format("\\{:03o}", c);
  return result + '"';
}

}  // namespace basisfit
