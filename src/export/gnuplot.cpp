#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "export/cell_texts.h"
#include "export/export.h"
#include "export/language.h"
#include "support/text.h"

namespace basisfit {
namespace {

class Gnuplot : public Language {
 public:
  using Language::Language;

 private:
  static constexpr std::size_t kMostParameters = 12;

  [[nodiscard]] std::string file(std::span<const Result>) const override {
    std::string text =
        "# Written by basisfit export. A date is days since 1970-01-01 UTC, and its offset hours. "
        "A row\n"
        "# that the model cannot predict gives NaN.\n" +
        remark_on_lags("# ");
    for (std::size_t k = kMostParameters; k < parameters.size(); ++k) {
      if (parameters[k].input || parameters[k].reading == Reading::utc_offset)
        text += fmt::format("# gnuplot allows no more parameters, so set the variable {} first.\n",
                            parameters[k].name);
    }
    return text + wrapped(tables + functions, " \\\n  ");
  }

  [[nodiscard]] std::string_view no_number() const override { return "NaN"; }

  // A comma runs the assignments before it in turn.
  std::string function(const std::string& name, const std::string& result, bool) override {
    std::vector<std::string> names(std::clamp<std::size_t>(parameters.size(), 1, kMostParameters),
                                   "x");
    for (std::size_t k = 0; k < std::min(names.size(), parameters.size()); ++k)
      names[k] = parameters[k].name;
    const auto provided = [&](const std::vector<std::string>& all, const std::string& value) {
      return all.empty() ? value : choice(joined(all, "&&"), value, "NaN");
    };
    std::string assignments;
    for (const Step& step : steps) assignments += fmt::format("{} = {}, ", step.name, step.value);
    const std::string body =
        provided(preconditions, fmt::format("({}{})", assignments, provided(conditions, result)));
    std::string call = Language::call(name, names);
    functions += fmt::format("{} = {}\n", call, body);
    return call;
  }

  // Whole numbers would divide without remainder.
  Cell read(const Parameter& parameter, const Input& input) override {
    return read_double(parameter, input, fmt::format("real({})", parameter.name));
  }

  // There is no function for lower case.
  std::string level_of(const Parameter& parameter, const Input& input) override {
    auto [texts, caseless] = level_texts(*schema, input);
    for (const auto& [text, level] : caseless) {
      for (const std::string& other : plain_casings(text)) texts.emplace(other, level);
    }
    std::vector<std::string> cases;
    for (const auto& [text, level] : texts)
      cases.push_back(fmt::format("(text eq {}) * {}", octal_string(text),
                                  static_cast<std::ptrdiff_t>(level - input.levels.size())));
    const auto declare = [&](const std::string& name) {
      return fmt::format("{}(text) = {} + {}\n", name, input.levels.size(), joined(cases, "+"));
    };
    return fmt::format("{}(trim({}))", table(declare), parameter.name);
  }

  std::string table_of(std::span<const double> numbers) {
    return table([&](const std::string& name) {
      return fmt::format("array {}[{}] = [{}]\n", name, numbers.size(), literals(numbers));
    });
  }
  std::string entry(std::span<const double> numbers, const std::string& index) override {
    return fmt::format("{}[{} + 1]", table_of(numbers), index);
  }
  std::string spline(std::span<const Code::Piece> pieces, const std::string& x) override {
    const std::string name = table_of(numbers_of(pieces));
    tables += fmt::format(
        "{0}_piece(k, t) = {0}[k + 3] + t * ({0}[k + 4] + t * ({0}[k + 5] + t * {0}[k + 6]))\n"
        "{0}_from(k, x) = {0}_piece(k, (x - {0}[k + 1]) / {0}[k + 2])\n"
        "{0}_at(x) = {0}_from(6 * int(sum [basisfit_k = 1:{1}] (x >= {0}[6 * basisfit_k + 1])), "
        "x)\n",
        name, pieces.size() - 1);
    return fmt::format("{}_at({})", name, x);
  }

  // A negative base has a real power only if the exponent is written as a whole number.
  [[nodiscard]] std::string power(const std::string& base, const Code& exponent,
                                  const std::string& spelled_exponent) const override {
    const bool is_whole =
        exponent.is(std::round(exponent->value)) && std::abs(exponent->value) < 1e9;
    if (is_whole) return fmt::format("({}**({:.0f}))", base, exponent->value);
    return choice(fmt::format("{0} >= 0 || {1} == floor({1})", base, spelled_exponent),
                  fmt::format("real({}**{})", base, spelled_exponent), "NaN");
  }
  // Outside their domains these would give complex numbers, or stop the script.
  [[nodiscard]] std::string call(std::string_view function,
                                 const std::vector<std::string>& arguments) const override {
    const std::string text = Language::call(function, arguments);
    if (function == "log" || function == "sqrt")
      return choice(arguments[0] + (function == "log" ? " > 0" : " >= 0"), text, "NaN");
    return function == "floor" ? "real(" + text + ")" : text;
  }
  [[nodiscard]] std::string is_finite(const std::string& x) const override {
    return fmt::format("abs({}) < 1e308", x);
  }
};

}  // namespace

std::string as_gnuplot(const ModelSet& models) { return Gnuplot(models).program(); }

}  // namespace basisfit
