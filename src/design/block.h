#pragma once

#include <span>
#include <vector>

#include "basis/basis.h"
#include "basis/input_rows.h"
#include "dataset/row_key.h"
#include "linalg/mixed_matrix.h"

namespace basisfit {

/// Some rows of the design, as whole columns.
struct DesignBlock {
  MixedMatrix terms;  ///< [1, working terms]
  arma::mat targets;  ///< As they are fitted: perhaps logarithms, and less any offset. Or NaN.
  arma::vec weights;
  std::span<const RowKey> batch_keys;  ///< Of its whole batch; `row_key` picks a row's own.
  std::size_t key;                     ///< The same for all its rows; see `Accumulator::key_of`.
  InputRows inputs;                    ///< Its `rows` are the rows' places in their batch.
  /// If the model has an offset: that, and the first target with it. Otherwise empty.
  arma::vec offsets = {}, responses = {};

  [[nodiscard]] double offset(std::size_t i) const { return offsets.is_empty() ? 0 : offsets[i]; }
  [[nodiscard]] double response(std::size_t i) const {
    return offsets.is_empty() ? targets[i] : responses[i];
  }

  [[nodiscard]] const RowKey& row_key(std::size_t i) const { return batch_keys[inputs.rows[i]]; }

  /// The rows √v·([1, terms, targets] − shift).
  [[nodiscard]] MixedMatrix weighted_rows(const arma::vec& shift) const&;
  [[nodiscard]] MixedMatrix weighted_rows(const arma::vec& shift) &&;
};

/// √v, without the work where all are 1.
arma::vec roots_of(const arma::vec& weights);

/// `terms`, with `extra` columns after them, less a shift in each column. Local columns stay local
/// if none of them is shifted.
MixedMatrix shifted(MixedMatrix terms, const arma::mat& extra, const double* shift);

/// The same with all its zeros, and a column for each row.
arma::mat transposed_shifted(const MixedMatrix& terms, const arma::mat& extra,
                             const arma::vec& shift);

/// Takes a model's anchor off its terms. Whether that moves a local column is found out once, since
/// there may be millions of those.
class Anchoring {
 public:
  /// The anchor must outlive it.
  Anchoring(const Basis& basis, const std::vector<double>& anchor);

  [[nodiscard]] MixedMatrix operator()(const MixedMatrix& terms) const;
  /// Those terms times some weights, without a copy of them.
  [[nodiscard]] arma::vec times(const MixedMatrix& terms, const double* weights) const;

 private:
  const double* anchor_;
  bool moves_a_local_column_;
};

}  // namespace basisfit
