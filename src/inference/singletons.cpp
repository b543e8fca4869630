#include "inference/singletons.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace basisfit {
namespace {

/// By absorbed input, whether each level had only one row left.
struct LoneLevels {
  std::map<std::size_t, std::vector<bool>> by_input;

  [[nodiscard]] bool holds(const double* inputs) const {
    return std::ranges::any_of(by_input, [&](const auto& entry) {
      return entry.second[static_cast<std::size_t>(inputs[entry.first])];
    });
  }

  /// One pass. Returns the singletons that were known, and whether it has found more.
  std::pair<Singletons, bool> extend(const Dataset& rows) {
    Singletons known;
    std::map<std::size_t, std::vector<std::uint8_t>> counts;
    for (const auto& [input, levels] : by_input) counts[input].resize(levels.size());
    const auto count = [&](const Batch& batch) {
      for (const std::uint32_t row : batch.training_rows()) {
        if (holds(batch.inputs(row))) {
          known.add(batch.response(row) - batch.offset(row), batch.weight(row));
          continue;
        }
        for (auto& [input, own] : counts) {
          std::uint8_t& so_far = own[static_cast<std::size_t>(batch.inputs(row)[input])];
          so_far = so_far == 0 ? 1 : 2;
        }
      }
    };
    rows.without_folds().scan(
        {.work = [&](const Batch& batch) -> Collect { return [&count, batch] { count(batch); }; }});
    bool has_more = false;
    for (const auto& [input, own] : counts) {
      for (std::size_t level = 0; level < own.size(); ++level) {
        if (own[level] == 1) has_more = by_input[input][level] = true;
      }
    }
    return {known, has_more};
  }
};

}  // namespace

void Singletons::add(double target, double weight) {
  totals += {1, weight, std::log(weight)};
  const Wide distance = target - mean;
  mean += distance * weight / totals.weight;
  variation += weight * distance * (target - mean);
}

Singletons singletons_of(const Dataset& rows, const Schema& tallied, const Basis& basis) {
  // Each round takes one more link off a chain of levels, which in real data is short.
  constexpr int kMostRounds = 50;
  if (!basis.absorbs()) return {};
  LoneLevels lone;
  bool may_have_some = rows.field_map().weight || rows.field_map().error;
  for (const PartSpec& spec : basis.all_specs()) {
    if (!spec.is_absorbed()) continue;
    const Input& input = tallied.inputs[spec.inputs.front()];
    lone.by_input[spec.inputs.front()].resize(input.levels.size());
    may_have_some = may_have_some || input.level_weights.empty() ||
                    std::ranges::count(input.level_weights, 1) > 0;
  }
  if (!may_have_some) return {};
  for (int round = 1;; ++round) {
    const LoneLevels before = lone;
    auto [found, has_more] = lone.extend(rows);
    if (has_more && round < kMostRounds) continue;
    if (found.totals.rows == 0) return {};
    found.leave_out = [before](Batch& batch) {
      for (const std::uint32_t row : batch.training_rows()) {
        if (before.holds(batch.inputs(row))) batch.keys[row].role = Role::left_out;
      }
    };
    return found;
  }
}

Singletons singletons_of(const Factor& factor, const Basis& basis) {
  Singletons found;
  if (!basis.absorbs() || factor.totals.log_weight != 0) return found;
  const arma::vec targets = factor.levels->means().transposed().col(factor.target());
  for (const arma::uword k : arma::uvec(arma::find(factor.levels->weights() == 1)))
    found.add(factor.shift.back() + targets[k], 1);
  return found;
}

}  // namespace basisfit
