#include "estimate/specification.h"

#include <fmt/format.h>

#include <algorithm>

#include <numeric>

#include "support/error.h"
#include "support/text.h"

namespace basisfit {
namespace {

/// The terms built on the input of this name alone, else the term of this name.
std::vector<std::size_t> terms_called(const Specification& spec, const std::string& name,
                                      bool any_case) {
  const auto matches = [&](const std::string& other) {
    return any_case ? folded(other) == folded(name) : other == name;
  };
  std::vector<std::size_t> terms;
  const auto& inputs = spec.schema.inputs;
  if (const auto input = std::ranges::find_if(inputs, matches, &Input::name);
      input != inputs.end()) {
    const auto is_other = [&](std::size_t factor) { return &inputs[factor] != &*input; };
    const std::vector<std::vector<std::size_t>> factors = spec.basis.factors();
    for (std::size_t term = 1; term < spec.size(); ++term) {
      if (std::ranges::none_of(factors[term - 1], is_other)) terms.push_back(term);
    }
    return terms;
  }
  for (std::size_t term = 1; term < spec.size(); ++term) {
    if (matches(spec.names[term])) terms.push_back(term);
  }
  return terms;
}

std::vector<std::size_t> terms_in_list(const Specification& spec, const std::string& list) {
  // A name may hold a comma.
  std::vector<std::size_t> all = terms_called(spec, list, false);
  if (!all.empty()) return all;
  for (const std::string& name : split_list(list)) {
    std::vector<std::size_t> terms = terms_called(spec, name, false);
    if (terms.empty()) terms = terms_called(spec, name, true);
    // At degree 0 an input has no terms, and nothing needs exempting.
    if (terms.empty() && spec.size() > 1) {
      const std::string nearest = suggestion(name, spec.names);
      throw Error(fmt::format("--unpenalized: there is no term {}, nor one of that input alone",
                              in_quotes(name)),
                  nearest.empty() ? "the terms are " + listed(spec.names) : nearest);
    }
    all.insert(all.end(), terms.begin(), terms.end());
  }
  return all;
}

std::shared_ptr<const TermMap> shared(std::optional<TermMap> map) {
  return map ? std::make_shared<TermMap>(std::move(*map)) : nullptr;
}

/// `map` for the terms where `is_working` is `wanted`, and no change for the others.
std::shared_ptr<const TermMap> restricted(const std::shared_ptr<const TermMap>& map,
                                          const std::vector<bool>& is_working, bool wanted) {
  const auto count = std::count(is_working.begin() + 1, is_working.end(), wanted);
  if (map == nullptr || count == 0) return nullptr;
  if (count + 1 == std::ssize(is_working)) return map;
  TermMap part{map->size, {}};
  for (const TermMap::Entry& entry : map->entries) {
    if (is_working[entry.to] == wanted) {
      part.entries.push_back(entry);
    } else if (entry.from == entry.to) {
      part.entries.emplace_back(entry.from, entry.to, 1);
    }
  }
  return shared(std::move(part));
}

}  // namespace

Specification::Specification(const Schema& its_schema, const Basis& its_basis,
                             const Objective& its_objective)
    : schema(its_schema),
      basis(its_basis),
      objective(its_objective),
      named_basis(basis.as_named(schema)),
      names(basis.names(schema)),
      penalized(basis.size() + 1, true),
      to_named(shared(basis.map_to(named_basis))),
      to_working(shared(named_basis.map_to(basis))) {
  names.insert(names.begin(), kInterceptName);
  penalized[0] = objective.intercept == Intercept::penalized;
  for (const std::string& list : objective.unpenalized) {
    for (const std::size_t term : terms_in_list(*this, list)) penalized[term] = false;
  }
  const bool has_intercept = objective.intercept != Intercept::none;
  unpenalized_columns = columns(std::vector(size(), has_intercept), has_intercept);
  std::vector<bool> free(size());
  for (std::size_t term = 0; term < size(); ++term) free[term] = is_free(term);
  penalized_columns = columns(free, is_free(0));
}

std::vector<std::size_t> Specification::all_terms() const {
  const std::size_t first = objective.intercept == Intercept::none ? 1 : 0;
  std::vector<std::size_t> terms(size() - first);
  std::iota(terms.begin(), terms.end(), first);
  return terms;
}

// A term that must not be negative cannot be eliminated, even if it is not penalized.
bool Specification::is_free(std::size_t term) const {
  if (term == 0) return objective.intercept == Intercept::free;
  return !penalized[term] && !objective.nonnegative;
}

Columns Specification::columns(std::vector<bool> is_free, bool centred) const {
  if (to_working) {
    for (const TermMap::Entry& entry : to_working->entries) {
      if (!is_free[entry.from]) is_free[entry.to] = false;
    }
  }
  std::vector<double> coarseness = basis.coarseness();
  const std::vector<double> of_named = named_basis.coarseness();
  for (std::size_t term = 1; term < size(); ++term) {
    if (!is_free[term]) coarseness[term - 1] = of_named[term - 1];
  }
  return {restricted(to_named, is_free, false), restricted(to_working, is_free, true),
          std::move(coarseness), std::move(is_free), centred};
}

}  // namespace basisfit
