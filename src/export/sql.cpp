#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>

#include "export/cell_texts.h"
#include "export/export.h"
#include "export/language.h"
#include "support/text.h"

namespace basisfit {
namespace {

/// Between two of `mark`, with that doubled inside.
std::string between(char mark, std::string_view text) {
  std::string result{mark};
  for (const char c : text) result.append(c == mark ? 2 : 1, c);
  return result + mark;
}

/// What SQLite and PostgreSQL have in common. SQLite casts any text to a number, and takes an
/// unknown column for text, so each cell is first checked as text.
class Sql : public Language {
 public:
  using Language::Language;

 private:
  static constexpr std::size_t kLongestCompiled = 10'000;

  [[nodiscard]] std::string file(std::span<const Result> results) const override {
    if (results.size() == 1) return wrapped(results.front().call, "\n  ") + "\n";
    std::string columns;
    for (const Result& result : results)
      columns += fmt::format("{}{} AS {}", columns.empty() ? "" : ",\n", result.call,
                             between('"', "prediction_" + result.target));
    return wrapped(columns, "\n  ") + "\n";
  }

  [[nodiscard]] std::string_view no_number() const override { return "NULL"; }

  // Without a step, as SQLite's parser has little room left for another subquery.
  std::string by_group(const std::string& number, std::span<const double> keys,
                       std::span<const std::string> calls) override {
    const std::string cases = by_key(number, keys, calls, "NULL");
    return cases.size() <= kLongestCompiled ? cases : without_jit("SELECT " + cases);
  }

  // A step goes into the first subquery after those of the steps that it uses. OFFSET keeps the
  // databases from writing it out again at each use.
  std::string function(const std::string&, const std::string& result, bool) override {
    constexpr std::string_view kPrefix = "basisfit_";
    std::vector<std::size_t> layer_of(1);
    std::vector<std::vector<std::string>> layers;
    for (const auto& [name, value] : steps) {
      std::size_t layer = 0;
      for (std::size_t at = value.find(kPrefix); at != value.npos;
           at = value.find(kPrefix, at + 1)) {
        const std::size_t used = std::strtoul(value.c_str() + at + kPrefix.size(), nullptr, 10);
        if (used < layer_of.size()) layer = std::max(layer, layer_of[used]);
      }
      layer_of.push_back(layer + 1);
      layers.resize(std::max(layers.size(), layer + 1));
      layers[layer].push_back(fmt::format("{} AS {}", value, name));
    }
    const auto provided = [&](const std::vector<std::string>& all, const std::string& value) {
      return all.empty() ? value
                         : fmt::format("CASE WHEN {}\nTHEN {} END", joined(all, "AND"), value);
    };
    if (layers.empty()) return provided(preconditions, provided(conditions, result));
    std::string rest;
    for (std::size_t k = 0; k < layers.size(); ++k) {
      rest += fmt::format(
          ",\nbasisfit_steps{} AS (SELECT *,\n  {}\n  FROM basisfit_steps{} WHERE basisfit_0 = 1 "
          "LIMIT 1 OFFSET 0)",
          k + 1, fmt::join(layers[k], ",\n  "), k);
    }
    rest += fmt::format("\nSELECT {} FROM basisfit_steps{}", provided(conditions, result),
                        layers.size());
    const auto query = [&](const std::string& is_readable) {
      return fmt::format("WITH basisfit_steps0 AS (SELECT {} AS basisfit_0 LIMIT 1 OFFSET 0){}",
                         is_readable, rest);
    };
    const std::string plain = provided(preconditions, "(" + query("1") + ")");
    return plain.size() <= kLongestCompiled ? plain
                                            : without_jit(query(provided(preconditions, "1")));
  }

  /// The query in brackets. PostgreSQL compiles what it expects to be slow, which for a long
  /// expression takes far longer than running it. It expects LIMIT 1 of a hundred rows to cost a
  /// hundredth, and never reads the rows after the first.
  static std::string without_jit(const std::string& query) {
    constexpr std::size_t kUnreadRows = 100;
    return fmt::format("({}\nUNION ALL SELECT NULL FROM (VALUES {}) AS basisfit_unread LIMIT 1)",
                       query, fmt::join(std::vector<std::string_view>(kUnreadRows, "(0)"), ", "));
  }

  Cell read(const Parameter&, const Input& input) override {
    const std::string column = between('"', input.column());
    const std::string text = text_of(input);
    std::vector<std::string> words;
    for (const std::string& word : gap_words(*schema)) words.push_back(between('\'', folded(word)));
    words.erase(std::unique(words.begin(), words.end()), words.end());
    const std::string is_gap =
        fmt::format("lower(COALESCE({}, '')) IN ({})", text, fmt::join(words, ", "));
    if (input.reading == Reading::date) return date(input, text, is_gap);

    const std::string number = fmt::format("CAST({} AS DOUBLE PRECISION)", column);
    const std::string is_number = holds_number(text, input.notation.decimal == ',');
    preconditions.push_back(input.fill ? fmt::format("({} OR {})", is_gap, is_number) : is_number);
    const std::vector<double> gaps = gap_numbers(*schema);
    std::string value = number;
    for (const double gap : gaps) value = fmt::format("NULLIF({}, {})", value, literal(gap));
    if (input.fill)
      return {define(fmt::format("COALESCE(CASE WHEN NOT {} THEN {} END, {})", is_gap, value,
                                 literal(*input.fill)))};
    if (!gaps.empty()) conditions.push_back(is_finite(value));
    return {number};
  }

  /// Without its sign and digits, a plain number is a point, an exponent's letter, both or nothing.
  /// Where commas are decimal, 1.200 may be a thousand times what it seems.
  static std::string holds_number(const std::string& text, bool has_decimal_comma) {
    return fmt::format(
        "(rtrim(ltrim(ltrim(ltrim(ltrim({0}, '+-'), '0123456789'), '.'), '0123456789'), "
        "'0123456789') "
        "IN ('', 'e', 'e+', 'e-', 'E', 'E+', 'E-') AND "
        "substr(ltrim({0}, '+-.') || 'x', 1, 1) BETWEEN '0' AND '9' AND {0} NOT LIKE '%..%' AND "
        "{0} NOT LIKE '--%'{1})",
        text, has_decimal_comma ? fmt::format(" AND {} NOT LIKE '%.___'", text) : "");
  }

  static std::string text_of(const Input& input) {
    return fmt::format("trim(CAST({} AS TEXT))", between('"', input.column()));
  }

  std::string level_of(const Parameter&, const Input& input) override {
    auto [exact, caseless] = level_texts(*schema, input);
    exact.emplace(input.column(),
                  input.levels.size() + 1);  // SQLite's value for an unknown column.
    const auto lookup = [](const LevelTexts::Numbers& texts, const std::string& key,
                           const std::string& otherwise) {
      std::string cases;
      for (const auto& [one, level] : texts)
        cases += fmt::format(" WHEN {} THEN {}", between('\'', one), level);
      return texts.empty() ? otherwise
                           : fmt::format("CASE {}{} ELSE {} END", key, cases, otherwise);
    };
    const std::string key = fmt::format("COALESCE({}, '')", text_of(input));
    return lookup(exact, key,
                  lookup(caseless, "lower(" + key + ")", std::to_string(input.levels.size())));
  }

  /// From ISO text, as the two databases have no function of dates in common. Whole numbers divide
  /// without remainder in both. Years start in March, so that the leap day comes last.
  Cell date(const Input& input, const std::string& cell, const std::string& is_gap) {
    const std::string given = define(cell);
    const std::string text =
        define(fmt::format("CASE WHEN length({0}) IN (6, 8) THEN substr({0}, 1, 4) || '-' || "
                           "substr({0}, 5, 2) || '-' || "
                           "substr({0} || '01', 7, 2) ELSE {0} END",
                           given));
    std::string zeros = text;
    for (char digit = '1'; digit <= '9'; ++digit)
      zeros = fmt::format("replace({}, '{}', '0')", zeros, digit);
    const std::string shape = define(zeros),
                      zone = define(fmt::format("ltrim(substr({}, 12), '0123456789:.')", text));
    const std::string time = fmt::format(
        "substr(substr({0}, 12), 1, length(substr({0}, 12)) - length({1}))", shape, zone);
    const std::string valid = define(fmt::format(
        "CASE WHEN substr({0}, 1, 11) IN ('0000-00-00', '0000-00-00T', '0000-00-00 ') AND "
        "{1} IN ('', '00:00', '00:00:00') OR substr({0}, 1, 11) IN ('0000-00-00T', '0000-00-00 ') "
        "AND rtrim({1}, '0') = '00:00:00.' THEN CASE WHEN ltrim(substr({0}, 12), '0:.') IN ('', "
        "'Z', '+00', '-00', "
        "'+00:00', '-00:00') THEN substr({2}, 1, length({2}) - length({3})) END END",
        shape, time, text, zone));
    const auto field = [&](const std::string& of, int start, int length) {
      return fmt::format("CAST('0' || substr({}, {}, {}) AS INTEGER)", of, start, length);
    };
    const std::string year = define(field(valid, 1, 4)), month = define(field(valid, 6, 2)),
                      day = define(field(valid, 9, 2));
    const std::string hour = define(field(valid, 12, 2)), minute = define(field(valid, 15, 2));
    const std::string second =
        define(fmt::format("CAST('0' || substr({}, 18) AS DOUBLE PRECISION)", valid));
    const std::string offset =
        define(fmt::format("CASE WHEN {0} IS NULL THEN 0 ELSE CASE WHEN {1} LIKE '-%' THEN -60 "
                           "ELSE 60 END * (60 * {2} + {3}) END",
                           valid, zone, field(zone, 2, 2), field(zone, 5, 2)));
    const std::string march_year = fmt::format("({} - (14 - {}) / 12)", year, month);
    const std::string days = fmt::format(
        "CASE WHEN {1} BETWEEN 1 AND 12 AND {2} BETWEEN 1 AND CASE WHEN {1} <> 2 THEN 30 + ({1} + "
        "{1} / 8) % 2 "
        "WHEN {7} % 4 = 0 AND ({7} % 100 <> 0 OR {7} % 400 = 0) THEN 29 ELSE 28 END AND {3} < 24 "
        "AND {4} < 60 AND {5} < 61 "
        "THEN {0} * 1461 / 4 - {0} / 100 + {0} / 400 + (153 * (({1} + 9) % 12) + 2) / 5 + {2} - "
        "719469 "
        "+ (3600 * {3} + 60 * {4} + {5} - {6}) / 86400 END",
        march_year, month, day, hour, minute, second, offset, year);
    const std::string value =
        define(input.fill ? choice(is_gap, literal(*input.fill), days) : days);
    conditions.push_back(is_finite(value));
    return {value, fmt::format("(CAST({} AS DOUBLE PRECISION) / 86400)", offset)};
  }

  std::string entry(std::span<const double> numbers, const std::string& index) override {
    std::string text = "(CASE " + index;
    for (std::size_t k = 0; k < numbers.size(); ++k) {
      if (k == 0 || numbers[k] != 0)
        text += fmt::format(" WHEN {} THEN {}", k, literal(numbers[k]));
    }
    return fmt::format("{} ELSE CAST(0 AS DOUBLE PRECISION) END)", text);
  }

  std::string spline(std::span<const Code::Piece> pieces, const std::string& operand) override {
    const std::string x = define(operand);
    std::string text = "(CASE";
    for (std::size_t k = 0; k < pieces.size(); ++k) {
      const auto& [start, length, c] = pieces[k];
      text += k + 1 < pieces.size()
                  ? fmt::format(" WHEN {} < {} THEN ", x, literal(pieces[k + 1].start))
                  : " ELSE ";
      const std::string t = fmt::format("({} - {}) / {}", x, literal(start), literal(length));
      text += c[2] == 0 && c[3] == 0 ? fmt::format("{} + {} * {}", c[0], t, literal(c[1]))
                                     : fmt::format("{1} + {0} * ({2} + {0} * ({3} + {0} * {4}))", t,
                                                   c[0], c[1], c[2], literal(c[3]));
    }
    return text + " END)";
  }

  [[nodiscard]] std::string by_key(const std::string& x, std::span<const double> keys,
                                   std::span<const std::string> cases,
                                   const std::string& otherwise) const override {
    std::string text = "(CASE " + x;
    for (std::size_t k = 0; k < keys.size(); ++k)
      text += fmt::format(" WHEN {} THEN {}", keys[k], cases[k]);
    return fmt::format("{} ELSE {} END)", text, otherwise);
  }
  [[nodiscard]] std::string choice(const std::string& condition, const std::string& yes,
                                   const std::string& no) const override {
    return fmt::format("(CASE WHEN {} THEN {} ELSE {} END)", condition, yes, no);
  }
  [[nodiscard]] std::string call(std::string_view function,
                                 const std::vector<std::string>& arguments) const override {
    return Language::call(function == "log" ? "ln" : function, arguments);
  }
  [[nodiscard]] std::string is_finite(const std::string& x) const override {
    return fmt::format("abs({}) < 1e308", x);
  }
  [[nodiscard]] std::string_view equals() const override { return "="; }
};

}  // namespace

std::string as_sql(const ModelSet& models) { return Sql(models).program(); }

}  // namespace basisfit
