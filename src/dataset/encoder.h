#pragma once

#include <functional>
#include <map>
#include <string_view>
#include <unordered_map>

#include "dataset/batch.h"
#include "dataset/derived_inputs.h"

namespace basisfit {

/// The cells of one input whose level the schema lacks.
struct UnseenCells {
  std::uint64_t count = 0;
  std::string first;
};
using UnseenByInput = std::map<std::size_t, UnseenCells>;

/// Turns texts into level numbers, fills gaps, computes derived inputs, and checks what goes into a
/// logarithm.
class Encoder {
 public:
  Encoder(const Schema& schema, Unseen unseen);

  UnseenByInput encode(Batch& batch) const;
  /// Only computes the derived inputs, before levels are known. Those that are categories become
  /// numbers of texts.
  void derive(Batch& batch) const;

 private:
  void compute(Batch& batch, const DerivedInputs& derived) const;
  void number_levels(Batch& batch, std::size_t input, UnseenByInput& unseen) const;
  void require_positive(Batch& batch, std::size_t input) const;
  static void number_target(Batch& batch, const Target& target, std::size_t field);

  const Schema& schema_;
  Unseen unseen_;
  std::size_t read_;  ///< How many of the inputs are read.
  std::vector<std::size_t> categories_;
  std::vector<std::size_t> filled_;
  std::vector<std::size_t> positive_;
  std::vector<Target> text_targets_;  ///< All targets, or none.
  DerivedInputs derived_;
};

/// True if no training row had this level, as in one of several fits that share their levels.
bool is_absent(const Schema& schema, std::size_t input, double level);

/// What the cell of a level becomes that the fit has not seen. `place` names the row in an error,
/// which tells if the level `is_of_others` among several fits.
double unseen_level(const Input& column, Unseen rule, const std::string& text, RowKey& key,
                    const std::function<std::string()>& place, bool is_of_others = false);

void add_unseen(UnseenByInput& total, const UnseenByInput& more);
void warn_of_unseen(const UnseenByInput& unseen, const Schema& schema, const RowRules& rules);

}  // namespace basisfit
