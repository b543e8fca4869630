#include <fmt/format.h>
#include <boost/algorithm/string/replace.hpp>

#include <cmath>

#include "export/export.h"
#include "export/language.h"
#include "model/model_code.h"
#include "support/text.h"

namespace basisfit {
namespace {

class Sql : public Language {
 public:
  using Language::Language;

  [[nodiscard]] std::string program(const Code& prediction) const override {
    return spelled_in_lines(prediction, "\n  ") + "\n";
  }

 private:
  [[nodiscard]] std::string column(std::size_t input) const {
    return '"' + boost::replace_all_copy(schema.inputs[input].column(), "\"", "\"\"") + '"';
  }

  /// From ISO text, as the two databases have no function of dates in common. Whole numbers divide
  /// without remainder in both. Years start in March, so that the leap day comes last.
  [[nodiscard]] std::string days(std::size_t input) const {
    const auto field = [&](int start, int length) {
      return fmt::format("CAST('0' || substr(CAST({} AS TEXT), {}, {}) AS INTEGER)", column(input),
                         start, length);
    };
    const std::string year = fmt::format("({} - (14 - {}) / 12)", field(1, 4), field(6, 2));
    return fmt::format(
        "({0} * 1461 / 4 - {0} / 100 + {0} / 400 + (153 * (({1} + 9) % 12) + 2) / 5 + {2} - 719469"
        " + CAST(3600 * {3} + 60 * {4} + {5} AS DOUBLE PRECISION) / 86400)",
        year, field(6, 2), field(9, 2), field(12, 2), field(15, 2), field(18, 2));
  }

  [[nodiscard]] std::string number_input(std::size_t j) const override {
    const Input& input = schema.inputs[j];
    const std::string value = input.reading == Reading::date
                                  ? days(j)
                                  : fmt::format("CAST({} AS DOUBLE PRECISION)", column(j));
    return input.fill ? fmt::format("COALESCE({}, {})", value, literal(*input.fill)) : value;
  }

  [[nodiscard]] std::string choice(const std::string& condition, const std::string& yes,
                                   const std::string& no) const override {
    return fmt::format("CASE WHEN {0} THEN {1} WHEN NOT {0} THEN {2} END", condition, yes, no);
  }

  [[nodiscard]] std::string call(std::string_view function,
                                 const std::vector<std::string>& arguments) const override {
    return Language::call(function == "log" ? "ln" : function, arguments);
  }

  // Without an ELSE, so that NULL stays NULL.
  [[nodiscard]] std::string by_value(const std::string& x, std::span<const double> bounds,
                                     std::span<const Code> cases) const override {
    std::string text = "CASE";
    for (std::size_t k = 0; k < cases.size(); ++k) {
      text += fmt::format(" WHEN {} {} {} THEN {}", x, k < bounds.size() ? "<" : ">=",
                          literal(bounds[std::min(k, bounds.size() - 1)]),
                          std::isnan(cases[k]->value) ? not_a_number() : spelled(cases[k]));
    }
    return text + " END";
  }

  [[nodiscard]] std::string by_level(const Code& code) const override {
    const Input& input = schema.inputs[code->input];
    std::string text = "CASE " + (input.is_derived() ? spelled(code_of(*input.expression))
                                                     : fmt::format("COALESCE(CAST({} AS TEXT), '')",
                                                                   column(code->input)));
    for (std::size_t level = 0; level < input.levels.size(); ++level) {
      const std::string value = spelled(code->operands[level]);
      if (input.is_derived()) {
        text +=
            fmt::format(" WHEN {} THEN {}", typed_number(input.levels[level]).value_or(NAN), value);
        continue;
      }
      std::vector<std::string> all = spellings(input.levels[level]);
      if (input.fill == static_cast<double>(level)) all.emplace_back();
      for (const std::string& one : all)
        text += fmt::format(" WHEN '{}' THEN {}", boost::replace_all_copy(one, "'", "''"), value);
    }
    return text + (input.takes_new_levels ? " ELSE 0.0 END" : " END");
  }

  [[nodiscard]] std::string_view equals() const override { return "="; }
  [[nodiscard]] std::string not_a_number() const override { return "NULL"; }
};

}  // namespace

std::string as_sql(const Model& model) { return Sql(model.schema).program(code_of(model)); }

}  // namespace basisfit
