#pragma once

#include <memory>

#include "basis/request.h"
#include "dataset/dataset.h"
#include "select/splits.h"

namespace basisfit {

/// Gives a split's training rows the weights of a loss, for this basis. Empty if they need none.
using WeighSplit = std::function<Dataset(const Dataset&, const Basis&)>;

/// Splits that each learn their levels, fills, knots and scales anew, from their own training rows.
/// A backtest needs that, and so does a basis whose parts are chosen by the target.
class OwnBases {
 public:
  /// Each of `rules` makes one split.
  OwnBases(const Dataset& dataset, std::vector<RowRules> rules, const BasisRequest& request,
           Objective objective, Factorization factorization, const WeighSplit& weigh);
  OwnBases(const OwnBases&) = delete;
  OwnBases& operator=(const OwnBases&) = delete;

  [[nodiscard]] const std::vector<Split>& splits() const { return splits_; }
  /// The rows as split k sees them.
  [[nodiscard]] const Dataset& rows(std::size_t k) const { return steps_[k]->dataset; }

 private:
  struct Step {
    Step(Dataset its_dataset, Basis its_basis, const Objective& objective,
         Factorization factorization);

    Dataset dataset;
    Basis basis;
    Schema schema;
    Summaries summaries;
    std::optional<Specification> spec;
    std::optional<SummarizedDesign> design;
  };

  Objective objective_;
  std::vector<std::unique_ptr<Step>> steps_;
  std::vector<Split> splits_;
};

}  // namespace basisfit
