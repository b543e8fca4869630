#include "cli/tables/estimates_table.h"

#include "cli/flags/output_flags.h"
#include "cli/tables/each_table.h"
#include "cli/tables/weights_table.h"

namespace basisfit {
namespace {

void write_joint_tests(Output& output, const Arguments& arguments, const ModelSet& models,
                       const std::vector<WeightExpression>& expressions) {
  write_each_model(output, table_style(arguments), models, {"df", "f", "p_value"},
                   [&](const Model& model, const FitRowsOut& out) {
                     std::vector<Quantity> quantities;
                     quantities.reserve(expressions.size());
                     for (const WeightExpression& expression : expressions)
                       quantities.push_back(expression.of(model));
                     const WaldTest test =
                         DeltaMethod(model, level_from(arguments)).jointly(quantities);
                     RowBatch row = out.batch();
                     row.number(static_cast<double>(quantities.size()))
                         .number(test.f)
                         .number(test.p_value)
                         .end_row();
                     out.write(std::move(row));
                   });
}

}  // namespace

void write_estimates(Output& output, const Arguments& arguments, const ModelSet& models,
                     const std::vector<WeightExpression>& expressions) {
  if (arguments.has(flag::kJointly))
    return write_joint_tests(output, arguments, models, expressions);
  write_each_model(
      output, table_style(arguments), models,
      {"expression", arguments.has(flag::kExp) ? "ratio" : "estimate", "std_error", "t", "p_value",
       "lower", "upper"},
      [&](const Model& model, const FitRowsOut& out) {
        const DeltaMethod answer_for(model, level_from(arguments));
        RowBatch rows = out.batch();
        for (const WeightExpression& expression : expressions) {
          Answer answer = answer_for(expression.of(model));
          if (arguments.has(flag::kExp)) answer = answer.exponentiated();
          rows.text(expression.text())
              .number(answer.estimate)
              .number(answer.std_error)
              .number(answer.t);
          rows.number(answer.p_value).number(answer.lower).number(answer.upper).end_row();
        }
        out.write(std::move(rows));
      });
}

Compared estimates_compared(const std::vector<WeightExpression>& expressions) {
  return {"expression", true, [&](const Model& model) {
            const DeltaMethod answer_for(model, Interval().level);
            std::vector<NamedNumber> numbers;
            for (const WeightExpression& expression : expressions) {
              const Answer answer = answer_for(expression.of(model));
              numbers.push_back({expression.text(), answer.estimate, answer.std_error});
            }
            return numbers;
          }};
}

}  // namespace basisfit
