#include <fmt/format.h>
#include <nlohmann/json.hpp>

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


def predict(row):
    """row is a dict of the inputs, by their columns' names."""
    try:
        return _predict(row)
    except (ValueError, ArithmeticError):
        return nan


)py";

class Python : public Language {
 public:
  using Language::Language;

 private:
  /// A string in JSON is one in Python.
  static std::string quoted(const std::string& text) { return nlohmann::json(text).dump(); }

  [[nodiscard]] std::string file(const std::string& result) const override {
    std::string gaps, body;
    for (const std::string& word : gap_words(schema)) gaps += Python::quoted(word) + ", ";
    const auto require = [&](const std::vector<std::string>& all) {
      if (!all.empty())
        body += fmt::format("    if not {}:\n        return nan\n", joined(all, "and"));
    };
    require(preconditions);
    for (const auto& [name, value] : steps) body += fmt::format("    {} = {}\n", name, value);
    require(conditions);
    return fmt::format(
        R"py("""Written by basisfit export. A row that the model cannot predict gives nan."""

from bisect import bisect
from datetime import datetime, timezone
from math import cos, exp, floor, isfinite, log, nan, pow, sin, sqrt
from unicodedata import normalize

_GAPS = ({})
{}
{}def _predict(row):
{}{})py",
        gaps, remark_on_lags("# ") + tables, kPythonHelpers, readings_,
        in_lines(fmt::format("{}    return {}\n", body, result)));
  }

  static std::string in_lines(const std::string& text) { return wrapped(text, " \\\n        "); }

  Cell read(const Parameter& parameter, const Input& input) override {
    const std::string& name = parameter.name;
    const std::string cell = fmt::format("row[{}]", Python::quoted(input.column()));
    if (input.is_category()) {
      const auto [exact, caseless] = level_texts(schema, input);
      const std::string of_exact = table_of(exact), of_caseless = table_of(caseless);
      readings_ += fmt::format("    {} = _level({}, {}, {}, {})\n", name, of_exact, of_caseless,
                               input.levels.size(), cell);
      return {name};
    }
    readings_ += input.reading == Reading::date
                     ? fmt::format("    {0}, {0}_offset = _date({1})\n", name, cell)
                     : fmt::format("    {} = _number({}{})\n", name, cell,
                                   input.notation.decimal == ',' ? ", True" : "");
    return {filled(input, name), name + "_offset"};
  }

  std::string table_of(const LevelTexts::Numbers& texts) {
    if (texts.empty()) return "{}";
    std::string name = table_name();
    tables += name + " = {\n";
    for (const auto& [text, level] : texts)
      tables += fmt::format("    {}: {},\n", Python::quoted(text), level);
    tables += "}\n";
    return name;
  }
  std::string table_of(std::span<const double> numbers) {
    std::string name = table_name();
    tables += wrapped(fmt::format("{} = [{}]\n", name, literals(numbers)), "\n    ");
    return name;
  }
  std::string entry(std::span<const double> table, const std::string& index) override {
    return fmt::format("{}[{}]", table_of(table), index);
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

std::string as_python(const Model& model) { return Python(model).program(); }

}  // namespace basisfit
