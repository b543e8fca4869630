#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string_view>
#include <unordered_map>

#include "dataset/batch.h"
#include "dataset/derived_inputs.h"
#include "support/text_index.h"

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
  /// The texts that a category knows, and the level of each.
  struct Spellings {
    TextIndex texts;
    std::vector<double> levels;
    // The last list of texts that was looked up, which the next block may share.
    mutable std::shared_ptr<const Texts> last_texts;
    mutable std::shared_ptr<const std::vector<double>> last_levels;

    void add(std::string_view text, std::size_t level) {
      if (texts.add(text) == levels.size()) levels.push_back(static_cast<double>(level));
    }
  };

  void compute(Batch& batch, const DerivedInputs& derived) const;
  /// The level of each text, or NaN.
  std::shared_ptr<const std::vector<double>> levels_of(const std::shared_ptr<const Texts>& texts,
                                                       std::size_t input) const;
  void number_levels(Batch& batch, std::size_t input, UnseenByInput& unseen) const;
  void require_positive(Batch& batch, std::size_t input) const;

  const Schema& schema_;
  Unseen unseen_;
  std::size_t read_;  ///< How many of the inputs are read.
  std::map<std::size_t, Spellings> level_numbers_;
  std::vector<std::size_t> filled_;
  std::vector<std::size_t> positive_;
  DerivedInputs derived_;
  mutable std::mutex mutex_;
};

/// True if no training row had this level, as in one of several fits that share their levels.
bool is_absent(const Schema& schema, std::size_t input, double level);

/// What the cell of a level becomes that the fit has not seen. `place` names the row in an error.
double unseen_level(const Input& column, Unseen rule, const std::string& text, RowKey& key,
                    const std::function<std::string()>& place);

void add_unseen(UnseenByInput& total, const UnseenByInput& more);
void warn_of_unseen(const UnseenByInput& unseen, const Schema& schema, Unseen rule);

}  // namespace basisfit
