#include <fmt/format.h>
#include <fmt/ranges.h>

#include "export/cell_texts.h"
#include "export/export.h"
#include "export/language.h"

namespace basisfit {
namespace {

constexpr std::string_view kLevelFunction =
    R"(struct basisfit_text { const char *text; int is_caseless, level; };

static int basisfit_level(const struct basisfit_text *texts, int count, int of_new, const char *text) {
  size_t length, at;
  if (text == NULL) text = "";
  text += strspn(text, " \t");
  for (length = strlen(text); length > 0 && strchr(" \t", text[length - 1]);) --length;
  for (; count > 0; --count, ++texts) {
    for (at = 0; at < length; ++at) {
      const int is_upper = texts->is_caseless && text[at] >= 'A' && text[at] <= 'Z';
      if ((is_upper ? text[at] - 'A' + 'a' : text[at]) != texts->text[at]) break;
    }
    if (at == length && texts->text[at] == 0) return texts->level;
  }
  return of_new;
}

)";

constexpr std::string_view kSplineFunction =
    R"(/* Each piece is its start, its length and the four coefficients of a cubic. */
static double basisfit_spline(const double *piece, int count, double x) {
  while (count > 1) {
    const int half = count / 2;
    if (x >= piece[6 * half]) piece += 6 * half;
    count -= half;
  }
  x = (x - piece[0]) / piece[1];
  return piece[2] + x * (piece[3] + x * (piece[4] + x * piece[5]));
}

)";

class C : public Language {
 public:
  using Language::Language;

 private:
  std::string function(const std::string& name, const std::string& result,
                       bool is_public) override {
    std::vector<std::string> declarations, arguments;
    std::string body;
    for (const Parameter& parameter : parameters) {
      declarations.push_back((parameter.reading == Reading::category ? "const char *" : "double ") +
                             parameter.name);
      arguments.push_back(parameter.name);
      if (!parameter.input || result == no_number())
        body += fmt::format("  (void){};\n", parameter.name);
    }
    const auto require = [&](const std::vector<std::string>& all) {
      if (!all.empty()) body += fmt::format("  if (!{}) return NAN;\n", joined(all, "&&"));
    };
    require(preconditions);
    for (const Step& step : steps)
      body += fmt::format("  const double {} = {};\n", step.name, step.value);
    require(conditions);
    functions += fmt::format(
        "{}double {}({}) {{\n{}  return {};\n}}\n{}", is_public ? "" : "static ", name,
        declarations.empty() ? "void" : fmt::format("{}", fmt::join(declarations, ", ")), body,
        result, is_public ? "" : "\n");
    return Language::call(name, arguments);
  }

  [[nodiscard]] std::string_view no_number() const override { return "NAN"; }

  [[nodiscard]] std::string file(std::span<const Result>) const override {
    return "/* Written by basisfit export. A date is days since 1970-01-01 UTC, and its offset "
           "hours. A gap\n"
           "   is NAN or NULL. A row that the model cannot predict gives NAN. Link with -lm. */\n"
           "#include <math.h>\n#include <string.h>\n\n" +
           remark_on_lags("/* ", " */") +
           fmt::format("{}{}", has_levels_ ? kLevelFunction : "",
                       has_splines_ ? kSplineFunction : "") +
           wrapped(tables + functions, "\n      ");
  }

  Cell read(const Parameter& parameter, const Input& input) override {
    return read_double(parameter, input, parameter.name);
  }

  std::string level_of(const Parameter& parameter, const Input& input) override {
    has_levels_ = true;
    const auto [exact, caseless] = level_texts(*schema, input);
    std::string entries;
    for (const auto* texts : {&exact, &caseless}) {
      for (const auto& [text, level] : *texts)
        entries +=
            fmt::format("  {{{}, {:d}, {}}},\n", octal_string(text), texts == &caseless, level);
    }
    const auto declare = [&](const std::string& name) {
      return fmt::format("static const struct basisfit_text {}[] = {{\n{}}};\n\n", name, entries);
    };
    return fmt::format("basisfit_level({}, {}, {}, {})", table(declare),
                       exact.size() + caseless.size(), input.levels.size(), parameter.name);
  }

  std::string table_of(std::span<const double> numbers) {
    return table([&](const std::string& name) {
      return fmt::format("static const double {}[] = {{{}}};\n\n", name, literals(numbers));
    });
  }
  std::string entry(std::span<const double> numbers, const std::string& index) override {
    return fmt::format("{}[(int){}]", table_of(numbers), index);
  }
  std::string spline(std::span<const Code::Piece> pieces, const std::string& x) override {
    has_splines_ = true;
    return fmt::format("basisfit_spline({}, {}, {})", table_of(numbers_of(pieces)), pieces.size(),
                       x);
  }
  [[nodiscard]] std::string call(std::string_view function,
                                 const std::vector<std::string>& arguments) const override {
    return Language::call(function == "abs" ? "fabs" : function, arguments);
  }

  bool has_levels_ = false, has_splines_ = false;
};

}  // namespace

std::string as_c(const ModelSet& models) { return C(models).program(); }

}  // namespace basisfit
