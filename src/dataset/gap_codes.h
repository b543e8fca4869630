#pragma once

#include <vector>

#include "dataset/dataset.h"

namespace basisfit {

/// Looks for numbers such as -9999, which many programs write for a missing value.
class GapCodes {
 public:
  explicit GapCodes(Dataset dataset);

  /// Takes a block of the dataset's first pass. What it returns runs in the order of the rows.
  [[nodiscard]] Collect add(const Block& block);

  /// An error if a run of nines lies far from the other values of an input or a target. The rows
  /// are read again only if a column's least or greatest value is such a run.
  void refuse_any() const;

 private:
  Dataset dataset_;
  std::vector<double> low_, high_;  ///< Per field.
};

}  // namespace basisfit
