#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "export/export.h"
#include "export/language.h"
#include "model/model_code.h"

namespace basisfit {
namespace {

class Python : public Language {
 public:
  using Language::Language;

  [[nodiscard]] std::string program(const Code& prediction) const override {
    std::string tables, preparations;
    for (std::size_t j = 0; j < read_inputs(schema).size(); ++j) {
      const Input& input = schema.inputs[j];
      std::string cell = fmt::format("row[{}]", Python::quoted(input.column()));
      std::string value =
          fmt::format("{}({})", input.reading == Reading::date ? "_days" : "float", cell);
      if (input.is_category()) {
        tables += level_table(j);
        value = fmt::format("_{}.get(str({}).strip(), {})", variable(j), cell, input.levels.size());
      }
      if (input.fill)
        value = fmt::format("{} if _is_missing({}) else {}", literal(*input.fill), cell, value);
      preparations += fmt::format("    {} = {}\n", variable(j), value);
    }
    return fmt::format(
        R"("""Written by basisfit export. A level that the model cannot predict gives nan."""

from datetime import datetime, timezone
from math import cos, exp, floor, log, nan, pow, sin, sqrt

{}
def _is_missing(value):
    return value is None or value != value or value in {}


def _days(date):
    """Of a date, a datetime or ISO text; in UTC unless it has a zone."""
    time = datetime.fromisoformat(str(date).replace("Z", "+00:00"))
    return time.replace(tzinfo=time.tzinfo or timezone.utc).timestamp() / 86400


def predict(row):
    """row is a dict of the inputs, by their columns' names."""
{}    return {}
)",
        tables, schema.default_missing_words ? R"(("", "NA"))" : R"(("",))", preparations,
        spelled_in_lines(prediction, "\n        "));
  }

 private:
  /// A string in JSON is one in Python.
  static std::string quoted(const std::string& text) { return nlohmann::json(text).dump(); }

  [[nodiscard]] std::string level_table(std::size_t j) const {
    std::string entries;
    for (std::size_t level = 0; level < schema.inputs[j].levels.size(); ++level) {
      for (const std::string& text : spellings(schema.inputs[j].levels[level]))
        entries += fmt::format("    {}: {},\n", Python::quoted(text), level);
    }
    return fmt::format("_{} = {{\n{}}}\n\n", variable(j), entries);
  }

  [[nodiscard]] std::string choice(const std::string& condition, const std::string& yes,
                                   const std::string& no) const override {
    return fmt::format("({} if {} else {})", yes, condition, no);
  }
  [[nodiscard]] std::string not_a_number() const override { return "nan"; }
};

}  // namespace

std::string as_python(const Model& model) { return Python(model.schema).program(code_of(model)); }

}  // namespace basisfit
