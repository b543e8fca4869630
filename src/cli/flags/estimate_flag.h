#pragma once

#include <span>
#include <string>
#include "cli/flags/flag.h"
#include "formula/formula.h"
#include "model/model_set.h"
#include "model/questions/quantity.h"

namespace basisfit {

namespace flag {
inline const Flag kEstimate{
    "--estimate",
    "EXPR",
    "Arithmetic on terms, with its error; names with signs go in `backticks`",
    {},
    true};
}  // namespace flag

/// Arithmetic on the printed weights of a model, as it follows --estimate.
class WeightExpression {
 public:
  /// A usage error if it names a term that none of the models has.
  WeightExpression(const std::string& text, std::span<const ModelSet> sets);

  /// In brackets if it starts with a sign, which a spreadsheet would take for a formula.
  [[nodiscard]] std::string text() const {
    return formula_.text.starts_with('-') ? "(" + formula_.text + ")" : formula_.text;
  }
  /// NaN if the model lacks one of its terms.
  [[nodiscard]] Quantity of(const Model& model) const;

 private:
  Formula formula_;
};

}  // namespace basisfit
