#include "inference/weight_tests.h"

#include "inference/anderson_rubin.h"
#include "model/distributions.h"

namespace basisfit {

std::vector<WeightTest> test_weights(const Model& model, const std::vector<double>& std_errors,
                                     double level) {
  std::vector<WeightTest> tests(model.weights.size());
  if (!model.uncertainty) return tests;
  std::optional<double> freedom = model.uncertainty->freedom;
  double reach = critical_value(level, freedom);
  for (std::size_t j = model.first_printed(); j < tests.size(); ++j) {
    if (model.uncertainty->freedom_of(j) != freedom)
      reach = critical_value(level, freedom = model.uncertainty->freedom_of(j));
    const double weight = model.weights[j];
    const double error = std_errors[j];
    const double t = error > 0 ? weight / error : NAN;
    tests[j] = {t, two_sided_p(t, freedom), weight - reach * error, weight + reach * error};
  }
  for (const std::size_t j : model.weak ? model.weak->terms : std::vector<std::size_t>()) {
    const double t = tests[j].t;
    tests[j] = model.weak->test ? test_by(*model.weak->test, level) : WeightTest();
    tests[j].t = t;
  }
  return tests;
}

}  // namespace basisfit
