#include "model/predict/ranking.h"

#include <algorithm>
#include <span>

namespace basisfit {

void Ranking::add(double score, double target, double weight) {
  rows_.push_back({score, weight * target, weight * (1 - target)});
  compact_if_due();
}

void Ranking::operator+=(const Ranking& more) {
  rows_.insert(rows_.end(), more.rows_.begin(), more.rows_.end());
  compact_if_due();
}

void Ranking::compact_if_due() {
  constexpr std::size_t kMostRows = 2'000'000;
  if (rows_.size() < kMostRows) return;
  std::ranges::sort(rows_, {}, &Row::score);
  double most = 0;
  for (const Row& row : rows_) most += 4 * (row.events + row.others) / kMostRows;
  auto last = rows_.begin();
  for (const Row& row : std::span(rows_).subspan(1)) {
    if (row.score > last->score && last->events + last->others + row.events + row.others > most) {
      *++last = row;
    } else {
      last->events += row.events;
      last->others += row.others;
    }
  }
  rows_.erase(last + 1, rows_.end());
}

double Ranking::auc() const {
  std::ranges::sort(rows_, {}, &Row::score);
  long double events = 0, others = 0, pairs = 0;
  for (auto row = rows_.begin(); row != rows_.end();) {
    Row tied{row->score, 0, 0};
    for (; row != rows_.end() && row->score == tied.score; ++row) {
      tied.events += row->events;
      tied.others += row->others;
    }
    pairs += tied.events * (others + tied.others / 2);
    events += tied.events;
    others += tied.others;
  }
  return static_cast<double>(pairs / (events * others));
}

}  // namespace basisfit
