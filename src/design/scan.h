#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "basis/basis.h"
#include "dataset/dataset.h"
#include "design/block.h"

namespace basisfit {

class DesignChunk;

/// Something that is computed from the rows of a design, such as its summary or its residuals.
class Accumulator {
 public:
  /// The key of a row that it does not want. An optional would be slow to return for every row.
  static constexpr std::size_t kUnwanted = SIZE_MAX - 1;

  virtual ~Accumulator() = default;

  [[nodiscard]] virtual const Basis& basis() const = 0;
  /// Rows of one key, such as a fold, may share a block. By default it wants the training rows.
  [[nodiscard]] virtual std::size_t key_of(const RowKey& key) const {
    return key.role == Role::training ? 0 : kUnwanted;
  }
  /// True if that key depends on the row's number.
  [[nodiscard]] virtual bool tells_rows_apart() const { return false; }

  /// Sees the first chunk that has a row in use, before `add` sees any such chunk.
  virtual void prepare(const DesignChunk& /*first*/) {}
  /// Runs on any thread. What it returns runs in the order of the rows, and alone.
  virtual Collect add(const DesignChunk& chunk) = 0;
};

/// Consecutive rows of the data, which become blocks of one basis as they are asked for.
class DesignChunk {
 public:
  /// For the rows that the accumulator wants.
  DesignChunk(const Batch& batch, const Accumulator& accumulator)
      : batch_(batch), basis_(accumulator.basis()), accumulator_(&accumulator) {}
  /// For all rows, with one of their targets.
  DesignChunk(const Batch& batch, const Basis& basis, std::size_t target)
      : batch_(batch), basis_(basis), target_(target) {}

  [[nodiscard]] const Batch& batch() const { return batch_; }
  [[nodiscard]] const Basis& basis() const { return basis_; }
  /// Key by key, and in order within each. A row that lacks an input is in no block.
  void for_each_block(const std::function<void(DesignBlock)>& visit) const;
  [[nodiscard]] DesignBlock block_of(std::span<const std::uint32_t> rows, std::size_t key) const;

 private:
  const Batch& batch_;
  const Basis& basis_;
  const Accumulator* accumulator_ = nullptr;
  std::size_t target_ = 0;
};

/// Runs those that are not empty, one after the other.
Collect in_turn(std::vector<Collect> all);

/// The one pass over the design: it hands every chunk of the data to each accumulator. Φ is never
/// held whole. `pass` gives the options of the scan, and may see each batch first.
RowCounts scan_design(const Dataset& dataset, std::span<Accumulator* const> accumulators,
                      Pass pass = {});
RowCounts scan_design(const Dataset& dataset, Accumulator& accumulator, Pass pass = {});

/// One pass over the training rows. `work` sees each block on any thread, and what it returns runs
/// in the order of the rows.
RowCounts scan_blocks(const Dataset& dataset, const Basis& basis,
                      const std::function<Collect(const DesignBlock&, const Batch&)>& work);

/// The blocks of one batch's training rows, outside any pass.
void for_each_training_block(const Batch& batch, const Basis& basis,
                             const std::function<void(DesignBlock)>& visit);

/// A statistic of the training rows. `add(sums, block)` fills a copy of `zero` for each chunk, and
/// those are added up with += in the order of the rows.
template <class Sums, class Add>
class RowSums : public Accumulator {
 public:
  RowSums(const Basis& basis, Sums zero, Add add)
      : total(zero), basis_(basis), zero_(std::move(zero)), add_(std::move(add)) {}

  [[nodiscard]] const Basis& basis() const override { return basis_; }
  Collect add(const DesignChunk& chunk) override {
    Sums sums = zero_;
    chunk.for_each_block([&](const DesignBlock& block) { add_(sums, block); });
    return [this, sums = std::move(sums)] { total += sums; };
  }

  Sums total;

 private:
  const Basis& basis_;
  Sums zero_;
  Add add_;
};

/// The same in a pass of its own.
template <class Sums, class Add>
Sums sum_over_rows(const Dataset& dataset, const Basis& basis, Sums zero, Add add) {
  RowSums sums(basis, std::move(zero), std::move(add));
  scan_design(dataset, sums);
  return std::move(sums.total);
}

}  // namespace basisfit
