#pragma once

#include <vector>
#include "basis/code.h"
#include "model/predict/predictors.h"

namespace basisfit {

/// The column "derivative": that of the prediction by the column of this name, which for a date is
/// per day. At a step or a corner it is the slope just above. The model must outlive it.
RowStatistics derivative_by(const Model& model, const std::string& column);

/// The derivatives of a model's working terms by one column.
class TermSlopes {
 public:
  /// The model must outlive it.
  TermSlopes(const Model& model, const std::string& column);

  /// In the place of each of the block's terms, its derivative.
  [[nodiscard]] MixedMatrix of_terms(const DesignBlock& block) const;
  /// That of the offset, or 0, in each row.
  [[nodiscard]] arma::vec of_offset(const DesignBlock& block) const;

 private:
  [[nodiscard]] double slope(const Code& code, const DesignBlock& block, std::size_t row) const;

  const Schema& schema_;
  std::size_t by_;
  std::vector<Code> terms_;  ///< 0 for those that do not depend on it.
};

}  // namespace basisfit
