#include "select/knot_check.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "basis/plan.h"
#include "design/scan.h"
#include "inference/residuals.h"

namespace basisfit {
namespace {

constexpr double kMostRowsToCheck = 30'000;

/// A smooth whose count is open, and any category that gives it a curve for each level.
struct OpenSmooth {
  std::size_t input;
  std::optional<std::size_t> by;
  double count, curves, period;
};

std::vector<OpenSmooth> open_smooths(const Dataset& dataset, const Basis& basis,
                                     const BasisRequest& request) {
  std::set<std::size_t> open;
  for (const PartSpec& part : plan_parts(request, dataset.schema())) {
    for (const PartSpec& factor : part.leaves()) {
      if (factor.kind == "smooth" && !factor.constants.contains("count"))
        open.insert(factor.inputs.front());
    }
  }
  std::vector<OpenSmooth> all;
  for (const PartSpec& part : basis.specs()) {
    const auto by = std::ranges::find_if(part.factors, &PartSpec::is_category);
    for (const PartSpec& factor : part.leaves()) {
      if (!open.contains(factor.inputs.front()) || !factor.constants.contains("at_count")) continue;
      const double period = factor.constants.number("period").value_or(0);
      all.push_back({factor.inputs.front(),
                     {},
                     static_cast<double>(factor.list("knots").size()) + (period > 0 ? -2 : 1),
                     1,
                     period});
      if (by != part.factors.end())
        std::tie(all.back().by, all.back().curves) =
            std::pair(by->inputs.front(), by->positive("levels"));
    }
  }
  return all;
}

struct PlacedResidual {
  double level, place, residual;
};

/// The residuals of some rows that are scattered through the file, for each smooth.
class ResidualSample : public Accumulator {
 public:
  ResidualSample(const Model& model, const std::vector<OpenSmooth>& smooths, double share)
      : by_smooth(smooths.size()), model_(model), smooths_(smooths), share_(share) {}

  [[nodiscard]] const Basis& basis() const override { return model_.basis; }

  // Multiples of the golden ratio are evenly spread, and have no period.
  [[nodiscard]] std::size_t key_of(const RowKey& key) const override {
    return key.role == Role::training &&
                   static_cast<double>(key.number * 0x9E3779B97F4A7C15 >> 11) < share_ * 0x1p53
               ? 0
               : kUnwanted;
  }

  Collect add(const DesignChunk& chunk) override {
    std::vector<std::vector<PlacedResidual>> own(smooths_.size());
    chunk.for_each_block([&](const DesignBlock& block) {
      const arma::vec residuals = WeightedResiduals(model_, block).residuals;
      for (std::size_t k = 0; k < own.size(); ++k) {
        const auto& [input, by, count, curves, period] = smooths_[k];
        for (arma::uword i = 0; i < residuals.n_elem; ++i) {
          const double* x = chunk.batch().inputs(block.inputs.rows[i]);
          own[k].push_back(
              {by ? x[*by] : 0,
               period > 0 ? x[input] - period * std::floor(x[input] / period) : x[input],
               residuals[i]});
        }
      }
    });
    return [this, own = std::move(own)] {
      for (std::size_t k = 0; k < own.size(); ++k)
        by_smooth[k].insert(by_smooth[k].end(), own[k].begin(), own[k].end());
    };
  }

  std::vector<std::vector<PlacedResidual>> by_smooth;

 private:
  const Model& model_;
  const std::vector<OpenSmooth>& smooths_;
  double share_;
};

/// Cuts the rows into stretches, and compares the two halves of each. Under mere noise, however
/// skewed or uneven, each squared difference over its sum of squares is like a χ² of one degree.
/// Returns by how many standard errors their sum exceeds that.
double excess_at(std::span<const PlacedResidual> rows, std::size_t stretches) {
  const std::size_t half = rows.size() / (2 * stretches);
  double sum = 0, count = 0;
  for (; rows.size() >= 2 * half; rows = rows.subspan(2 * half), ++count) {
    Wide difference = 0, squares = 0;
    for (std::size_t i = 0; i < half; ++i) {
      const Wide step = rows[i].residual - rows[half + i].residual;
      difference += step;
      squares += step * step;
    }
    sum += squares > 0 ? static_cast<double>(difference * difference / squares) : 0;
  }
  return (sum - count) / std::sqrt(2 * count);
}

/// The stretches per curve at which the residuals vary most clearly, or 0 if they do not.
double scale_of_misfit(std::vector<PlacedResidual> rows, const OpenSmooth& smooth) {
  constexpr double kClearExcess = 4.5, kFewestRowsPerStretch = 8;
  std::ranges::stable_sort(
      rows, {}, [](const PlacedResidual& row) { return std::pair(row.level, row.place); });
  double best = 0, most = kClearExcess;
  for (double stretches = smooth.count / 2;
       stretches <= 32 * smooth.count &&
       stretches * smooth.curves * kFewestRowsPerStretch <= static_cast<double>(rows.size());
       stretches *= std::numbers::sqrt2) {
    const double excess = excess_at(rows, static_cast<std::size_t>(stretches * smooth.curves));
    if (excess > most) std::tie(best, most) = std::pair(stretches, excess);
  }
  return best;
}

}  // namespace

bool has_open_counts(const BasisRequest& request) {
  const auto is_open = [](const PartRequest& part) {
    return part.kind == "smooth" && !part.settings.contains("count");
  };
  return !request.is_auto && std::ranges::any_of(request.parts, [&](const PartRequest& part) {
    return is_open(part) || std::ranges::any_of(part.factors, is_open);
  });
}

std::map<std::size_t, double> higher_counts(const Dataset& dataset, const Model& model,
                                            const BasisRequest& request,
                                            const std::set<std::size_t>& at_count,
                                            std::uint64_t rows) {
  constexpr double kMostCount = 1000, kFewestRowsPerTerm = 3;
  std::vector<OpenSmooth> smooths = open_smooths(dataset, model.basis, request);
  // Noise that is correlated in time would pass for a curve, which a forecast then runs off along.
  if (const auto time = dataset.field_map().time) {
    std::erase_if(smooths, [&](const OpenSmooth& smooth) {
      return smooth.period == 0 &&
             dataset.field_map().fields[smooth.input] == dataset.field_map().fields[*time];
    });
  }
  if (smooths.empty()) return {};
  ResidualSample sample(model, smooths, kMostRowsToCheck / static_cast<double>(rows));
  scan_design(dataset.without_folds(), sample);
  std::vector<double> scales(smooths.size());
  tbb::parallel_for(std::size_t{0}, smooths.size(), [&](std::size_t k) {
    scales[k] = scale_of_misfit(std::move(sample.by_smooth[k]), smooths[k]);
  });
  std::map<std::size_t, double> counts;
  for (std::size_t k = 0; k < smooths.size(); ++k) {
    const OpenSmooth& smooth = smooths[k];
    if (scales[k] == 0 && !at_count.contains(smooth.input)) continue;
    const double most =
        std::min(kMostCount, static_cast<double>(rows) / smooth.curves / kFewestRowsPerTerm);
    const double count = std::floor(std::min(std::max(2 * smooth.count, 3 * scales[k]), most));
    if (count > 1.2 * smooth.count) counts[smooth.input] = std::max(counts[smooth.input], count);
  }
  return counts;
}

}  // namespace basisfit
