#include "solver/active_set/active_set.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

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
  std::vector<double> ranked(count);
  std::ranges::partial_sort_copy(scores, ranked, std::greater());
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

ActiveSet::ActiveSet(const UnitProblem& unit, const RoundedColumns* rounded)
    : unit_(&unit),
      rounded_(rounded),
      factor_(unit),
      x_(unit.terms(), arma::fill::zeros),
      signs_(unit.terms(), 0),
      residual_(unit.b()),
      pending_moves_(unit.terms(), arma::fill::zeros) {}

arma::vec ActiveSet::values() const {
  arma::vec values(terms().size(), arma::fill::none);
  for (arma::uword i = 0; i < values.n_elem; ++i) values[i] = x_[terms()[i]];
  return values;
}

double ActiveSet::tolerance() const {
  const double size = length(residual_);
  return size > kRounding ? kRounding * size : kRounding;
}

double ActiveSet::negligible() const {
  double largest = 1;
  for (const arma::uword term : terms()) largest = std::max(largest, std::abs(x_[term]));
  return kRounding * largest;
}

void ActiveSet::minimize(const Shrinkage& shrinkage, const Terms& candidates) {
  const arma::uword size_before = terms().size();
  std::erase_if(near_violators_,
                [&](auto term) { return !std::ranges::binary_search(candidates, term); });
  if (!shrinkage.l2.empty()) refactor(shrinkage);
  update_gradient(shrinkage);
  // Expecting as many new terms as last time usually saves a round.
  if (growth_ > 0)
    add_terms(shrinkage, worst(scan_kkt(shrinkage, near_violators_).violators, growth_));
  minimize_on_set(shrinkage);

  // Two guards against cycling on rounding error.
  std::map<arma::uword, int> attempts;
  Terms refused;  // Those that entered alone and left at once, since the last progress.
  const auto barred = [&](const ActiveFactor::Entry& entry) {
    const auto tried = attempts.find(entry.term);
    return tried != attempts.end() &&
           (tried->second >= kMostEntries || std::ranges::count(refused, entry.term) > 0);
  };
  while (true) {
    Entries entries = scan_kkt(shrinkage, near_violators_).violators;
    std::erase_if(entries, barred);
    if (entries.empty()) entries = scan_candidates(shrinkage, candidates);
    std::erase_if(entries, barred);
    if (entries.empty()) break;
    const Entries batch = worst(entries, batch_size_);
    for (const auto& entry : batch) ++attempts[entry.term];
    add_terms(shrinkage, batch);
    minimize_on_set(shrinkage);
    const arma::uword stayed =
        std::ranges::count_if(batch, [&](const auto& entry) { return contains(entry.term); });
    if (stayed > 0) refused.clear();
    if (stayed == 0 && batch.size() == 1) refused.push_back(batch.front().term);
    batch_size_ =
        2 * stayed > batch.size() ? std::max(batch_size_, 3 * stayed) : stayed + (stayed == 0);
  }
  growth_ = terms().size() - std::min<arma::uword>(size_before, terms().size());
}

// A term that only a larger diagonal, or rounding error, kept independent is set to 0.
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

bool ActiveSet::residual_is_stale() const {
  return total_movement_ > 100 * (1 + arma::norm(values(), 1));
}

void ActiveSet::update_gradient(const Shrinkage& shrinkage) {
  if (residual_is_stale()) {
    residual_ = unit_->b();
    for (const arma::uword term : terms()) unit_->add(term, -x_[term], residual_);
    total_movement_ = 0;
  }
  arma::vec rhs(terms().size(), arma::fill::none);
  for (arma::uword i = 0; i < rhs.n_elem; ++i) {
    rhs[i] = unit_->dot(terms()[i], residual_) - slope(shrinkage, terms()[i]);
  }
  factor_.set_rhs(rhs);
}

// Iterative refinement. Newton's step is repeated while its error may still matter: because the
// terms are nearly dependent, or because that error may be all that keeps one of them from 0.
void ActiveSet::minimize_on_set(const Shrinkage& shrinkage) {
  for (int round = 0; round < kMostRefinements; ++round) {
    const double step_length = factor_.step_length();
    const double error = 1e-16 * std::pow(factor_.condition(), 2) * step_length;
    take_newton_steps(shrinkage);
    const bool near_zero = std::ranges::any_of(terms(), [&](arma::uword term) {
      return std::abs(x_[term]) * (1 + shrinkage.ridge(term)) < 1e3 * error;
    });
    const bool recompute = residual_is_stale() || factor_.needs_refactoring();
    if (error <= 10 * tolerance() && !near_zero && !recompute) return;
    if (factor_.needs_refactoring()) refactor(shrinkage);
    update_gradient(shrinkage);
    if (!recompute && factor_.step_length() > step_length / 2) return;
  }
}

void ActiveSet::take_newton_steps(const Shrinkage& shrinkage) {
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
      take_step(step, 1);
      break;
    }
    // If the whole step, with every overshoot cut off, lowers the objective, all leave at once.
    const bool all_leave = factor_.length_of(overshoot) < 0.7 * factor_.step_length();
    const double share = all_leave ? 1 : std::ranges::min(shares);
    Terms leaving;
    for (arma::uword i = 0; i < crossing.size(); ++i) {
      if (shares[i] <= share) leaving.push_back(crossing[i]);
    }
    take_step(step, share);
    drop_terms(leaving);
  }
  for (const arma::uword term : terms()) update_residual(term);
}

ActiveSet::KktScan ActiveSet::scan_kkt(const Shrinkage& shrinkage, Terms terms) const {
  std::erase_if(terms, [&](arma::uword term) { return contains(term); });
  KktScan scan{std::move(terms), {}, {}};
  const arma::vec quick =
      rounded_ ? rounded_->correlations(residual_, shrinkage, scan.inactive) : arma::vec();
  const double least = tolerance();
  for (arma::uword i = 0; i < scan.inactive.size(); ++i) {
    const arma::uword term = scan.inactive[i];
    const double correlation = rounded_ ? quick[i] : unit_->dot(term, residual_);
    const double violation = unit_->descent_rate(term, correlation) - shrinkage.l1[term];
    scan.violations.push_back(violation);
    if (violation > least) {
      scan.violators.push_back(
          {term, shrinkage.ridge(term), std::copysign(violation, correlation)});
    }
  }
  return scan;
}

ActiveSet::Entries ActiveSet::scan_candidates(const Shrinkage& shrinkage, const Terms& candidates) {
  KktScan scan = scan_kkt(shrinkage, candidates);
  const arma::uword count = candidates.size() / 32 + 3 * std::max(batch_size_, growth_);
  near_violators_ = highest(scan.violations, count, tolerance());
  for (arma::uword& term : near_violators_) term = scan.inactive[term];
  return std::move(scan.violators);
}

ActiveSet::Entries ActiveSet::worst(const Entries& violators, arma::uword count) const {
  std::vector<double> violations;
  for (const auto& entry : violators) violations.push_back(std::abs(entry.rhs));
  Entries chosen;
  for (const auto i : highest(violations, count, tolerance())) chosen.push_back(violators[i]);
  return chosen;
}

void ActiveSet::add_terms(const Shrinkage& shrinkage, const Entries& entries) {
  if (entries.empty()) return;
  arma::uword position = terms().size();
  factor_.append(entries);
  if (position == terms().size()) return swap_in_dependent(shrinkage, entries.front());
  for (const auto& entry : entries) {
    if (position == terms().size() || terms()[position] != entry.term) continue;
    signs_[entry.term] = entry.rhs > 0 ? 1 : -1;
    ++position;
  }
}

// Say the new column is a₃ = a₁ + a₂. Raising x₃ while lowering x₁ and x₂ alike leaves the fit as
// it is, until one of them reaches 0 and leaves. That is done if it lowers the penalty by more than
// rounding error, so an exact copy never replaces its original.
void ActiveSet::swap_in_dependent(const Shrinkage& shrinkage, const ActiveFactor::Entry& entry) {
  const signed char sign = entry.rhs > 0 ? 1 : -1;
  const ActiveFactor::Projection projection = factor_.project(entry);
  const arma::vec direction = -sign * projection.z;
  double gain = -shrinkage.l1[entry.term];
  double slopes = 0;
  double reach = HUGE_VAL;
  arma::uword leaving = 0;
  for (arma::uword i = 0; i < direction.n_elem; ++i) {
    const arma::uword term = terms()[i];
    gain -= direction[i] * slope(shrinkage, term);
    slopes += std::abs(slope(shrinkage, term));
    if (signs_[term] * direction[i] < -projection.noise() && -x_[term] / direction[i] < reach) {
      reach = -x_[term] / direction[i];
      leaving = i;
    }
  }
  if (gain <= kRounding * slopes * (1 + length(direction))) return;
  if (!(reach * std::pow(projection.distance, 2) < std::abs(entry.rhs))) return;

  const Terms before = terms();
  if (factor_.replace(leaving, entry)) {
    for (arma::uword i = 0; i < before.size(); ++i) {
      change_x(before[i], i == leaving ? -x_[before[i]] : reach * direction[i]);
      update_residual(before[i]);
    }
    change_x(entry.term, sign * reach);
    update_residual(entry.term);
    signs_[before[leaving]] = 0;
    signs_[entry.term] = sign;
  }
  update_gradient(shrinkage);
}

double ActiveSet::slope(const Shrinkage& shrinkage, arma::uword term) const {
  return signs_[term] * shrinkage.l1[term] + shrinkage.ridge(term) * x_[term];
}

void ActiveSet::change_x(arma::uword term, double change) {
  x_[term] += change;
  pending_moves_[term] += change;
  total_movement_ += std::abs(change);
}

void ActiveSet::take_step(const arma::vec& step, double share) {
  for (arma::uword i = 0; i < step.n_elem; ++i) change_x(terms()[i], share * step[i]);
  factor_.advance(share);
}

void ActiveSet::drop_terms(const Terms& positions) {
  arma::vec change(terms().size(), arma::fill::zeros);
  for (const arma::uword position : positions) {
    const arma::uword term = terms()[position];
    change[position] = -x_[term];
    change_x(term, -x_[term]);
    update_residual(term);
    signs_[term] = 0;
  }
  factor_.shift(change);
  for (arma::uword i = positions.size(); i > 0; --i) factor_.remove(positions[i - 1]);
}

void ActiveSet::update_residual(arma::uword term) {
  unit_->add(term, -pending_moves_[term], residual_);
  pending_moves_[term] = 0;
}

}  // namespace basisfit
