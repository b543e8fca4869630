#pragma once

#include "basis/learn.h"
#include "dataset/loaded.h"
#include "formula/parser.h"

namespace basisfit {

/// As --basis asks for it.
inline BasisRequest all_inputs(const std::string& kind, const Settings& settings = {}) {
  return {{{kind, {}, settings}}};
}

/// As --terms asks for it.
inline BasisRequest per_column(const std::string& terms) { return {parse_terms(terms)}; }

/// A table, and a basis learned from it.
struct Learned : Loaded {
  Learned(const std::string& text, const BasisRequest& request, const RowRules& rules = {},
          std::size_t chunk_bytes = ReadOptions().chunk_bytes)
      : Loaded(text, rules, {}, chunk_bytes) {
    LearnedBases learned = learn_bases(dataset(), {request});
    schema = std::move(learned.schema);
    basis = std::move(learned.bases.front());
  }

  [[nodiscard]] std::vector<std::string> names() const { return basis.names(schema); }

  /// The terms as they are named.
  [[nodiscard]] std::vector<double> at(const std::vector<double>& inputs) const {
    const arma::mat terms = basis.as_named(schema).evaluate(inputs, inputs.size()).full();
    return {terms.begin() + 1, terms.end()};
  }

  Basis basis;
};

}  // namespace basisfit
