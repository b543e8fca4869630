#pragma once

#include "dataset/encoder.h"
#include "model/predict/predictor.h"

namespace basisfit {

/// How many rows have some fault, and what the first of them shows.
template <class Example>
struct Occurrences {
  std::uint64_t rows = 0;
  const Example* first = nullptr;

  void add(const Example* example, std::uint64_t count = 1) {
    if (example == nullptr) return;
    rows += count;
    if (first == nullptr) first = example;
  }
};

/// The predictions that are in doubt.
struct Caveats {
  UnseenByInput absent;  ///< Levels that the row's group has not.
  UnseenCells new_groups;
  std::uint64_t without_fit = 0;
  Occurrences<Input> outside;
  Occurrences<Dependence> broken;
  std::uint64_t without_interval = 0, undefined = 0, past_horizon = 0;

  /// The point at which a grid holds its other inputs breaks a dependence itself, as the mean of a
  /// 0/1 input breaks b² = b. Its points then keep their predictions.
  bool mean_is_broken = false;

  void add(const Predictor& predictor, const double* inputs, const Prediction& prediction);
  void add(const Caveats& more);
  /// `source` names what was predicted, and `noun` one of its rows.
  void tell(const Model& model, const std::string& source, std::string_view noun) const;
};

/// What a warning says of `rows`, which do not keep to a dependence.
std::string broken_dependence(const std::string& rows, const Model& model,
                              const Dependence& dependence, std::string_view outcome);

}  // namespace basisfit
