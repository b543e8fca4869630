#include "design/scan.h"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>

namespace basisfit {

Collect in_turn(std::vector<Collect> all) {
  return [collects = std::move(all)] {
    for (const Collect& collect : collects) {
      if (collect) collect();
    }
  };
}

DesignBlock DesignChunk::block_of(std::span<const std::uint32_t> rows, std::size_t key) const {
  InputRows inputs{batch_.inputs(0), batch_.block->width, rows};
  if (batch_.keys[rows.front()].is_averaged) inputs.averaged_by = batch_.schema;
  DesignBlock block{
      basis_.evaluate(inputs),
      arma::mat(rows.size(), accumulator_ != nullptr ? batch_.field_map->targets.size() : 1,
                arma::fill::none),
      arma::vec(rows.size(), arma::fill::none),
      batch_.keys,
      key,
      inputs};
  for (arma::uword k = 0; k < block.targets.n_cols; ++k)
    batch_.copy_responses(rows, target_ + k, block.targets.colptr(k));
  batch_.copy_weights(rows, block.weights.memptr());
  if (batch_.field_map->offset)
    block.offsets = block.responses = arma::vec(rows.size(), arma::fill::none);
  for (std::size_t i = 0; i < block.offsets.n_elem; ++i) {
    block.offsets[i] = batch_.offset(rows[i]);
    block.responses[i] = batch_.response(rows[i], target_);
  }
  if (batch_.reweigh != nullptr && block.row_key(0).role == Role::training)
    (*batch_.reweigh)(block, basis_);
  return block;
}

void DesignChunk::for_each_block(const std::function<void(DesignBlock)>& visit) const {
  // An averaged level has a value in every indicator, so such rows get small blocks of their own.
  // Columns of 512 rows would lie 4 KiB apart, and so compete for the same lines of the cache.
  constexpr std::size_t kRowsPerBlock = 504, kAveragedRowsPerBlock = 32;
  using Kind = std::pair<std::size_t, bool>;
  const auto kind_of = [&](const RowKey& key) -> Kind {
    if (!key.has_inputs) return {Accumulator::kUnwanted, false};
    return {accumulator_ != nullptr ? accumulator_->key_of(key) : 0, key.is_averaged};
  };
  std::map<Kind, std::vector<std::uint32_t>> rows_by_key;
  const auto is_like_first = [first = batch_.keys.data()](const RowKey& key) {
    return key.is_like(*first);
  };
  const bool are_alike = batch_.rows() > 0 &&
                         (accumulator_ == nullptr || !accumulator_->tells_rows_apart()) &&
                         std::ranges::all_of(batch_.keys, is_like_first);
  if (are_alike && kind_of(batch_.keys.front()).first != Accumulator::kUnwanted) {
    std::vector<std::uint32_t>& rows = rows_by_key[kind_of(batch_.keys.front())];
    rows.resize(batch_.rows());
    std::iota(rows.begin(), rows.end(), 0);
  }
  // Folds alternate at random, and looking each up in the map would be a branch that fails.
  struct Recent {
    Kind key;
    std::vector<std::uint32_t>* rows = nullptr;
  };
  std::array<Recent, 64> recent;
  for (std::uint32_t row = 0; !are_alike && row < batch_.rows(); ++row) {
    const Kind key = kind_of(batch_.keys[row]);
    if (key.first == Accumulator::kUnwanted) continue;
    Recent& slot = recent[key.first % recent.size()];
    if (slot.rows == nullptr || slot.key != key) slot = {key, &rows_by_key[key]};
    slot.rows->push_back(row);
  }
  for (const auto& [key, rows] : rows_by_key) {
    const std::size_t most = key.second ? kAveragedRowsPerBlock : kRowsPerBlock;
    for (std::size_t first = 0; first < rows.size(); first += most) {
      visit(
          block_of(std::span(rows).subspan(first, std::min(most, rows.size() - first)), key.first));
    }
  }
}

RowCounts scan_design(const Dataset& dataset, std::span<Accumulator* const> accumulators,
                      Pass pass) {
  pass.prepare = [accumulators, own = pass.prepare](const Batch& batch) {
    if (own) own(batch);
    for (Accumulator* accumulator : accumulators) accumulator->prepare({batch, *accumulator});
  };
  pass.work = [accumulators, own = pass.work](const Batch& batch) -> Collect {
    std::vector<Collect> collects{own ? own(batch) : Collect()};
    for (Accumulator* accumulator : accumulators) {
      collects.push_back(accumulator->add({batch, *accumulator}));
    }
    return in_turn(std::move(collects));
  };
  return dataset.scan(pass);
}

RowCounts scan_design(const Dataset& dataset, Accumulator& accumulator, Pass pass) {
  return scan_design(dataset, std::array{&accumulator}, std::move(pass));
}

RowCounts scan_blocks(const Dataset& dataset, const Basis& basis,
                      const std::function<Collect(const DesignBlock&, const Batch&)>& work) {
  const auto work_on = [&](const Batch& batch) {
    std::vector<Collect> collects;
    for_each_training_block(
        batch, basis, [&](const DesignBlock& block) { collects.push_back(work(block, batch)); });
    return in_turn(std::move(collects));
  };
  return dataset.without_folds().scan({.work = work_on});
}

void for_each_training_block(const Batch& batch, const Basis& basis,
                             const std::function<void(DesignBlock)>& visit) {
  const RowSums training_rows(basis, 0, [](int, const DesignBlock&) {});
  DesignChunk(batch, training_rows).for_each_block(visit);
}

}  // namespace basisfit
