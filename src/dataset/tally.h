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

/// Takes some rows into the least values, greatest values and weighted sums of the first `count`
/// inputs.
void tally_rows(const Batch& batch, std::span<const std::uint32_t> rows, const double* weights,
                std::size_t count, double* low, double* high, double* weighted);

/// The extents, means and level weights of the training rows, taken in passing.
class InputTally {
 public:
  explicit InputTally(const Schema& schema, bool finds_sorting = false);

  /// Runs on any thread. What it returns runs in the order of the rows.
  [[nodiscard]] Collect add(const Batch& batch);

  /// `schema` with what has been counted.
  [[nodiscard]] Schema applied_to(Schema schema) const;
  /// Empty unless it was asked to find a sorting.
  [[nodiscard]] const std::vector<Trend>& trends() const { return total_.trends; }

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

/// The first number that only rises or only falls, of the inputs that have these trends.
std::optional<std::size_t> sorting_input(std::span<const Trend> trends, const Schema& schema);

/// Gives an input what its training rows have shown. A category has no mean.
void set_tally(Input& input, Extent extent, double mean);

/// Makes `schema`, of rows with this total weight, that of the other rows too.
void pool_tallies(Schema& schema, double weight, const Schema& other, double other_weight);

}  // namespace basisfit
