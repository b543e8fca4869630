#include "select/calibration.h"

#include <algorithm>
#include <cmath>

#include "support/error.h"

namespace basisfit {
namespace {

constexpr std::size_t kMostErrorsKept = 20'000;

// From so many errors on, the width follows their place.
constexpr std::size_t kErrorsToFollowLead = 200, kErrorsToFollowPrediction = 2000;

/// About `count` runs of errors that are sorted by place. Equal places stay together.
std::vector<std::span<const SizedError>> runs_of(std::span<const SizedError> errors,
                                                 std::size_t count) {
  const std::size_t length = errors.size() / count;
  std::vector<std::span<const SizedError>> runs;
  while (!errors.empty()) {
    auto end = std::ranges::upper_bound(errors, errors[std::min(length, errors.size()) - 1].place,
                                        {}, &SizedError::place);
    if (static_cast<std::size_t>(errors.end() - end) < length / 2) end = errors.end();
    runs.emplace_back(errors.begin(), end);
    errors = {end, errors.end()};
  }
  return runs;
}

double mean_size(std::span<const SizedError> errors) {
  Wide sum = 0;
  for (const SizedError& error : errors) sum += error.size;
  return static_cast<double>(sum / errors.size());
}

/// The errors of a recursion grow from the first step, and too few folds show how. So their size is
/// taken as a power of the lead: the likeliest, if they are Gaussian.
ConformalErrors by_power_of_lead(std::span<const SizedError> sorted, std::size_t folds) {
  constexpr int kPowers = 40, kKnots = 16;
  constexpr double kMostPower = 2, kDoubt = 1.25;
  const arma::vec sizes = arma::vec(sorted.size()).imbue([next = sorted.begin()]() mutable {
    return next++->size;
  }),
                  leads = arma::vec(sorted.size()).imbue([next = sorted.begin()]() mutable {
                    return next++->place;
                  }) / sorted.front().place;
  const arma::vec logs = arma::log(leads);
  double power = 0, least = HUGE_VAL;
  for (int k = 0; k <= kPowers; ++k) {
    const double trial = kMostPower * k / kPowers,
                 cost = trial * arma::mean(logs) +
                        std::log(arma::norm(sizes % arma::exp(-trial * logs)));
    if (cost < least) std::tie(power, least) = std::pair(trial, cost);
  }
  // The errors of a fold move together, so a few folds tell their quantiles only roughly.
  const double allowance = 1 + kDoubt / static_cast<double>(folds);
  ConformalErrors result{
      ConformalErrors::By::lead,
      {},
      {},
      {converted<double>(arma::vec(arma::sort(allowance * sizes % arma::exp(-power * logs))))}};
  for (int k = 0; k <= (leads.back() > 1 ? kKnots : 0); ++k) {
    const double lead = std::pow(leads.back(), static_cast<double>(k) / kKnots);
    result.knots.push_back(lead * sorted.front().place);
    result.scales.push_back(std::pow(lead, power));
  }
  return result;
}

/// Adds a knot at each end of the errors' places. The scale goes on along its line to there, by at
/// most a factor of 2.
void extend_to_ends(ConformalErrors& result, double first, double last) {
  std::vector<double>&knots = result.knots, &scales = result.scales;
  const auto continued_to = [&](double place, std::size_t outer, std::size_t inner) {
    const double share = (place - knots[inner]) / (knots[outer] - knots[inner]);
    return std::clamp(std::lerp(scales[inner], scales[outer], share), scales[outer] / 2,
                      scales[outer] * 2);
  };
  const double at_first = continued_to(first, 0, 1);
  scales.push_back(continued_to(last, knots.size() - 1, knots.size() - 2));
  scales.insert(scales.begin(), at_first);
  knots.push_back(last);
  knots.insert(knots.begin(), first);
}

}  // namespace

Calibration::Calibration(const RowRules& rules)
    : by_(rules.time_column ? ConformalErrors::By::lead : ConformalErrors::By::prediction),
      draws_(rules.seed, Random::Purpose::sample) {}

void Calibration::add(const HeldOutRow& held) {
  const double fitted = held.prediction.fitted;
  is_recursive_ = held.batch.field_map->place && is_recursive(*held.batch.schema);
  if (is_recursive_) folds_.insert(held.fold);
  const Loss& loss = *held.batch.schema->loss;
  const double mean = mean_at(loss.link(), fitted);
  const SizedError error{
      std::abs(held.batch.response(held.row) - mean) / unit_of_errors(loss, mean),
      by_ == ConformalErrors::By::lead ? held.lead : fitted};
  if (!std::isfinite(error.size)) {
    throw Error(
        fmt::format("{} conformal: a held-out error is beyond the range of double precision",
                    option::kInterval),
        "look for far outliers, or use fewer terms");
  }
  if (++count_ <= kMostErrorsKept) return sample_.push_back(error);
  if (const std::uint64_t slot = draws_.below(count_); slot < kMostErrorsKept)
    sample_[slot] = error;
}

// The errors of a backtest are few and move together, so all leads share one list. Predictions have
// enough for a list per run, which follows the shape of the errors too.
ConformalErrors Calibration::calibrated() && {
  constexpr std::size_t kRunsOfLeads = 4, kShortestRun = 400, kMostRuns = 10;
  const bool by_lead = by_ == ConformalErrors::By::lead;
  std::ranges::stable_sort(sample_, {}, &SizedError::place);
  if (is_recursive_) return by_power_of_lead(sample_, folds_.size());
  std::vector<std::span<const SizedError>> runs{sample_};
  const double typical = mean_size(sample_);
  if (count_ >= (by_lead ? kErrorsToFollowLead : kErrorsToFollowPrediction) && typical > 0) {
    runs = runs_of(sample_,
                   by_lead ? kRunsOfLeads : std::min(sample_.size() / kShortestRun, kMostRuns));
  }

  ConformalErrors result;
  if (runs.size() > 1) {
    result = {by_, {}, {}};
    double least = typical / 1000;
    for (const std::span<const SizedError> run : runs) {
      result.knots.push_back(run[run.size() / 2].place);
      result.scales.push_back(std::max(mean_size(run), least));
      if (by_lead) least = result.scales.back();
    }
    extend_to_ends(result, sample_.front().place, sample_.back().place);
  }
  if (by_lead) runs = {sample_};
  for (const std::span<const SizedError> run : runs) {
    std::vector<double>& errors = result.errors.emplace_back();
    errors.reserve(run.size());
    for (const auto& [size, place] : run) {
      errors.push_back(size / interpolated(result.knots, result.scales, place));
    }
    std::ranges::sort(errors);
  }
  return result;
}

}  // namespace basisfit
