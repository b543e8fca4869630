#pragma once

#include "basis/learn.h"
#include "dataset/loaded.h"
#include "formula/expansion.h"
#include "formula/parser.h"

namespace basisfit {

/// A basis as --basis or --terms asks for it.
struct Asked : BasisRequest {
  std::string terms = {};
};

inline Asked all_inputs(const std::string& kind, const Settings& settings = {}) {
  return {{{{kind, {}, settings}}}};
}
inline Asked per_column(const std::string& terms) { return {{}, terms}; }

inline Asked zscored(Asked asked = {}) {
  asked.zscore = true;
  return asked;
}

/// A table, and a basis learned from it.
struct Learned : Loaded {
  Learned(const std::string& text, Asked request, const RowRules& rules = {},
          std::size_t chunk_bytes = ReadOptions().chunk_bytes)
      : Loaded(text, rules, {}, chunk_bytes) {
    if (!request.terms.empty()) {
      ExpandedFormula expanded = expand(parse_formula(request.terms), table, {}, rules);
      schema = std::move(expanded.schema);
      request.parts = std::move(expanded.parts);
    }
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
