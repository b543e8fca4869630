#include "inference/weight_tests.h"

#include <tuple>
#include "inference/anderson_rubin.h"
#include "model/distributions.h"

namespace basisfit {

std::vector<Answer> test_weights(const Model& model, const std::vector<double>& std_errors,
                                 double level) {
  std::vector<Answer> tests(model.weights.size());
  for (std::size_t j = 0; j < tests.size(); ++j) tests[j] = {model.weights[j], std_errors[j]};
  if (!model.uncertainty) return tests;
  std::optional<double> freedom = model.uncertainty->freedom;
  double reach = critical_value(level, freedom);
  for (std::size_t j = model.first_printed(); j < tests.size(); ++j) {
    if (model.uncertainty->freedom_of(j) != freedom)
      reach = critical_value(level, freedom = model.uncertainty->freedom_of(j));
    tests[j] = tested(model.weights[j], std_errors[j], freedom, reach);
  }
  for (const std::size_t j : model.weak ? model.weak->terms : std::vector<std::size_t>()) {
    const Answer valid = model.weak->test ? test_by(*model.weak->test, level) : Answer();
    std::tie(tests[j].p_value, tests[j].lower, tests[j].upper) =
        std::tie(valid.p_value, valid.lower, valid.upper);
  }
  return tests;
}

}  // namespace basisfit
