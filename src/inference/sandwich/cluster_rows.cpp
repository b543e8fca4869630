#include "inference/sandwich/cluster_rows.h"

#include <algorithm>
#include <cmath>

#include "support/machine.h"
#include "support/option.h"
#include "support/text.h"
#include "table/level_spelling.h"

namespace basisfit {

void ClusterSums::add(std::size_t cluster, const double* values) {
  for (; count_ <= cluster; ++count_) {
    if (count_ % kPerPage > 0) continue;
    require_memory(static_cast<double>(sizeof(double) * width_ * (count_ + kPerPage)),
                   spelled(option::kCluster), "use fewer terms or clusters");
    pages_.emplace_back(width_, kPerPage, arma::fill::zeros);
  }
  double* sums = pages_[cluster / kPerPage].colptr(cluster % kPerPage);
  for (std::size_t k = 0; k < width_; ++k) sums[k] += values[k];
}

arma::mat ClusterSums::all() const {
  arma::mat whole(width_, count_, arma::fill::none);
  for (std::size_t first = 0; first < count_; first += kPerPage)
    std::copy_n(pages_[first / kPerPage].memptr(), width_ * std::min(kPerPage, count_ - first),
                whole.colptr(first));
  return whole;
}

arma::mat ClusterSums::products() const {
  arma::mat total(width_, width_, arma::fill::zeros);
  for (const arma::mat& page : pages_) total += page * page.t();
  return total;
}

class ClusterRows::Pass : public Accumulator {
 public:
  Pass(ClusterRows& rows, const RowValues& values, const Visit& visit)
      : rows_(rows), values_(values), visit_(visit) {}

  [[nodiscard]] const Basis& basis() const override { return rows_.fit_.model.basis; }

  Collect add(const DesignChunk& chunk) override {
    std::deque<std::pair<arma::mat, std::vector<std::uint32_t>>> all;
    chunk.for_each_block([&](const DesignBlock& block) {
      all.emplace_back(values_(block),
                       std::vector(block.inputs.rows.begin(), block.inputs.rows.end()));
    });
    return [this, block = chunk.batch().block, all = std::move(all)] {
      for (const auto& [values, rows] : all) {
        for (arma::uword i = 0; i < rows.size(); ++i)
          visit_(clusters_of(*block, rows[i]), values.colptr(i));
      }
    };
  }

 private:
  Clusters clusters_of(const Block& block, std::size_t row) {
    Clusters clusters{};
    for (std::size_t c = 0; c < rows_.columns(); ++c) {
      const std::size_t field = rows_.fit_.dataset.field_map().clusters[c];
      auto& [numbers, of_text] = rows_.columns_[c];
      of_text.resize(block.texts[field]->size());  // All kept blocks share their texts.
      std::optional<std::uint32_t>& number =
          of_text[static_cast<std::size_t>(block.row(row)[field])];
      if (!number) number = numbers.add(level_key(block.text(row, field)));
      clusters[c] = *number;
    }
    return clusters;
  }

  ClusterRows& rows_;
  const RowValues& values_;
  const Visit& visit_;
};

void ClusterRows::for_each(const RowValues& values, const Visit& visit) {
  Pass pass(*this, values, visit);
  scan_design(fit_.dataset, pass);
}

std::size_t slices_for(double bytes) {
  constexpr double kMostBytes = 1 << 27;
  return static_cast<std::size_t>(std::ceil(bytes / std::min(kMostBytes, memory_limit() / 4)));
}

}  // namespace basisfit
