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
/// unknown column for text, so each cell is first checked as text. PostgreSQL compiles long
/// queries, which takes minutes unless their numbers are in tables.
class Sql : public Language {
 public:
  using Language::Language;

 private:
  // A step goes into the first subquery after those of the steps that it uses. OFFSET keeps the
  // databases from writing it out again at each use.
  [[nodiscard]] std::string file(const std::string& result) const override {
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
    std::string query;
    for (std::size_t k = 0; k < layers.size(); ++k) {
      query += fmt::format("{} basisfit_steps{} AS (SELECT {}\n  {}{} LIMIT 1 OFFSET 0)",
                           k == 0 ? "(WITH" : ",\n", k + 1, k == 0 ? "" : "*,",
                           fmt::join(layers[k], ",\n  "),
                           k == 0 ? "" : fmt::format(" FROM basisfit_steps{}", k));
    }
    const std::string value = provided(conditions, result);
    return wrapped(provided(preconditions, layers.empty()
                                               ? value
                                               : fmt::format("{}\nSELECT {} FROM basisfit_steps{})",
                                                             query, value, layers.size())),
                   "\n  ") +
           "\n";
  }

  Cell read(const Parameter&, const Input& input) override {
    const std::string column = between('"', input.column());
    const std::string text = fmt::format("trim(CAST({} AS TEXT))", column);
    if (input.is_category()) return {level(input, text)};
    std::vector<std::string> words;
    for (const std::string& word : gap_words(schema)) words.push_back(between('\'', folded(word)));
    words.erase(std::unique(words.begin(), words.end()), words.end());
    const std::string is_gap =
        fmt::format("lower(COALESCE({}, '')) IN ({})", text, fmt::join(words, ", "));
    if (input.reading == Reading::date) return date(input, text, is_gap);

    const std::string number = fmt::format("CAST({} AS DOUBLE PRECISION)", column);
    const std::string is_number = holds_number(text, input.notation.decimal == ',');
    preconditions.push_back(input.fill ? fmt::format("({} OR {})", is_gap, is_number) : is_number);
    const std::vector<double> gaps = gap_numbers(schema);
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

  std::string level(const Input& input, const std::string& text) {
    auto [exact, caseless] = level_texts(schema, input);
    exact.emplace(input.column(),
                  input.levels.size() + 1);  // SQLite's value for an unknown column.
    const auto lookup = [](const LevelTexts::Numbers& texts, const std::string& key) {
      std::vector<std::string> rows;
      for (const auto& [one, level] : texts)
        rows.push_back(fmt::format("({}, {})", between('\'', one), level));
      return fmt::format(
          "(SELECT basisfit_texts.column2 FROM (VALUES {}) AS basisfit_texts WHERE "
          "basisfit_texts.column1 = {})",
          fmt::join(rows, ", "), key);
    };
    const std::string key = define(fmt::format("COALESCE({}, '')", text));
    return define(fmt::format("COALESCE({}, {}{})", lookup(exact, key),
                              caseless.empty() ? "" : lookup(caseless, "lower(" + key + ")") + ", ",
                              input.levels.size()));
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

  std::string entry(std::span<const double> table, const std::string& index) override {
    std::vector<std::string> rows;
    for (const double value : table)
      rows.push_back(
          fmt::format("({}, {})", rows.size(), rows.empty() ? as_double(value) : literal(value)));
    return fmt::format(
        "(SELECT basisfit_entries.column2 FROM (VALUES {}) AS basisfit_entries WHERE "
        "basisfit_entries.column1 = {})",
        fmt::join(rows, ", "), index);
  }

  // Each row is a piece's start, its length, its coefficients, and the ends between which it holds.
  std::string spline(std::span<const Code::Piece> pieces, const std::string& x) override {
    std::vector<std::string> rows;
    for (std::size_t k = 0; k < pieces.size(); ++k) {
      std::vector<double> numbers = numbers_of(pieces.subspan(k, 1));
      numbers.insert(numbers.end(), {k == 0 ? -1e308 : pieces[k].start,
                                     k + 1 == pieces.size() ? 1e308 : pieces[k + 1].start});
      std::vector<std::string> typed;  // The first row decides the columns' types.
      std::ranges::transform(numbers, std::back_inserter(typed), as_double);
      rows.push_back(k == 0 ? fmt::format("({})", fmt::join(typed, ", "))
                            : "(" + literals(numbers) + ")");
    }
    return fmt::format(
        "(SELECT {0}3 + {1} * ({0}4 + {1} * ({0}5 + {1} * {0}6)) FROM (VALUES {3}) AS "
        "basisfit_pieces "
        "WHERE {2} >= {0}7 AND {2} < {0}8)",
        "basisfit_pieces.column",
        "((" + x + " - basisfit_pieces.column1) / basisfit_pieces.column2)", x,
        fmt::join(rows, ", "));
  }

  static std::string as_double(double value) {
    return fmt::format("CAST({} AS DOUBLE PRECISION)", value);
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

std::string as_sql(const Model& model) { return Sql(model).program(); }

}  // namespace basisfit
