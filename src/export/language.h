#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <functional>
#include "model/model_code.h"
#include "model/model_set.h"

namespace basisfit {

/// Writes predictions in one language. A model becomes a function: steps that each name a value,
/// conditions without which there is no prediction, and the result. What is here suits languages
/// that look like C. Users' text goes only into string literals and quoted names, and never into a
/// comment.
class Language {
 public:
  /// The models must outlive it.
  explicit Language(const ModelSet& models);
  virtual ~Language() = default;

  /// The whole file.
  [[nodiscard]] std::string program() &&;

 protected:
  /// What the program is given. A column that the model does not use has no input.
  struct Parameter {
    std::string name;
    Reading reading;
    std::optional<std::size_t> input;
  };
  /// A cell as arithmetic can use it: a number, days and their UTC offset, or a level's number.
  struct Cell {
    std::string value, utc_offset = "0.0";
  };
  struct Step {
    std::string name, value;
  };

  /// How the prediction of one target is had.
  struct Result {
    std::string name;  ///< Of its function.
    std::string target, call;
  };

  [[nodiscard]] virtual std::string file(std::span<const Result> results) const = 0;
  /// Makes the steps and conditions so far a function of all parameters. Returns a call of it.
  virtual std::string function(const std::string& name, const std::string& result,
                               bool is_public) = 0;
  /// The number of a category's level. A gap is filled, or has the number after that of a new
  /// level.
  virtual std::string level_of(const Parameter& parameter, const Input& input) = 0;
  /// Any other input. A gap is filled, or else fails a precondition.
  virtual Cell read(const Parameter& parameter, const Input& input) = 0;
  /// The call for the group that has this number.
  virtual std::string by_group(const std::string& number, std::span<const double> keys,
                               std::span<const std::string> calls) {
    return by_key(define(number), keys, calls, std::string(no_number()));
  }
  [[nodiscard]] virtual std::string_view no_number() const = 0;
  /// Entry `index` of a table of numbers.
  virtual std::string entry(std::span<const double> numbers, const std::string& index) = 0;
  virtual std::string spline(std::span<const Code::Piece> pieces, const std::string& x) = 0;

  /// The case of the key that x equals. The keys ascend.
  [[nodiscard]] virtual std::string by_key(const std::string& x, std::span<const double> keys,
                                           std::span<const std::string> cases,
                                           const std::string& otherwise) const;
  [[nodiscard]] virtual std::string choice(const std::string& condition, const std::string& yes,
                                           const std::string& no) const;
  [[nodiscard]] virtual std::string call(std::string_view function,
                                         const std::vector<std::string>& arguments) const;
  [[nodiscard]] virtual std::string power(const std::string& base, const Code& exponent,
                                          const std::string& spelled_exponent) const;
  [[nodiscard]] virtual std::string is_finite(const std::string& x) const {
    return call("isfinite", {x});
  }
  [[nodiscard]] virtual std::string_view equals() const { return "=="; }

  /// The name of a step with this value. Equal values share one.
  std::string define(const std::string& value);
  /// The name of a table that `declare` spells, given a name. Equal tables share one.
  std::string table(const std::function<std::string(const std::string&)>& declare);
  /// The value of an input that is given as the double x, with NaN for a gap.
  std::string filled(const Input& input, const std::string& x);
  /// The same, where a further parameter may hold the UTC offset.
  Cell read_double(const Parameter& parameter, const Input& input, const std::string& x);

  /// Parsers limit the depth of an expression, so a long run gets brackets.
  [[nodiscard]] static std::string joined(std::span<const std::string> parts,
                                          std::string_view sign);
  /// In lines that are broken at spaces outside quotes.
  [[nodiscard]] static std::string wrapped(std::string_view text, std::string_view line_break);
  /// Always with a point or an exponent, so that no division is of integers.
  [[nodiscard]] static std::string literal(double value);
  [[nodiscard]] static std::string literals(std::span<const double> values);
  /// Each piece's start, length and coefficients.
  [[nodiscard]] static std::vector<double> numbers_of(std::span<const Code::Piece> pieces);
  /// In double quotes, with all but letters, digits and spaces in octal.
  [[nodiscard]] static std::string octal_string(std::string_view text);

  /// A line of comment if the model has lags, and otherwise nothing.
  [[nodiscard]] std::string remark_on_lags(std::string_view before,
                                           std::string_view after = "") const;

  const Schema* schema;  ///< Of the model at hand.
  /// The columns of the groups, the inputs, and the offset of each date that the training rows
  /// wrote with one.
  std::vector<Parameter> parameters;
  std::string tables, functions;
  std::vector<std::string> preconditions;  ///< On the parameters, before any step.
  std::vector<Step> steps;
  std::vector<std::string> conditions;  ///< On the steps.

 private:
  void start_function();
  std::string body_of(const Model& model);
  std::string body_for_groups(std::size_t target);
  std::string spelled(const Code& code);
  std::string spelled_anew(const Code& code);
  /// For what is written several times.
  std::string shared(const Code& code);
  std::string operation(const Code& code);
  std::string by_level(const Code& code);
  void add_summands(const Code& code, std::vector<std::string>& summands);
  void count_uses(const Code& code);
  void require_finite_steps(const Code& code);
  void derive(std::size_t input);

  const ModelSet& models_;
  Code prediction_ = 0;
  std::vector<Code> derived_;
  std::map<std::size_t, std::string> cells_;  ///< By their places in a row.
  std::map<const Code::Node*, std::size_t> uses_;
  std::map<const Code::Node*, std::string> spelled_;
  std::map<std::string, std::string> names_;  ///< Of the steps, by their values.
  std::map<std::string, std::string> table_names_;
};

}  // namespace basisfit
