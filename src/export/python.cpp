#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <utility>
#include "export/cell_texts.h"
#include "export/export.h"
#include "export/language.h"

namespace basisfit {
namespace {

constexpr std::string_view kPythonHelpers = R"py(
def _text(value):
    """None, NaN and pandas' gaps are the empty text."""
    is_gap = not isinstance(value, str) and str(value) in ("None", "nan", "<NA>", "NaT")
    return "" if is_gap else normalize("NFC", str(value).strip())


def _number(value, has_decimal_comma=False):
    """NaN for a gap. Text must be a plain number."""
    text = _text(value)
    if text.lower() in map(str.lower, _GAPS):
        return nan
    if isinstance(value, str) and ("_" in text or has_decimal_comma and text[-4:-3] == "."):
        raise ValueError(text)
    return float(value)


def _date(value):
    """The days since 1970 and their UTC offset, of a date, a datetime or ISO text."""
    text = _text(value)
    if text in _GAPS:
        return nan, 0.0
    if text.isdigit():
        text = f"{text[:4]}-{text[4:6]}-{text[6:] or '01'}"
    time = datetime.fromisoformat(text.replace("Z", "+00:00"))
    time = time.replace(tzinfo=time.tzinfo or timezone.utc)
    return time.timestamp() / 86400, time.utcoffset().total_seconds() / 86400


def _level(exact, caseless, of_new, value):
    return exact.get(_text(value), caseless.get(_text(value).lower(), of_new))


def _spline(pieces, x):
    """Each piece is its start, its length and the four coefficients of a cubic."""
    first = 6 * bisect(pieces[6::6], x)
    start, length, c0, c1, c2, c3 = pieces[first:first + 6]
    t = (x - start) / length
    return c0 + t * (c1 + t * (c2 + t * c3))


def _or_nan(function, row):
    try:
        return function(row)
    except (ValueError, ArithmeticError):
        return nan


)py";

class Python : public Language {
 public:
  using Language::Language;

 private:
  /// A string in JSON is one in Python.
  static std::string quoted(const std::string& text) { return nlohmann::json(text).dump(); }

  std::string function(const std::string& name, const std::string& result, bool) override {
    std::string body;
    const auto require = [&](const std::vector<std::string>& all) {
      if (!all.empty())
        body += fmt::format("    if not {}:\n        return nan\n", joined(all, "and"));
    };
    require(preconditions);
    for (const Step& step : steps) body += fmt::format("    {} = {}\n", step.name, step.value);
    require(conditions);
    functions += fmt::format("def _{}(row):\n{}{}\n\n", name, std::exchange(readings_, ""),
                             in_lines(fmt::format("{}    return {}\n", body, result)));
    return fmt::format("_or_nan(_{}, row)", name);
  }

  [[nodiscard]] std::string_view no_number() const override { return "nan"; }

  [[nodiscard]] std::string file(std::span<const Result> results) const override {
    std::string gaps, by_target;
    for (const std::string& word : gap_words(*schema)) gaps += Python::quoted(word) + ", ";
    for (const Result& result : results)
      by_target += fmt::format("        {}: {},\n", Python::quoted(result.target), result.call);
    return fmt::format(
        R"py("""Written by basisfit export. A row that the model cannot predict gives nan."""

from bisect import bisect
from datetime import datetime, timezone
from math import cos, exp, floor, isfinite, log, nan, pow, sin, sqrt
from unicodedata import normalize

_GAPS = ({})
{}
{}{}def predict(row):
    """row is a dict of the inputs, by their columns' names."""
    return {}
)py",
        gaps, remark_on_lags("# ") + tables, kPythonHelpers, functions,
        results.size() == 1 ? results.front().call : "{\n" + by_target + "    }");
  }

  static std::string in_lines(const std::string& text) { return wrapped(text, " \\\n        "); }

  // As a reading, so that the column's name is not broken into lines.
  std::string level_of(const Parameter& parameter, const Input& input) override {
    const auto [exact, caseless] = level_texts(*schema, input);
    const std::string of_exact = table_of(exact), of_caseless = table_of(caseless);
    readings_ += fmt::format("    {} = _level({}, {}, {}, row[{}])\n", parameter.name, of_exact,
                             of_caseless, input.levels.size(), Python::quoted(input.column()));
    return parameter.name;
  }

  Cell read(const Parameter& parameter, const Input& input) override {
    const std::string& name = parameter.name;
    const std::string cell = fmt::format("row[{}]", Python::quoted(input.column()));

    readings_ += input.reading == Reading::date
                     ? fmt::format("    {0}, {0}_offset = _date({1})\n", name, cell)
                     : fmt::format("    {} = _number({}{})\n", name, cell,
                                   input.notation.decimal == ',' ? ", True" : "");
    return {filled(input, name), name + "_offset"};
  }

  std::string table_of(const LevelTexts::Numbers& texts) {
    if (texts.empty()) return "{}";
    std::string entries;
    for (const auto& [text, level] : texts)
      entries += fmt::format("    {}: {},\n", Python::quoted(text), level);
    return table(
        [&](const std::string& name) { return fmt::format("{} = {{\n{}}}\n", name, entries); });
  }
  std::string table_of(std::span<const double> numbers) {
    return table([&](const std::string& name) {
      return wrapped(fmt::format("{} = [{}]\n", name, literals(numbers)), "\n    ");
    });
  }
  std::string entry(std::span<const double> numbers, const std::string& index) override {
    return fmt::format("{}[{}]", table_of(numbers), index);
  }
  std::string spline(std::span<const Code::Piece> pieces, const std::string& x) override {
    return fmt::format("_spline({}, {})", table_of(numbers_of(pieces)), x);
  }
  [[nodiscard]] std::string choice(const std::string& condition, const std::string& yes,
                                   const std::string& no) const override {
    return fmt::format("({} if {} else {})", yes, condition, no);
  }

  std::string readings_;
};

}  // namespace

std::string as_python(const ModelSet& models) { return Python(models).program(); }

}  // namespace basisfit
