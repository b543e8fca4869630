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

ClusterRows::ClusterRows(const Sandwich& fit)
    : fit_(fit), columns_(fit.dataset.field_map().clusters.size()) {
  for (std::size_t c = 0; c < columns_.size(); ++c)
    columns_[c].numbers = TextIndex(most_clusters(c));
}

std::size_t ClusterRows::most_clusters(std::size_t column) const {
  const FieldMap& map = fit_.dataset.field_map();
  return std::min(fit_.dataset.table().levels(map.fields[map.clusters[column]].column).size(),
                  static_cast<std::size_t>(fit_.rows));
}

void ClusterRows::for_each_block(const RunWork& work) {
  const std::vector<std::size_t>& fields = fit_.dataset.field_map().clusters;
  scan_blocks(
      fit_.dataset, fit_.model.basis, [&](const DesignBlock& block, const Batch& batch) -> Collect {
        // Rows often come cluster by cluster, and each run is looked up once.
        std::vector<std::uint32_t> starts, sizes;
        for (const std::uint32_t row : block.inputs.rows) {
          const auto differs = [&](std::size_t field) {
            return batch.block->row(row)[field] != batch.block->row(starts.back())[field];
          };
          if (starts.empty() || differs(fields.front()) || differs(fields.back())) {
            starts.push_back(row);
            sizes.push_back(0);
          }
          ++sizes.back();
        }
        return [&, cells = batch.block, collect = work(block, sizes), rows = std::move(starts)] {
          std::vector<Clusters> clusters(rows.size());
          for (std::size_t c = 0; c < fields.size(); ++c) {
            for (std::size_t run = 0; run < rows.size(); ++run)
              clusters[run][c] = columns_[c].number_of(*cells, rows[run], fields[c]);
          }
          collect(clusters);
        };
      });
}

void ClusterRows::for_each(const RowValues& values, const Visit& visit) {
  for_each_block([&](const DesignBlock& block, std::span<const std::uint32_t> runs) {
    return [&visit, all = values(block),
            sizes = std::vector(runs.begin(), runs.end())](std::span<const Clusters> clusters) {
      for (std::size_t run = 0, first = 0; run < sizes.size(); first += sizes[run++])
        visit(clusters[run], {all.memptr() + first * all.n_rows, sizes[run], all.n_rows});
    };
  });
}

std::size_t slices_for(double bytes) {
  constexpr double kMostBytes = 1 << 27;
  return static_cast<std::size_t>(
      std::ceil(bytes / std::min(kMostBytes, std::max(free_memory() / 3, 0x1p20))));
}

}  // namespace basisfit
