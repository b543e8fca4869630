#pragma once

#include <string>
#include <vector>

#include "estimate/specification.h"
#include "support/messages.h"

namespace basisfit {

/// How far the results along a path can be trusted.
class Accuracy {
 public:
  /// Takes one λ: the violation of its optimality conditions, and its relative rounding error.
  void add(double lambda, double optimality, double rounding_error);
  /// Warns of each that is above its tolerance. `what` names the results: "the fit", "cv_mse".
  void review(const Specification& spec, const std::string& what) const;

 private:
  /// The λ at which an error is too large, or is not a number.
  struct Excess {
    std::vector<double> lambdas;
    double worst = 0;

    void add(double lambda, double error, double tolerance);
    [[nodiscard]] std::string listed() const;
  };

  Excess optimality_, rounding_;
};

}  // namespace basisfit
