#pragma once

#include <cstddef>
#include <vector>

#include "support/precise.h"

namespace basisfit {

/// New terms as sums of old ones: new[to] = Σ value · old[from]. Term 0 is the constant 1.
struct TermMap {
  struct Entry {
    Entry(std::size_t old_term, std::size_t new_term, Quad factor)
        : from(old_term), to(new_term), exact(factor), value(static_cast<Wide>(factor)) {}

    std::size_t from, to;
    Quad exact;
    Wide value;
  };

  std::size_t size = 1;  ///< The number of new terms, with the constant.
  std::vector<Entry> entries;

  /// The new terms of a row of old ones.
  template <class Number>
  [[nodiscard]] std::vector<Number> terms(const std::vector<Number>& old_terms) const {
    std::vector<Number> result(size);
    for (const Entry& e : entries) result[e.to] += factor<Number>(e) * old_terms[e.from];
    return result;
  }

  /// The weights on the old terms that predict as `new_weights` do. Requires as many old as new.
  template <class Number>
  [[nodiscard]] std::vector<Number> weights(const std::vector<Number>& new_weights) const {
    std::vector<Number> result(size);
    for (const Entry& e : entries) result[e.from] += factor<Number>(e) * new_weights[e.to];
    return result;
  }

 private:
  template <class Number>
  static Number factor(const Entry& entry) {
    if constexpr (std::is_same_v<Number, Wide>) return entry.value;
    return entry.exact;
  }
};

}  // namespace basisfit
