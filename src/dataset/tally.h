#pragma once

#include "dataset/batch.h"
#include "dataset/schema.h"

namespace basisfit {

/// The extents, means and level weights of the training rows, taken in passing.
class InputTally {
 public:
  explicit InputTally(const Schema& schema);

  /// Runs on any thread. What it returns runs in the order of the rows.
  [[nodiscard]] Collect add(const Batch& batch);

  /// `schema` with what has been counted.
  [[nodiscard]] Schema applied_to(Schema schema) const;

 private:
  struct Sums {
    explicit Sums(std::size_t inputs);
    std::vector<double> low, high, weighted;
    double weight = 0;
  };

  Sums total_;
  std::map<std::size_t, std::vector<double>> level_weights_;  ///< By input.
};

/// Makes `schema`, of rows with this total weight, that of the other rows too.
void pool_tallies(Schema& schema, double weight, const Schema& other, double other_weight);

}  // namespace basisfit
