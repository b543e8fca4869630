#include <fmt/format.h>
#include <fmt/ranges.h>

#include "export/export.h"
#include "export/language.h"
#include "model/model_code.h"

namespace basisfit {
namespace {

class C : public Language {
 public:
  using Language::Language;

  [[nodiscard]] std::string program(const Code& prediction) const override {
    std::vector<std::string> parameters;
    std::string tables, preparations;
    for (std::size_t j = 0; j < read_inputs(schema).size(); ++j) {
      const Input& input = schema.inputs[j];
      const std::string name = variable(j);
      parameters.push_back(input.is_category() ? fmt::format("const char *{}_text", name)
                                               : "double " + name);
      if (input.is_category()) {
        tables += level_function(j);
        preparations += fmt::format("  const double {0} = {0}_level({0}_text);\n", name);
      } else if (input.fill) {
        preparations += fmt::format("  if (isnan({0})) {0} = {1};\n", name, literal(*input.fill));
      }
      preparations += fmt::format("  (void){};\n", name);
    }
    return fmt::format(
        "/* Written by basisfit export. A date is days since 1970-01-01 UTC, and a missing value "
        "is NAN\n"
        "   or NULL. A level that the model cannot predict gives NAN. Link with -lm. */\n"
        "#include <math.h>\n#include <string.h>\n\n{}double predict({}) {{\n{}  return {};\n}}\n",
        tables, parameters.empty() ? "void" : fmt::format("{}", fmt::join(parameters, ", ")),
        preparations, spelled_in_lines(prediction, "\n      "));
  }

 private:
  [[nodiscard]] std::string level_function(std::size_t j) const {
    const Input& input = schema.inputs[j];
    std::string entries;
    for (std::size_t level = 0; level < input.levels.size(); ++level) {
      for (const std::string& text : spellings(input.levels[level]))
        entries += fmt::format("    {{{}, {}}},\n", octal_string(text), level);
    }
    return fmt::format(
        "static double {}_level(const char *text) {{\n"
        "  static const struct {{ const char *text; double level; }} levels[] = {{\n{}  }};\n"
        "  if (text == NULL || *text == 0) return {};\n"
        "  for (size_t k = 0; k < sizeof levels / sizeof *levels; ++k)\n"
        "    if (strcmp(text, levels[k].text) == 0) return levels[k].level;\n"
        "  return {};\n}}\n\n",
        variable(j), entries, input.fill.value_or(input.new_level()), input.new_level());
  }

  [[nodiscard]] std::string call(std::string_view function,
                                 const std::vector<std::string>& arguments) const override {
    return Language::call(function == "abs" ? "fabs" : function, arguments);
  }
  [[nodiscard]] std::string not_a_number() const override { return "NAN"; }
};

}  // namespace

std::string as_c(const Model& model) { return C(model.schema).program(code_of(model)); }

}  // namespace basisfit
