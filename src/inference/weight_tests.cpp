#include "inference/weight_tests.h"

#include "inference/anderson_rubin.h"
#include "model/distributions.h"

namespace basisfit {

namespace {

// An error in the weight of an endogenous term spreads to every term that is correlated with it.
void allow_for_weak_instruments(std::vector<Answer>& tests, const Model& model,
                                const WeakInstruments& weak, double level) {
  const std::size_t first = model.first_printed();
  if (!weak.test || weak.terms.front() < first) {
    for (Answer& test : tests) test = test.untested();
    return;
  }
  const SubsetTest valid(*weak.test, level);
  const CovarianceRoot root = printed_covariance(model, first);
  const std::size_t term = weak.terms.front();
  for (std::size_t j = first; j < tests.size(); ++j) {
    if (j != term && std::isnan(tests[j].std_error)) continue;
    const arma::mat covariance = j == term ? arma::mat(2, 2, arma::fill::ones)
                                           : root.of({j - first, term - first}).covariance();
    tests[j] = valid(tests[j], covariance, model.uncertainty.value().freedom_of(j));
  }
}

}  // namespace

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
  if (model.weak) allow_for_weak_instruments(tests, model, *model.weak, level);
  return tests;
}

}  // namespace basisfit
