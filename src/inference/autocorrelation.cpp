#include "inference/autocorrelation.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "dataset/tally.h"
#include "design/scan.h"
#include "inference/residuals.h"

namespace basisfit {
namespace {

struct TimedResidual {
  double time, residual;
};

struct LagProducts {
  Wide products = 0, squares = 0, last = 0;

  void add(Wide residual) {
    products += residual * last;
    squares += residual * residual;
    last = residual;
  }
};

class ResidualSeries : public Accumulator {
 public:
  explicit ResidualSeries(const Model& model) : model_(model) {}

  [[nodiscard]] const Basis& basis() const override { return model_.basis; }

  Collect add(const DesignChunk& chunk) override {
    std::vector<TimedResidual> own;
    chunk.for_each_block([&](const DesignBlock& block) {
      const WeightedResiduals rows(model_, block);
      for (arma::uword i = 0; i < rows.residuals.n_elem; ++i) {
        own.push_back({chunk.batch().time(block.inputs.rows[i]), rows.residuals[i]});
      }
    });
    return [this, own = std::move(own)] {
      for (const TimedResidual& row : own) {
        times_.add(row.time);
        in_file_order_.add(row.residual);
        if (kept_.size() < kMostSorted) kept_.push_back(row);
      }
    };
  }

  double autocorrelation() {
    LagProducts sums = in_file_order_;
    if (times_.has_turned()) {
      if (kept_.size() == kMostSorted) return NAN;
      std::ranges::stable_sort(kept_, {}, &TimedResidual::time);
      sums = {};
      for (const TimedResidual& row : kept_) sums.add(row.residual);
    }
    return static_cast<double>(sums.products / sums.squares);
  }

 private:
  static constexpr std::size_t kMostSorted = 1 << 20;

  const Model& model_;
  Trend times_;
  LagProducts in_file_order_;
  std::vector<TimedResidual> kept_;
};

}  // namespace

double residual_autocorrelation(const Dataset& dataset, const Model& model) {
  ResidualSeries series(model);
  scan_design(dataset, series);
  return series.autocorrelation();
}

}  // namespace basisfit
