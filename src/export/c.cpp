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
  [[nodiscard]] std::string file(const std::string& result) const override {
    std::vector<std::string> declarations;
    std::string body;
    for (const auto& [name, reading, input] : parameters()) {
      declarations.push_back((reading == Reading::category ? "const char *" : "double ") + name);
      if (!input) body += fmt::format("  (void){};\n", name);
    }
    const auto require = [&](const std::vector<std::string>& all) {
      if (!all.empty()) body += fmt::format("  if (!{}) return NAN;\n", joined(all, "&&"));
    };
    require(preconditions);
    for (const auto& [name, value] : steps)
      body += fmt::format("  const double {} = {};\n", name, value);
    require(conditions);
    return "/* Written by basisfit export. A date is days since 1970-01-01 UTC, and its offset "
           "hours. A gap\n"
           "   is NAN or NULL. A row that the model cannot predict gives NAN. Link with -lm. */\n"
           "#include <math.h>\n#include <string.h>\n\n" +
           remark_on_lags("/* ", " */") +
           fmt::format("{}{}", has_levels_ ? kLevelFunction : "",
                       has_splines_ ? kSplineFunction : "") +
           wrapped(
               fmt::format(
                   "{}double predict({}) {{\n{}  return {};\n}}\n", tables,
                   declarations.empty() ? "void" : fmt::format("{}", fmt::join(declarations, ", ")),
                   body, result),
               "\n      ");
  }

  Cell read(const Parameter& parameter, const Input& input) override {
    if (!input.is_category()) return read_double(parameter, input, parameter.name);
    has_levels_ = true;
    const auto [exact, caseless] = level_texts(schema, input);
    const std::string name = table_name();
    tables += fmt::format("static const struct basisfit_text {}[] = {{\n", name);
    for (const auto* texts : {&exact, &caseless}) {
      for (const auto& [text, level] : *texts)
        tables +=
            fmt::format("  {{{}, {:d}, {}}},\n", octal_string(text), texts == &caseless, level);
    }
    tables += "};\n\n";
    return {
        define(fmt::format("basisfit_level({}, {}, {}, {})", name, exact.size() + caseless.size(),
                           input.levels.size(), parameter.name))};
  }

  std::string table_of(std::span<const double> numbers) {
    std::string name = table_name();
    tables += fmt::format("static const double {}[] = {{{}}};\n\n", name, literals(numbers));
    return name;
  }
  std::string entry(std::span<const double> table, const std::string& index) override {
    return fmt::format("{}[(int){}]", table_of(table), index);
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

std::string as_c(const Model& model) { return C(model).program(); }

}  // namespace basisfit
