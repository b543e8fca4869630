#pragma once

#include <vector>

namespace basisfit {

/// Rows with a score and a share of events, for the area under the ROC curve.
class Ranking {
 public:
  void add(double score, double target, double weight);
  void operator+=(const Ranking& more);
  /// The chance that an event has a higher score than another row, where a tie counts half.
  [[nodiscard]] double auc() const;

 private:
  struct Row {
    double score, events, others;
  };
  /// Past a few million rows, joins neighbours, which moves the area by less than 1e-6.
  void compact_if_due();

  mutable std::vector<Row> rows_;
};

}  // namespace basisfit
