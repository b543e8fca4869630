#include "select/held_out_errors.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "design/scan.h"

namespace basisfit {
namespace {

/// From this many errors of a backtest on, the width grows with the lead.
constexpr std::size_t kErrorsToFollowLead = 200;
using HeldOut = HeldOutErrors::Entry;

constexpr std::size_t kMostErrorsKept = 20'000;
constexpr std::size_t kErrorsToFollowPrediction = 2000;

class HeldOutPredictor : public Accumulator {
 public:
  HeldOutPredictor(const Basis& basis, std::span<const Estimate> fits, const RowRules& rules,
                   std::function<void(const HeldOut&)> keep)
      : basis_(basis),
        fits_(fits),
        window_(rules.window),
        role_(rules.is_split() ? Role::test : Role::training),
        keep_(std::move(keep)) {}

  [[nodiscard]] const Basis& basis() const override { return basis_; }
  [[nodiscard]] std::size_t key_of(const RowKey& key) const override {
    return key.role == role_ ? key.fold : kUnwanted;
  }

  Collect add(const DesignChunk& chunk) override {
    std::vector<HeldOut> own;
    chunk.for_each_block([&](const DesignBlock& block) {
      const Estimate& fit = fits_[block.key];
      const arma::vec predictions = fitted_values(fit, basis_, block);
      for (arma::uword i = 0; i < predictions.n_elem; ++i) {
        const double time = chunk.batch().time(block.inputs.rows[i]);
        own.push_back({std::abs(block.targets[i] - predictions[i]),
                       window_ ? time - window_->origin : predictions[i]});
      }
    });
    return [this, own = std::move(own)] { std::ranges::for_each(own, keep_); };
  }

 private:
  const Basis& basis_;
  std::span<const Estimate> fits_;
  std::optional<Window> window_;
  Role role_;
  std::function<void(const HeldOut&)> keep_;
};

/// About `count` runs of errors that are sorted by place. Equal places stay together.
std::vector<std::span<const HeldOut>> runs_of(std::span<const HeldOut> errors, std::size_t count) {
  const std::size_t length = errors.size() / count;
  std::vector<std::span<const HeldOut>> runs;
  while (!errors.empty()) {
    auto end = std::ranges::upper_bound(errors, errors[std::min(length, errors.size()) - 1].place,
                                        {}, &HeldOut::place);
    if (static_cast<std::size_t>(errors.end() - end) < length / 2) end = errors.end();
    runs.emplace_back(errors.begin(), end);
    errors = {end, errors.end()};
  }
  return runs;
}

double mean_size(std::span<const HeldOut> errors) {
  Wide sum = 0;
  for (const HeldOut& error : errors) sum += error.size;
  return static_cast<double>(sum / errors.size());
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

HeldOutErrors::HeldOutErrors(const Dataset& dataset, const Basis& basis,
                             std::span<const Estimate> by_fold)
    : by_(ConformalErrors::By::prediction), draws_(dataset.rules().seed, Random::Purpose::sample) {
  gather(dataset, basis, by_fold);
}

HeldOutErrors::HeldOutErrors(const OwnBases& splits, std::span<const Estimate> by_split)
    : by_(splits.rows(0).rules().window ? ConformalErrors::By::lead
                                        : ConformalErrors::By::prediction),
      draws_(splits.rows(0).rules().seed, Random::Purpose::sample) {
  for (std::size_t k = 0; k < by_split.size(); ++k) {
    gather(splits.rows(k), splits.splits()[k].own->spec.basis, by_split.subspan(k, 1));
  }
}

void HeldOutErrors::gather(const Dataset& dataset, const Basis& basis,
                           std::span<const Estimate> fits) {
  HeldOutPredictor predictor(basis, fits, dataset.rules(),
                             [this](const Entry& entry) { add(entry); });
  scan_design(dataset, predictor);
}

void HeldOutErrors::add(const Entry& entry) {
  if (!std::isfinite(entry.size)) {
    throw Error("--interval conformal: a held-out error is beyond the range of double precision",
                "look for far outliers, or use fewer terms");
  }
  if (++count_ <= kMostErrorsKept) return sample_.push_back(entry);
  if (const std::uint64_t slot = draws_.below(count_); slot < kMostErrorsKept)
    sample_[slot] = entry;
}

// The errors of a backtest are few and move together, so all leads share one list. Predictions have
// enough for a list per run, which follows the shape of the errors too.
ConformalErrors HeldOutErrors::calibrated() && {
  constexpr std::size_t kRunsOfLeads = 4, kShortestRun = 400, kMostRuns = 10;
  const bool by_lead = by_ == ConformalErrors::By::lead;
  std::ranges::stable_sort(sample_, {}, &Entry::place);
  std::vector<std::span<const Entry>> runs{sample_};
  const double typical = mean_size(sample_);
  if (count_ >= (by_lead ? kErrorsToFollowLead : kErrorsToFollowPrediction) && typical > 0) {
    runs = runs_of(sample_,
                   by_lead ? kRunsOfLeads : std::min(sample_.size() / kShortestRun, kMostRuns));
  }

  ConformalErrors result;
  if (runs.size() > 1) {
    result = {by_, {}, {}};
    double least = typical / 1000;
    for (const std::span<const Entry> run : runs) {
      result.knots.push_back(run[run.size() / 2].place);
      result.scales.push_back(std::max(mean_size(run), least));
      if (by_lead) least = result.scales.back();
    }
    extend_to_ends(result, sample_.front().place, sample_.back().place);
  }
  if (by_lead) runs = {sample_};
  for (const std::span<const Entry> run : runs) {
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
