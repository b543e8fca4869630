#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "export/export.h"
#include "export/language.h"
#include "model/model_code.h"

namespace basisfit {
namespace {

class Gnuplot : public Language {
 public:
  using Language::Language;

  [[nodiscard]] std::string program(const Code& prediction) const override {
    constexpr std::size_t kMostParameters = 12;
    std::vector<std::string> parameters;
    std::string text =
        "# Written by basisfit export. A date is days since 1970-01-01 UTC. A level that the "
        "model\n# cannot predict gives NaN.\n";
    for (std::size_t j = 0; j < read_inputs(schema).size(); ++j) {
      if (schema.inputs[j].is_category()) text += level_function(j);
      if (j < kMostParameters) {
        parameters.push_back(variable(j));
      } else {
        text += fmt::format("# gnuplot allows no more parameters, so set the variable {} first.\n",
                            variable(j));
      }
    }
    if (parameters.empty()) parameters.emplace_back("x");
    return text + fmt::format("predict({}) = {}\n", fmt::join(parameters, ", "),
                              spelled_in_lines(prediction, " \\\n  "));
  }

 private:
  [[nodiscard]] std::string level_function(std::size_t j) const {
    const Input& input = schema.inputs[j];
    std::string cases = input.fill ? fmt::format(" \\\n  text eq \"\" ? {} :", *input.fill) : "";
    for (std::size_t level = 0; level < input.levels.size(); ++level) {
      for (const std::string& text : spellings(input.levels[level]))
        cases += fmt::format(" \\\n  text eq {} ? {} :", octal_string(text), level);
    }
    return fmt::format("{}_level(text) ={} {}\n", variable(j), cases, input.levels.size());
  }

  // Whole numbers would divide without remainder.
  [[nodiscard]] std::string number_input(std::size_t j) const override {
    const std::optional<double>& fill = schema.inputs[j].fill;
    const std::string value = fmt::format("real({})", variable(j));
    return fill ? choice(fmt::format("{0} == {0}", variable(j)), value, literal(*fill)) : value;
  }
  [[nodiscard]] std::string level_input(std::size_t j) const override {
    return fmt::format("{0}_level({0})", variable(j));
  }

  // A negative base has a real power only if the exponent is written as a whole number.
  [[nodiscard]] std::string power(const std::string& base, const Code& exponent) const override {
    const bool is_whole =
        exponent.is(std::round(exponent->value)) && std::abs(exponent->value) < 1e9;
    return is_whole ? fmt::format("({}**({:.0f}))", base, exponent->value)
                    : fmt::format("real({}**{})", base, spelled(exponent));
  }
  [[nodiscard]] std::string call(std::string_view function,
                                 const std::vector<std::string>& arguments) const override {
    const std::string text = Language::call(function, arguments);
    return function == "floor" ? "real(" + text + ")" : text;
  }
  [[nodiscard]] std::string not_a_number() const override { return "NaN"; }
};

}  // namespace

std::string as_gnuplot(const Model& model) { return Gnuplot(model.schema).program(code_of(model)); }

}  // namespace basisfit
