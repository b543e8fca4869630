#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>
#include "model/explain/derivative.h"
#include "model/predict/points.h"
#include "model/predict/predictor.h"
#include "model/questions/quantity.h"

namespace basisfit {

/// "What if": in each scenario, all rows are given the same values of some inputs.
struct Scenarios {
  Points points;                    ///< One for each scenario.
  std::vector<std::size_t> places;  ///< Of those inputs in a row.
};

/// The mean of a model's prediction, or of its slope, over some rows with their weights. A row that
/// has no prediction as it stands counts in no scenario.
class Averages {
 public:
  /// The predictor must outlive it. `slope_by` names a column.
  Averages(const Predictor& predictor, Scenarios scenarios,
           const std::optional<std::string>& slope_by);

  /// Runs on any thread. What it returns runs in the order of the rows, and alone.
  [[nodiscard]] Collect add(const DesignBlock& block, std::span<const Prediction> predictions);

  [[nodiscard]] bool has_rows() const { return weight_ > 0; }
  [[nodiscard]] const Points& points() const { return scenarios_.points; }
  /// One for each scenario. It is NaN if that leaves some row without a prediction.
  [[nodiscard]] std::vector<Quantity> means() const;
  /// The same with intervals at `level`, which stay within the range of a prediction.
  [[nodiscard]] std::vector<Answer> answers(double level) const;

 private:
  /// Over some rows. A term may have several entries in the gradient.
  struct Sums {
    Wide value = 0;
    std::vector<std::pair<arma::uword, double>> gradient = {};

    /// Adds Σ factorᵢ·(row i of z).
    void add_rows(const MixedMatrix& z, const arma::vec& factors);
  };

  void set_inputs(std::vector<double>& cells, std::size_t stride, std::size_t scenario) const;
  [[nodiscard]] Sums sums_of(const DesignBlock& block, const arma::vec& weights) const;

  const Predictor& predictor_;
  Scenarios scenarios_;
  std::optional<TermSlopes> slopes_;
  DerivedInputs derived_;
  std::vector<std::size_t> changed_;  ///< The derived inputs that follow from those of a scenario.
  Anchoring anchored_;

  Wide weight_ = 0;
  std::vector<Wide> values_;
  arma::mat gradients_;  ///< A column for each scenario.
};

}  // namespace basisfit
