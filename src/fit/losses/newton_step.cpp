#include "fit/losses/newton_step.h"

namespace basisfit {

void NewtonStep::operator+=(const NewtonStep& more) {
  foreseen += more.foreseen;
  remainder += more.remainder;
  longest = std::max(longest, more.longest);
  change = std::max(change, more.change);
  outward = std::max(outward, more.outward);
  other = std::max(other, more.other);
}

StepMeter::StepMeter(const Model& from, const Model& to)
    : to_(to),
      anchored_(to.basis, to.anchor),
      direction_(arma::vec(to.working_weights) - weights_about(from, to.anchor)) {}

WorkingRows StepMeter::add(NewtonStep& step, const DesignBlock& block) const {
  constexpr double kShortMove = 0.2;
  const Loss& loss = *to_.schema.loss;
  const arma::vec fitted = anchored_.times(block.terms, to_.working_weights.data()),
                  moves = anchored_.times(block.terms, direction_.memptr());
  WorkingRows working(fitted.n_elem);
  for (arma::uword i = 0; i < fitted.n_elem; ++i) {
    const double y = block.response(i), v = block.weights[i], move = moves[i],
                 size = std::abs(move);
    const double eta = fitted[i] + to_.anchor.back() + block.offset(i), earlier = eta - move;
    const WorkingRow before = loss.working_row({y, earlier}), after = loss.working_row({y, eta});
    working.set(block, i, after);
    // Over a short move the deviances would cancel, and the slopes tell as much.
    const double score = before.weight * (before.target - earlier);
    const double remainder =
        size < kShortMove ? (score - after.weight * (after.target - eta)) * move
                          : loss.value({y, eta}) - loss.value({y, earlier}) + 2 * score * move;
    const double outward = loss.family->end_of(y) * move;
    step += {v * before.weight * move * move,     v * remainder, size,
             size / std::max(1.0, std::abs(eta)), outward,       outward > 0 ? 0 : size};
  }
  return working;
}

Dataset StepMeter::working_rows(const Dataset& rows) {
  return with_working_rows(rows, to_.basis, [this](const DesignBlock& block) {
    NewtonStep step;
    WorkingRows working = add(step, block);
    const std::scoped_lock lock(mutex_);
    by_block_[block.row_key(0).number] = step;
    return working;
  });
}

NewtonStep StepMeter::measured() const {
  NewtonStep total;
  for (const auto& entry : by_block_) total += entry.second;
  return total;
}

std::vector<std::uint64_t> StepMeter::rows_moving_outward(const Dataset& rows, double least) const {
  std::vector<std::uint64_t> all;
  scan_blocks(rows, to_.basis, [&](const DesignBlock& block, const Batch&) -> Collect {
    const arma::vec moves = anchored_.times(block.terms, direction_.memptr());
    std::vector<std::uint64_t> own;
    for (arma::uword i = 0; i < moves.n_elem; ++i) {
      if (to_.schema.loss->family->end_of(block.response(i)) * moves[i] > least)
        own.push_back(block.row_key(i).number);
    }
    return [&all, own = std::move(own)] { all.insert(all.end(), own.begin(), own.end()); };
  });
  return all;
}

}  // namespace basisfit
