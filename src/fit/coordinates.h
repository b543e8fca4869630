#pragma once

#include <memory>
#include <vector>

#include "fit/design.h"
#include "summary/factor.h"

namespace basisfit {

/// The columns in which a fit is solved, and the ways back from its weights u: to the working
/// weights that predict, and to the weights that are printed.
class Coordinates {
 public:
  enum class View {
    working,    ///< Working terms less their shift: the most accurate.
    named,      ///< Named terms less their shift, for a penalty on their weights.
    uncentred,  ///< Named terms about 0, for an intercept that is penalized or absent.
  };

  Coordinates(const Design& design, std::shared_ptr<const Factor> working, View view);

  [[nodiscard]] const Factor& factor() const { return *factor_; }
  /// As `Model::anchor`.
  [[nodiscard]] const std::shared_ptr<const arma::vec>& anchor() const { return anchor_; }
  [[nodiscard]] std::vector<double> coarseness() const;
  /// The columns, with the constant first, of a row whose named terms are all 0.
  [[nodiscard]] arma::vec zero_row() const;

  [[nodiscard]] std::vector<Quad> working(std::vector<Quad> u) const;
  [[nodiscard]] std::vector<Quad> printed(std::vector<Quad> u) const;

  // The same for each column of `u`. A change of weights lacks the target's shift.
  [[nodiscard]] arma::mat working(arma::mat u) const;
  [[nodiscard]] arma::mat printed(arma::mat u) const;
  [[nodiscard]] arma::mat printed_change(arma::mat u) const;

  /// Zᵀr for these columns, from that for the working ones.
  [[nodiscard]] std::vector<Quad> gradient(std::vector<Quad> working) const;

 private:
  [[nodiscard]] bool is_mapped() const { return view_ != View::working && design_.to_named; }
  template <class Number>
  std::vector<Number> to_working(std::vector<Number> u) const;
  template <class Number>
  std::vector<Number> to_printed(std::vector<Number> u, const std::vector<Number>& origin,
                                 double target_shift) const;
  [[nodiscard]] arma::mat to_printed(arma::mat u, double target_shift) const;

  const Design& design_;
  View view_;
  std::shared_ptr<const Factor> factor_;
  std::shared_ptr<const arma::vec> anchor_;
  std::vector<Quad> origin_;  ///< What has been taken off each column.
};

/// Each number as another type.
template <class To, class Numbers>
std::vector<To> converted(const Numbers& numbers) {
  std::vector<To> result;
  result.reserve(numbers.size());
  for (const auto number : numbers) result.push_back(static_cast<To>(number));
  return result;
}

}  // namespace basisfit
