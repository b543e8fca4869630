#include "fit/design.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

namespace basisfit {
namespace {

/// The terms built on the input of this name alone, else the term of this name.
std::vector<std::size_t> terms_called(const Design& design, const std::string& name,
                                      bool any_case) {
  const auto matches = [&](const std::string& other) {
    return any_case ? folded(other) == folded(name) : other == name;
  };
  std::vector<std::size_t> terms;
  const auto& inputs = design.schema.inputs;
  if (const auto input = std::ranges::find_if(inputs, matches, &Input::name);
      input != inputs.end()) {
    const auto is_other = [&](std::size_t factor) { return &inputs[factor] != &*input; };
    const std::vector<std::vector<std::size_t>> factors = design.basis.factors();
    for (std::size_t term = 1; term < design.size(); ++term) {
      if (std::ranges::none_of(factors[term - 1], is_other)) terms.push_back(term);
    }
    return terms;
  }
  for (std::size_t term = 1; term < design.size(); ++term) {
    if (matches(design.names[term])) terms.push_back(term);
  }
  return terms;
}

std::vector<std::size_t> terms_in_list(const Design& design, const std::string& list) {
  // A name may hold a comma.
  std::vector<std::size_t> all = terms_called(design, list, false);
  if (!all.empty()) return all;
  for (const std::string& name : split_list(list)) {
    std::vector<std::size_t> terms = terms_called(design, name, false);
    if (terms.empty()) terms = terms_called(design, name, true);
    // At degree 0 an input has no terms, and nothing needs exempting.
    if (terms.empty() && design.size() > 1) {
      const std::string nearest = suggestion(name, design.names);
      throw Error(fmt::format("--unpenalized: there is no term {}, nor one of that input alone",
                              in_quotes(name)),
                  nearest.empty() ? "the terms are " + listed(design.names) : nearest);
    }
    all.insert(all.end(), terms.begin(), terms.end());
  }
  return all;
}

}  // namespace

Design::Design(const Schema& its_schema, const Basis& its_basis, const Objective& its_objective)
    : schema(its_schema),
      basis(its_basis),
      objective(its_objective),
      named_basis(basis.as_named(schema)),
      names(basis.names(schema)),
      penalized(basis.size() + 1, true),
      to_named(basis.map_to(named_basis)),
      to_working(named_basis.map_to(basis)) {
  names.insert(names.begin(), kInterceptName);
  penalized[0] = objective.intercept == Intercept::penalized;
  for (const std::string& list : objective.unpenalized) {
    for (const std::size_t term : terms_in_list(*this, list)) penalized[term] = false;
  }
}

}  // namespace basisfit
