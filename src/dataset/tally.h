#pragma once

#include "dataset/batch.h"
#include "dataset/schema.h"

namespace basisfit {

/// Which ways a sequence has moved so far.
struct Trend {
  bool rises = false, falls = false;
  double first = NAN, last = NAN;

  [[nodiscard]] bool has_turned() const { return rises && falls; }
  void add(double value) {
    if (std::isnan(first)) first = value;
    rises = rises || value > last;
    falls = falls || value < last;
    last = value;
  }
  void add(const Trend& next) {
    if (std::isnan(next.first)) return;
    add(next.first);
    *this = {rises || next.rises, falls || next.falls, first, next.last};
  }
};

/// The extents, means and level weights of the training rows, taken in passing.
class InputTally {
 public:
  explicit InputTally(const Schema& schema, bool finds_sorting = false);

  /// Runs on any thread. What it returns runs in the order of the rows.
  [[nodiscard]] Collect add(const Batch& batch);

  /// `schema` with what has been counted.
  [[nodiscard]] Schema applied_to(Schema schema) const;
  /// The first number that is read and only rises or only falls along the training rows, if it
  /// was asked to find one.
  [[nodiscard]] std::optional<std::size_t> sorting_input() const;

 private:
  struct Sums {
    Sums(std::size_t inputs, std::size_t followed);
    std::vector<double> low, high, weighted;
    std::vector<Trend> trends;
    double weight = 0;
  };

  Sums total_;
  std::map<std::size_t, std::vector<double>> level_weights_;  ///< By input.
};

/// Makes `schema`, of rows with this total weight, that of the other rows too.
void pool_tallies(Schema& schema, double weight, const Schema& other, double other_weight);

}  // namespace basisfit
