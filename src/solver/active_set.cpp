#include "solver/active_set.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>

namespace basisfit {
namespace {

/// The relative error of an inner product, with a margin.
constexpr double kRounding = 1e-14;
constexpr int kMostRefinements = 6;
/// Only rounding error lets a term enter this often at one λ. It then stays out, and the
/// optimality shows what that cost.
constexpr int kMostEntries = 40;

}  // namespace

Terms highest(const std::vector<double>& scores, arma::uword count, double tolerance) {
  if (scores.size() <= count) return all_terms(scores.size());
  std::vector<double> ranked = scores;
  std::nth_element(ranked.begin(), ranked.begin() + (count - 1), ranked.end(), std::greater());
  const double last = ranked[count - 1];
  Terms chosen;
  arma::uword ties = 0;
  for (arma::uword i = 0; i < scores.size(); ++i) {
    if (scores[i] > last + tolerance || (scores[i] >= last - tolerance && ties++ < count)) {
      chosen.push_back(i);
    }
  }
  return chosen;
}

Terms all_terms(arma::uword count) {
  Terms terms(count);
  std::iota(terms.begin(), terms.end(), 0);
  return terms;
}

ActiveSet::ActiveSet(const UnitProblem& unit, bool nonnegative)
    : unit_(&unit),
      nonnegative_(nonnegative),
      factor_(unit),
      x_(unit.terms(), arma::fill::zeros),
      signs_(unit.terms(), 0),
      residual_(unit.b()),
      unapplied_(unit.terms(), arma::fill::zeros) {}

arma::vec ActiveSet::values() const {
  arma::vec values(terms().size(), arma::fill::none);
  for (arma::uword i = 0; i < values.n_elem; ++i) values[i] = x_[terms()[i]];
  return values;
}

double ActiveSet::tolerance() const {
  const double size = safe_norm(residual_);
  return size > kRounding ? kRounding * size : kRounding;
}

double ActiveSet::negligible() const {
  double largest = 1;
  for (const arma::uword term : terms()) largest = std::max(largest, std::abs(x_[term]));
  return kRounding * largest;
}

void ActiveSet::minimize(const Shrinkage& shrinkage, const Terms& candidates) {
  if (!shrinkage.l2.empty()) refactor(shrinkage);
  aim(shrinkage);
  settle(shrinkage);
  std::map<arma::uword, int> attempts;
  Terms refused;  // Since the last progress.
  while (true) {
    Entries entries = violators(shrinkage, candidates);
    std::erase_if(entries, [&](const auto& entry) {
      const auto tried = attempts.find(entry.term);
      return tried != attempts.end() &&
             (tried->second >= kMostEntries || std::ranges::count(refused, entry.term) > 0);
    });
    if (entries.empty()) return;
    std::vector<double> violations;
    for (const auto& entry : entries) violations.push_back(std::abs(entry.pull));
    Entries batch;
    for (const arma::uword i : highest(violations, batch_, tolerance())) {
      batch.push_back(entries[i]);
      ++attempts[entries[i].term];
    }
    admit(shrinkage, batch);
    settle(shrinkage);
    const arma::uword stayed =
        std::ranges::count_if(batch, [&](const auto& entry) { return contains(entry.term); });
    if (stayed > 0) refused.clear();
    if (stayed == 0 && batch.size() == 1) refused.push_back(batch.front().term);
    batch_ = 2 * stayed > batch.size() ? std::max(batch_, 3 * stayed) : std::max(stayed, 1ULL);
  }
}

// The diagonal changes with λ. A term that only a larger one kept independent is set to 0.
void ActiveSet::refactor(const Shrinkage& shrinkage) {
  Entries entries;
  for (const arma::uword term : terms()) entries.push_back({term, shrinkage.ridge(term), 0});
  factor_.clear();
  factor_.append(entries);
  arma::uword position = 0;
  for (const auto& entry : entries) {
    if (position < terms().size() && terms()[position] == entry.term) {
      ++position;
      continue;
    }
    unit_->add(entry.term, x_[entry.term], residual_);
    x_[entry.term] = 0;
    signs_[entry.term] = 0;
  }
}

// Sets the Newton equation's right-hand side from the residual.
void ActiveSet::aim(const Shrinkage& shrinkage) {
  arma::vec pull(terms().size(), arma::fill::none);
  for (arma::uword i = 0; i < pull.n_elem; ++i) {
    const arma::uword term = terms()[i];
    pull[i] = unit_->dot(term, residual_) - signs_[term] * shrinkage.l1[term] -
              shrinkage.ridge(term) * x_[term];
  }
  factor_.set_pull(pull);
}

// Descends, and repeats that while the error of the last step may still matter: because the terms
// are nearly dependent, or because it may be all that keeps one of them from 0.
void ActiveSet::settle(const Shrinkage& shrinkage) {
  for (int round = 0; round < kMostRefinements; ++round) {
    const double length = factor_.step_length();
    descend(shrinkage);
    const double error = 1e-16 * std::pow(factor_.condition(), 2) * length;
    const bool near_zero = std::ranges::any_of(terms(), [&](arma::uword term) {
      return std::abs(x_[term]) * (1 + shrinkage.ridge(term)) < 1e3 * error;
    });
    if (error <= 10 * tolerance() && !near_zero) return;
    aim(shrinkage);
    if (factor_.step_length() > length / 2) break;
  }
  factor_.advance(1);
}

// Goes to the minimum over the present terms, or over those that keep their sign on the way.
void ActiveSet::descend(const Shrinkage& shrinkage) {
  while (true) {
    const arma::vec step = factor_.step();
    const double least = negligible();
    arma::vec overshoot(step.n_elem, arma::fill::zeros);
    Terms crossing;
    std::vector<double> shares;  // Of the step, until each reaches 0.
    for (arma::uword i = 0; i < step.n_elem; ++i) {
      const arma::uword term = terms()[i];
      const double end = x_[term] + step[i];
      if (signs_[term] * end * (1 + shrinkage.ridge(term)) > least) continue;
      overshoot[i] = end;
      crossing.push_back(i);
      shares.push_back(signs_[term] * end < 0 ? std::clamp(-x_[term] / step[i], 0.0, 1.0) : 1);
    }
    if (crossing.empty()) {
      move(step, 1);
      break;
    }
    // If the whole step, with every overshoot cut off, lowers the objective, all leave at once.
    const bool all_leave = factor_.length(overshoot) < 0.7 * factor_.step_length();
    const double share = all_leave ? 1 : std::ranges::min(shares);
    Terms leaving;
    for (arma::uword i = 0; i < crossing.size(); ++i) {
      if (shares[i] <= share) leaving.push_back(crossing[i]);
    }
    move(step, share);
    release(leaving);
  }
  for (const arma::uword term : terms()) update_residual(term);
}

ActiveSet::Entries ActiveSet::violators(const Shrinkage& shrinkage, const Terms& candidates) const {
  const double least = tolerance();
  Entries entries;
  for (const arma::uword term : candidates) {
    if (contains(term)) continue;
    const double correlation = unit_->dot(term, residual_);
    const double violation = outward(*unit_, nonnegative_, term, correlation) - shrinkage.l1[term];
    if (violation > least) {
      entries.push_back({term, shrinkage.ridge(term), std::copysign(violation, correlation)});
    }
  }
  return entries;
}

void ActiveSet::admit(const Shrinkage& shrinkage, const Entries& entries) {
  arma::uword position = terms().size();
  factor_.append(entries);
  if (position == terms().size()) exchange(shrinkage, entries.front());
  for (const auto& entry : entries) {
    if (position == terms().size() || terms()[position] != entry.term) continue;
    signs_[entry.term] = entry.pull > 0 ? 1 : -1;
    ++position;
  }
}

// A column Aₛ·z can stand in for others at no change in the fit. It enters if that lowers the
// penalty by more than rounding error, which is why a copy never displaces its original.
void ActiveSet::exchange(const Shrinkage& shrinkage, ActiveFactor::Entry entry) {
  const double sign = entry.pull > 0 ? 1 : -1;
  const arma::vec z = factor_.coordinates(entry);
  double gain = -shrinkage.l1[entry.term];
  double slopes = 0;
  for (arma::uword i = 0; i < z.n_elem; ++i) {
    const arma::uword term = terms()[i];
    const double slope = signs_[term] * shrinkage.l1[term] + shrinkage.ridge(term) * x_[term];
    gain += sign * z[i] * slope;
    slopes += std::abs(slope);
  }
  if (gain <= std::max(1e-100, kRounding * factor_.condition() * slopes)) return;
  entry.pull = sign * gain;
  factor_.append_dependent(entry);
}

void ActiveSet::move(const arma::vec& step, double share) {
  for (arma::uword i = 0; i < step.n_elem; ++i) {
    x_[terms()[i]] += share * step[i];
    unapplied_[terms()[i]] += share * step[i];
  }
  factor_.advance(share);
}

// Sets the terms at these ascending positions to exactly 0, and takes them out.
void ActiveSet::release(const Terms& positions) {
  arma::vec change(terms().size(), arma::fill::zeros);
  for (const arma::uword position : positions) {
    const arma::uword term = terms()[position];
    change[position] = -x_[term];
    unapplied_[term] -= x_[term];
    update_residual(term);
    x_[term] = 0;
    signs_[term] = 0;
  }
  factor_.shift(change);
  for (auto position = positions.rbegin(); position != positions.rend(); ++position) {
    factor_.remove(*position);
  }
}

void ActiveSet::update_residual(arma::uword term) {
  unit_->add(term, -unapplied_[term], residual_);
  unapplied_[term] = 0;
}

}  // namespace basisfit
