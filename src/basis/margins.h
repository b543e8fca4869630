#pragma once

#include <map>
#include <optional>
#include <vector>

#include "basis/part.h"

namespace basisfit {

/// A sum of a basis's working terms: the factor of each, by its number. Term 0 is the constant 1.
using TermSum = std::map<std::size_t, Quad>;

/// Writes products of factors as sums of the terms that a basis has.
///
/// Changing one factor of a product spills into its *margins*, the products of the other factors:
/// (x − 3)·g is x·g less 3 times g. So that change keeps the model the same only if g is in it.
class Margins {
 public:
  /// The specs must outlive it.
  explicit Margins(const std::vector<PartSpec>& specs);

  /// Each term of the product of these factors, the first varying fastest. Nothing if the basis
  /// does not span them. A factor may differ from the basis's own in its frame or its baseline.
  [[nodiscard]] std::optional<std::vector<TermSum>> express(
      std::span<const PartSpec> factors) const;

  /// The same for a part of the basis, after a change of each factor's terms.
  [[nodiscard]] std::optional<std::vector<TermSum>> express_changed(
      std::size_t part, const std::vector<TermMap>& changes) const;

  /// Per factor of a part, whether a constant can be taken off its terms.
  [[nodiscard]] std::vector<bool> shiftable(std::size_t part) const;

 private:
  /// A part, or one input of a linear part.
  struct Home {
    std::vector<PartSpec> factors;
    std::size_t first_term;
  };

  [[nodiscard]] std::optional<std::vector<TermSum>> from_home(
      const Home& home, std::span<const PartSpec> factors) const;
  [[nodiscard]] std::optional<std::vector<TermSum>> multiplied_out(
      std::span<const PartSpec> factors, const std::vector<TermMap>& changes,
      std::vector<TermSum> whole) const;

  const std::vector<PartSpec>& specs_;
  std::vector<std::size_t> first_terms_;
  std::multimap<std::size_t, Home> homes_;  ///< By each factor's first input.
};

/// The terms of `to` as sums of those of `from`. They may differ in their frames or baselines.
TermMap change_of_factor(const PartSpec& from, const PartSpec& to);

/// x as poly(x, degree=1), which has the same name and can have a frame.
PartSpec as_first_power(std::size_t input);

/// True if the two differ in no more than their frames and baselines.
bool is_same_factor(PartSpec a, PartSpec b);

}  // namespace basisfit
