#include "inference/autocorrelation.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "design/scan.h"
#include "inference/residuals.h"

namespace basisfit {
namespace {

/// Which ways a sequence has moved so far.
struct Trend {
  bool rises = false, falls = false;
  double last = NAN;

  void add(double value) {
    rises = rises || value > last;
    falls = falls || value < last;
    last = value;
  }
};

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
    if (times_.rises && times_.falls) {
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

std::optional<std::size_t> sorting_input(const Dataset& dataset) {
  const std::vector<Input>& inputs = dataset.schema().inputs;
  std::vector<Trend> trends(inputs.size());
  const auto follow = [&](const Batch& batch) {
    for (std::size_t j = 0; j < inputs.size(); ++j) {
      Trend& trend = trends[j];
      for (std::size_t row = 0; row < batch.rows() && !(trend.rises && trend.falls); ++row) {
        if (batch.keys[row].role == Role::training) trend.add(batch.inputs(row)[j]);
      }
    }
  };
  const auto work = [&](const Batch& batch) -> Collect { return [&, batch] { follow(batch); }; };
  dataset.scan({.work = work, .cells = Pass::Cells::as_read});
  for (std::size_t j = 0; j < inputs.size(); ++j) {
    if (!inputs[j].is_category() && trends[j].rises != trends[j].falls) return j;
  }
  return {};
}

}  // namespace basisfit
