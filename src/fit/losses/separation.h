#pragma once

#include "dataset/dataset.h"
#include "fit/results.h"

namespace basisfit {

/// A way in which a family's weights would grow without bound.
struct Separation {
  std::vector<std::size_t> terms;  ///< Those that grow.
  arma::vec direction;             ///< As weights on (1, working terms).
  std::string names = {};          ///< Of the terms or levels that tell the outcome.
  std::string advice = {};
};

/// The names of these terms. The intercept is named only if it is alone.
std::string names_of_infinite(const Model& model, const std::vector<std::size_t>& terms);

/// Fills in the names. A category is known by the levels that none of the `remaining` rows has,
/// which takes a pass: its terms would name all others, if the baseline is one of those.
void name_separation(Separation& separation, const Model& model, const Dataset& remaining);

/// Takes the terms' weights and tests out of the fit of the remaining rows, and lets its model know
/// the rows that were set aside.
void record_separation(const Separation& separation, Fit& fit);

}  // namespace basisfit
