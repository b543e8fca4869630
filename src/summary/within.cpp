#include "summary/within.h"

#include <cmath>

#include "dataset/tally.h"
#include "design/scan.h"
#include "linalg/triangle.h"
#include "summary/shift.h"
#include "support/machine.h"
#include "support/messages.h"
#include "support/text.h"

namespace basisfit {
namespace {

/// A row z of weight v joins a level of weight n and mean m. That adds to the variation within the
/// level what the one row √(v·n/(n + v))·(z − m) would, so nothing has to cancel (Welford).
class WithinSummarizer : public Accumulator {
 public:
  WithinSummarizer(const Basis& basis, std::size_t category, std::size_t levels,
                   Factorization factorization)
      : basis_(basis),
        category_(category),
        factorization_(factorization),
        weights_(levels),
        means_(basis.size() + 2, levels) {}

  [[nodiscard]] const Basis& basis() const override { return basis_; }
  void prepare(const DesignChunk& first) override {
    within_ = blank_summary(first, factorization_);
  }

  Collect add(const DesignChunk& chunk) override {
    std::vector<Rows> all;
    chunk.for_each_block([&](const DesignBlock& block) {
      all.push_back({shifted(block.terms, block.targets, within_->shift().memptr()), block.weights,
                     block.inputs.column(category_)});
    });
    return [this, all = std::move(all)] {
      for (const Rows& rows : all) join(rows);
    };
  }

  WithinLevels finish() && {
    const arma::vec mean = means_ * weights_ / totals_.weight;
    within_->add_rows(MixedMatrix(std::sqrt(totals_.weight) * mean.t()),
                      {totals_.rows - weights_.n_elem + 1, totals_.weight, totals_.log_weight});
    // What is left of a term keeps the rounding errors of its means.
    within_->inherit(column_lengths((means_.each_row() % arma::sqrt(weights_).t()).t()));
    within_->finish();
    means_.each_col() -= mean;
    return {std::move(*within_), totals_, std::move(weights_), std::move(means_)};
  }

 private:
  struct Rows {
    MixedMatrix values;
    arma::vec weights;
    std::vector<double> levels;
  };

  void join(const Rows& rows) {
    arma::mat deviations = rows.values.full().t();
    for (arma::uword i = 0; i < deviations.n_cols; ++i) {
      const auto level = static_cast<arma::uword>(rows.levels[i]);
      const double before = weights_[level];
      const double share = rows.weights[i] / (weights_[level] += rows.weights[i]);
      deviations.col(i) -= means_.col(level);
      means_.col(level) += share * deviations.col(i);
      deviations.col(i) *= std::sqrt(before * share);
    }
    totals_ += totals_of(rows.weights);
    within_->add_rows(MixedMatrix(deviations.t()), {});
  }

  const Basis& basis_;
  std::size_t category_;
  Factorization factorization_;
  std::optional<Summary> within_;
  Totals totals_;
  arma::vec weights_;
  arma::mat means_;
};

}  // namespace

Wide WithinLevels::between(const arma::vec& combination, const arma::vec& level_effects) const {
  const Wide norm = length(
      arma::vec((level_offsets.t() * combination + level_effects) % arma::sqrt(level_weights)));
  return norm * norm;
}

WithinLevels summarize_within(const Dataset& dataset, const Basis& basis, std::size_t category,
                              Factorization factorization) {
  constexpr double kCopies = 8, kBytesPerLevel = 1000;
  const Phase phase("read and summarize within levels");
  const std::size_t levels = dataset.schema().inputs[category].levels.size();
  const auto width = static_cast<double>(basis.size() + 2);
  require_memory(kCopies * sizeof(double) * width * (levels + width) + kBytesPerLevel * levels,
                 fmt::format("a fit of {} and {}", counted(levels, "level"),
                             counted(basis.size(), "more term")),
                 "use fewer terms");
  WithinSummarizer summarizer(basis, category, levels, factorization);
  InputTally tally(dataset.schema());
  const RowCounts counts = scan_design(
      dataset, std::array<Accumulator*, 1>{&summarizer},
      {.work = [&](const Batch& batch) { return tally.add(batch); }, .most_in_flight = 8});
  WithinLevels result = std::move(summarizer).finish();
  result.schema = tally.applied_to(dataset.schema());
  result.rows_dropped = counts.dropped;
  return result;
}

}  // namespace basisfit
