#include "dataset/gap_codes.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>

#include "support/text.h"
#include "support/vectorized.h"

namespace basisfit {
namespace {

/// True for 99, -9999 and 999.9.
bool is_run_of_nines(double value) {
  if (!(std::abs(value) >= 9.9)) return false;
  std::array<char, 32> digits{};
  char* const end = std::to_chars(digits.begin(), digits.end(), std::abs(value)).ptr;
  return std::all_of(digits.data(), end, [](char c) { return c == '9' || c == '.'; });
}

/// Takes in rows of `width` values. Several at a time spare most loads and stores of the ends.
template <std::size_t Rows>
[[gnu::always_inline]] inline void widen_by(const double* rows, std::size_t width,
                                            double* __restrict low, double* __restrict high) {
  for (std::size_t j = 0; j < width; ++j) {
    double least = low[j], most = high[j];
    for (std::size_t i = 0; i < Rows; ++i) {
      least = rows[i * width + j] < least ? rows[i * width + j] : least;
      most = rows[i * width + j] > most ? rows[i * width + j] : most;
    }
    low[j] = least;
    high[j] = most;
  }
}

BASISFIT_VECTORIZED void widen(const Block& block, double* low, double* high) {
  constexpr std::size_t kAtOnce = 8;
  std::size_t row = 0;
  for (; row + kAtOnce <= block.rows(); row += kAtOnce)
    widen_by<kAtOnce>(block.row(row), block.width, low, high);
  for (; row < block.rows(); ++row) widen_by<1>(block.row(row), block.width, low, high);
}

/// The runs of nines in the training rows of one field, and the extent of its other values.
struct Nines {
  struct Run {
    std::uint64_t rows = 0;
    std::string first_place;
  };

  std::size_t field;
  std::map<double, Run> runs = {};
  Extent others = {};

  void add(const Batch& batch) {
    for (const std::uint32_t row : batch.training_rows()) {
      const double value = batch.block->row(row)[field];
      if ((value >= others.low && value <= others.high) || !is_run_of_nines(value)) {
        others.include(value);
      } else if (Run& run = runs[value]; run.rows++ == 0) {
        run.first_place = batch.block->place(row);
      }
    }
  }
};

}  // namespace

GapCodes::GapCodes(Dataset dataset) : dataset_(std::move(dataset)) {}

Collect GapCodes::add(const Block& block) {
  std::vector<double> low(block.width, Extent().low), high(block.width, Extent().high);
  widen(block, low.data(), high.data());
  return [this, low = std::move(low), high = std::move(high)] {
    low_.resize(low.size(), Extent().low);
    high_.resize(high.size(), Extent().high);
    for (std::size_t j = 0; j < low.size(); ++j) {
      low_[j] = std::min(low_[j], low[j]);
      high_[j] = std::max(high_[j], high[j]);
    }
  };
}

void GapCodes::refuse_any() const {
  constexpr double kRangesAway = 10;
  const FieldMap& map = dataset_.field_map();
  const std::size_t inputs = read_inputs(dataset_.schema()).size();
  std::vector<Nines> suspects;
  for (std::size_t j = 0; j < std::min(map.fields.size(), low_.size()); ++j) {
    const bool is_fitted = j < inputs || map.is_target(j);
    if (is_fitted && map.fields[j].reading == Reading::number &&
        (is_run_of_nines(low_[j]) || is_run_of_nines(high_[j])))
      suspects.push_back({j});
  }
  if (suspects.empty()) return;
  const auto work = [&](const Batch& batch) -> Collect {
    return [&suspects, batch] {
      for (Nines& nines : suspects) nines.add(batch);
    };
  };
  dataset_.scan({.work = work, .cells = Pass::Cells::as_read});
  for (const auto& [field, runs, others] : suspects) {
    const double range = others.high - others.low;
    for (const auto& [value, run] : runs) {
      const double distance = std::max(others.low - value, value - others.high);
      if (!(range > 0) || distance < kRangesAway * range || (run.rows < 2 && value > 0)) continue;
      throw Error(
          fmt::format(
              "{}: column {}: {} may stand for a missing value, as the others are from {} to {}",
              run.first_place, in_quotes(map.names[field]), value, others.low, others.high),
          fmt::format("treat it as missing with {}={}, or keep it as a number with {}", option::kNa,
                      value, option::kNoDefaultNa));
    }
  }
}

}  // namespace basisfit
