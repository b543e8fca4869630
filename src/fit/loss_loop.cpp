#include "fit/loss_loop.h"

#include <fmt/format.h>

#include "inference/reweighting.h"
#include "support/text.h"

namespace basisfit {
namespace {

constexpr double kRoughly = 1e-2, kFully = 1e-10;

/// One basis at one λ, and no more than its weights.
FitRequest fixed_at(FitRequest request, double lambda, std::size_t basis) {
  request.search = {};
  request.search.lambdas = {lambda};
  if (!request.sweep.values.empty()) request.sweep.values = {request.sweep.values[basis]};
  request.inference = {};
  request.wants_paths = false;
  return request;
}

/// The rounds on one set of training rows.
class Rounds {
 public:
  Rounds(const Dataset& rows, const Loss& loss) : rows_(rows), loss_(loss) {}

  [[nodiscard]] const std::shared_ptr<const Reweighting>& weights() const { return weights_; }
  [[nodiscard]] Dataset weighted_rows() const {
    if (!weights_) return rows_;
    return rows_.reweighted(
        [weights = weights_](const Batch& batch) { return weights->of(batch); });
  }

  /// `like` gives all but the rows and their weights.
  [[nodiscard]] FitResults fit(const FitRows& like, const FitRequest& request) const {
    const Dataset rows = weighted_rows();
    return fit_rows(like.with(rows), request);
  }

  /// Starts from `first`, and refits until a round moves the fit by less than `tolerance` scales.
  void settle(Model first, const FitRows& like, const FitRequest& request, double tolerance) {
    constexpr int kMostRefits = 200;
    reweigh(std::move(first));
    if (first_scale_ == 0) first_scale_ = weights_->scale();
    double before = HUGE_VAL;
    for (int count = 0; count < kMostRefits && weights_->scale() > 0; ++count) {
      Model model = std::move(fit(like, request).fit->model);
      // Once most rows are fitted exactly, s is rounding error, and the others would get no weight.
      is_exact_ = weights_->scale() < 1e-13 * std::abs(model.anchor.back()) ||
                  weights_->scale() < 1e-10 * first_scale_;
      reweigh(std::move(model));
      const double change = weights_->change();
      has_settled_ = is_exact_ || change <= tolerance ||
                     (change < 1e-6 && change >= std::exchange(before, change));
      if (has_settled_) return;
    }
  }

  void review(const Reweighting::Sums& sums, Messages& messages) const {
    if (is_exact_ || weights_->scale() == 0) {
      messages.warn(
          fmt::format("--loss {}: most rows are fitted exactly, so there is no scale to judge the "
                      "others by, and the standard errors mean nothing",
                      loss_.name));
    } else if (!has_settled_) {
      messages.warn(
          fmt::format("--loss {} has not settled: the last round still moved the fit by {:.2g} of "
                      "the residuals' scale",
                      loss_.name, weights_->change()));
    }
    messages.note(
        fmt::format("--loss {} turned down {} of {}, to a mean weight of {:.2g}", loss_.name,
                    sums.turned_down, counted(static_cast<std::uint64_t>(sums.rows), "row"),
                    sums.turned_down > 0 ? 1 - (sums.rows - sums.weights) / sums.turned_down : 1));
  }

 private:
  void reweigh(Model model) {
    weights_ = std::make_shared<Reweighting>(loss_, rows_, std::move(model), weights_.get());
  }

  const Dataset& rows_;
  const Loss& loss_;
  std::shared_ptr<const Reweighting> weights_;
  double first_scale_ = 0;
  bool has_settled_ = false, is_exact_ = false;
};

/// A split must not see the weights that all rows give, so it has rounds of its own. Their λ per
/// row is that of `whole`, the fit to all rows.
WeighSplit weigher_of_splits(FitRequest fixed, const Statistics& whole, const BasisRequest& asked) {
  fixed.objective.is_of_split = true;
  return [fixed, whole, &asked](const Dataset& rows, const Basis& basis) {
    const FitRows own{.dataset = rows,
                      .test_file = nullptr,
                      .bases = {basis},
                      .requests = {&asked, 1},
                      .is_one_of_many = true};
    Rounds rounds(rows, *fixed.loss);
    Fit first = std::move(*rounds.fit(own, fixed).fit);
    const double share =
        static_cast<double>(first.statistics.rows) / static_cast<double>(whole.rows);
    FitRequest request = fixed;
    request.search.lambdas.front() *= fixed.objective.conversion(1, share, 1).lambda_factor /
                                      fixed.objective.conversion(1, 1, 1).lambda_factor;
    rounds.settle(std::move(first.model), own, request, kFully);
    return rounds.weighted_rows();
  };
}

/// The same rows with one of their candidate bases.
FitRows with_basis(const FitRows& data, std::size_t basis) {
  FitRows one = data;
  one.bases = {data.bases[basis]};
  one.requests = data.requests.subspan(basis, 1);
  one.weigh_split = {};
  return one;
}

}  // namespace

// Choosing λ or a basis takes long, and could cycle. So it is done a few times, as the weights
// roughly settle, and then stays.
FitResults minimize_loss(const FitRows& data, const FitRequest& request) {
  if (!request.loss->reweighs()) return fit_rows(data, request);
  const int choices = request.search.criterion ? 3 : 1;
  FitRequest choosing = request;
  choosing.inference = {};
  choosing.inference.horizon = request.inference.horizon;
  FitRows interim = data;
  interim.is_interim = true;
  Rounds rounds(data.dataset, *request.loss);
  FitResults choice;
  FitRequest fixed;
  for (int count = 1; count <= choices; ++count) {
    choice = rounds.fit(interim, choosing);
    const Fit& chosen = *choice.fit;
    fixed = fixed_at(request, chosen.statistics.lambda, chosen.basis);
    rounds.settle(chosen.model, with_basis(interim, chosen.basis), fixed,
                  count < choices ? kRoughly : kFully);
    interim.weigh_split = weigher_of_splits(fixed, chosen.statistics, data.requests[chosen.basis]);
  }

  FitRows last_rows = with_basis(interim, choice.fit->basis);
  const Model unweighted = std::move(fit_rows(last_rows, fixed).fit->model);
  const Reweighted reweighted{*rounds.weights(), rounds.weights()->sums(data.dataset), unweighted};
  last_rows.is_interim = false;
  last_rows.reweighted = &reweighted;
  last_rows.weigh_split = interim.weigh_split;
  FitRequest last = fixed;
  last.wants_paths = request.wants_paths && !request.search.criterion;
  last.search.cross_validate = request.search.cross_validate;
  last.inference = request.inference;
  FitResults results = rounds.fit(last_rows, last);
  results.fit->robust_weights = {
      {"robust_weight"}, [weights = rounds.weights()](const DesignBlock& block) -> arma::mat {
        return weights->of(block);
      }};
  if (request.search.criterion) {
    results.paths = std::move(choice.paths);
    results.messages.append(choice.messages);
  }
  rounds.review(reweighted.sums, results.messages);
  if (request.search.cross_validate && !data.splits_learn_bases()) {
    results.messages.note(
        fmt::format("under --loss {}, cv_mse turns the outliers down too; --holdout gives the "
                    "plain error of predictions",
                    request.loss->name));
  }
  return results;
}

}  // namespace basisfit
