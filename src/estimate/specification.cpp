#include "estimate/specification.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "basis/term_list.h"
#include "dataset/cancellation.h"
#include "support/error.h"
#include "support/text.h"

namespace basisfit {
namespace {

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

      penalized(basis.size() + 1, true),
      has_prior(basis.size() + 1),
      priors(basis.priors()),
      has_priors(basis.has_priors()),
      to_named(shared(basis.map_to(named_basis))),
      to_working(shared(named_basis.map_to(basis))) {
  std::fill_n(penalized.begin() + 1, basis.absorbed_terms(), false);
  penalized[0] = objective.intercept == Intercept::penalized;
  for (const PartPrior& prior : priors) {
    for (std::size_t term = prior.first; term < prior.first + prior.precisions.n_rows; ++term) {
      has_prior[term] = true;
      penalized[term] = false;
    }
  }
  for (const std::string& list : objective.unpenalized) {
    for (const std::size_t term :
         listed_terms(schema, basis, list, spelled(option::kUnpenalized), objective.is_of_split))
      penalized[term] = false;
  }
  set_factors();
  set_bounds();
  const bool has_intercept = objective.intercept != Intercept::none;
  unpenalized_columns = columns(std::vector(size(), has_intercept), has_intercept);
  std::vector<bool> free(size());
  for (std::size_t term = 0; term < size(); ++term) free[term] = is_free(term);
  if (objective.restrains_weights()) penalized_columns = columns(free, is_free(0));
}

const std::vector<std::string>& Specification::names() const {
  std::call_once(is_named_, [&] {
    names_ = basis.names(schema);
    names_.insert(names_.begin(), kInterceptName);
  });
  return names_;
}

void Specification::require_no_prior(std::size_t term, std::string_view flag) const {
  if (!has_prior[term]) return;
  throw UsageError(
      fmt::format("{}: {} belongs to a smooth or shrunk part, which has a prior of its own", flag,
                  in_quotes(names()[term])),
      "name the other terms; smooth(x, increasing) keeps a curve from falling");
}

void Specification::set_factors() {
  if (objective.factors.empty()) return;
  penalty_factors.ones(size());
  for (const auto& [terms, factor] : objective.factors) {
    for (const std::size_t term : listed_terms(
             schema, basis, terms, spelled(option::kPenaltyFactor), objective.is_of_split)) {
      require_no_prior(term, spelled(option::kPenaltyFactor));
      penalty_factors[term] = factor;
    }
  }
  const std::size_t first = 1 + basis.absorbed_terms();
  for (std::size_t term = first; term < size(); ++term) {
    penalized[term] = penalized[term] && penalty_factors[term] > 0;
    if (!penalized[term]) penalty_factors[term] = 0;
  }
  const auto count = static_cast<double>(
      std::count(has_prior.begin() + static_cast<std::ptrdiff_t>(first), has_prior.end(), false));
  if (objective.convention == Convention::glmnet && count > 0)
    penalty_factors.tail(size() - first) /=
        arma::accu(penalty_factors.tail(size() - first)) / count;
  for (std::size_t term = 0; term < size(); ++term)
    penalty_factors[term] = penalized[term] ? penalty_factors[term] : 1;
}

void Specification::set_bounds() {
  if (objective.bounds.empty()) return;
  upper = arma::vec(size()).fill(HUGE_VAL);
  lower = -upper;
  for (const Bounds& bounds : objective.bounds) {
    for (const std::size_t term : listed_terms(schema, basis, bounds.terms,
                                               spelled(option::kBounds), objective.is_of_split)) {
      if (bounds.is_one_term && names()[term] != bounds.terms) continue;
      require_no_prior(term, spelled(option::kBounds));
      std::tie(lower[term], upper[term]) = std::pair(bounds.lower, bounds.upper);
    }
  }
  for (std::size_t term = 1 + basis.absorbed_terms(); objective.nonnegative && term < size();
       ++term) {
    if (has_prior[term]) continue;
    lower[term] = std::max(lower[term], 0.0);
    if (upper[term] < 0)
      throw UsageError(fmt::format("{} and {} leave no weight for {}", option::kBounds,
                                   option::kNonnegative, in_quotes(names()[term])));
  }
  // Without a penalty, the terms that have no limit are eliminated like the intercept.
  if (!objective.is_penalized()) penalized.assign(size(), false);
}

std::vector<std::size_t> Specification::all_terms() const {
  const std::size_t first = objective.intercept == Intercept::none ? 1 : 0;
  std::vector<std::size_t> terms(size() - first);
  std::iota(terms.begin(), terms.end(), first);
  return terms;
}

// A term that has a limit cannot be eliminated, even if it is not penalized.
bool Specification::is_free(std::size_t term) const {
  if (term == 0) return objective.intercept == Intercept::free;
  if (!lower.is_empty() && (std::isfinite(lower[term]) || std::isfinite(upper[term]))) return false;
  return !penalized[term] &&
         (!objective.nonnegative || term <= basis.absorbed_terms() || has_prior[term]);
}

Columns Specification::columns(std::vector<bool> is_free, bool centred) const {
  if (to_working) {
    for (const TermMap::Entry& entry : to_working->entries) {
      if (!is_free[entry.from]) is_free[entry.to] = false;
    }
  }
  std::vector<double> error_factors = basis.error_factors();
  const std::vector<double> of_named = named_basis.error_factors();
  for (std::size_t term = 1; term < size(); ++term) {
    if (!is_free[term]) error_factors[term - 1] = of_named[term - 1];
  }
  if (read_inputs(schema).size() < schema.inputs.size()) {
    const std::vector<double> cancellation = cancellation_by_input(schema);
    const std::vector<std::vector<std::size_t>> inputs = basis.inputs_by_term();
    for (std::size_t term = 0; term < inputs.size(); ++term) {
      for (const std::size_t input : inputs[term]) error_factors[term] += cancellation[input] - 1;
    }
  }
  return {restricted(to_named, is_free, false), restricted(to_working, is_free, true),
          std::move(error_factors), std::move(is_free), centred};
}

}  // namespace basisfit
