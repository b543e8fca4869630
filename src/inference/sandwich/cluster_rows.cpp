#include "inference/sandwich/cluster_rows.h"

#include <algorithm>
#include <cmath>

#include "support/memory.h"
#include "support/option.h"
#include "support/text.h"
#include "table/level_spelling.h"

namespace basisfit {

std::uint32_t ClusterRows::Column::number_of(const Block& block, std::size_t row,
                                             std::size_t field) {
  if (block.texts[field] != texts) {
    texts = block.texts[field];
    of_text.assign(texts->size(), TextIndex::kAbsent);
  }
  std::uint32_t& number = of_text[static_cast<std::uint32_t>(block.row(row)[field])];
  if (number == TextIndex::kAbsent) number = numbers.add(level_key(block.text(row, field)));
  return number;
}

void ClusterRows::for_each(const RowValues& values, const Visit& visit) {
  struct Run {
    std::uint32_t row, count;
  };
  const std::vector<std::size_t>& fields = fit_.dataset.field_map().clusters;
  scan_blocks(
      fit_.dataset, fit_.model.basis, [&](const DesignBlock& block, const Batch& batch) -> Collect {
        // Rows often come cluster by cluster, and each run is looked up once.
        std::vector<Run> runs;
        for (const std::uint32_t row : block.inputs.rows) {
          const auto differs = [&](std::size_t field) {
            return batch.block->row(row)[field] != batch.block->row(runs.back().row)[field];
          };
          if (runs.empty() || std::ranges::any_of(fields, differs)) runs.push_back({row, 0});
          ++runs.back().count;
        }
        return [&, cells = batch.block, all = values(block), own = std::move(runs)] {
          const double* next = all.memptr();
          for (const auto [row, count] : own) {
            Clusters clusters{};
            for (std::size_t c = 0; c < fields.size(); ++c)
              clusters[c] = columns_[c].number_of(*cells, row, fields[c]);
            visit(clusters, {std::exchange(next, next + count * all.n_rows), count, all.n_rows});
          }
        };
      });
}

std::size_t slices_for(double bytes) {
  constexpr double kMostBytes = 1 << 27;
  return static_cast<std::size_t>(
      std::ceil(bytes / std::min(kMostBytes, std::max(free_memory() / 3, 0x1p20))));
}

}  // namespace basisfit
