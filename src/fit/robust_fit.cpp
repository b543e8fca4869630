#include "fit/robust_fit.h"

#include <fmt/format.h>

#include "inference/huber.h"
#include "support/text.h"

namespace basisfit {
namespace {

class RobustLoop {
 public:
  RobustLoop(const FitRows& data, const FitRequest& request) : data_(data), request_(request) {
    request_.is_robust = false;
  }

  // Choosing λ or a basis takes long, and could cycle. So it is done a few times, as the weights
  // roughly settle, and then stays.
  FitResults run() {
    constexpr int kChoices = 3;
    FitRequest choosing = request_;
    choosing.inference = {};
    FitResults choice;
    for (int count = 0; count < (request_.search.criterion ? kChoices : 1); ++count) {
      choice = fit(weighted_rows(), choosing, data_.bases);
      reweigh(choice.fit->model);
      settle(*choice.fit, request_.search.criterion && count + 1 < kChoices ? 1e-2 : 1e-10);
    }
    const HuberWeights::Sums sums = weights_->sums(data_.dataset);
    FitRequest last = fixed_at(*choice.fit);
    last.wants_paths = request_.wants_paths && !request_.search.criterion;
    last.search.cross_validate = request_.search.cross_validate;
    const std::vector<Basis> basis{data_.bases[choice.fit->basis]};
    const FitRequest plain = last;
    last.inference = request_.inference;
    last.inference.correct_uncertainty = [&](Model& model) {
      correct_uncertainty(model, fit(data_.dataset, plain, basis).fit->model, sums);
    };
    FitResults results = fit(weighted_rows(), last, basis, Round::last);
    results.fit->robust_weights = {
        {"robust_weight"},
        [weights = weights_](const DesignBlock& block) -> arma::mat { return weights->of(block); }};
    if (request_.search.criterion) {
      results.paths = std::move(choice.paths);
      results.messages.append(choice.messages);
    }
    review(sums, results.messages);
    if (request_.search.cross_validate) {
      results.messages.note(
          "under --loss huber, cv_mse turns the outliers down too; --holdout gives the plain error "
          "of predictions");
    }
    return results;
  }

 private:
  enum class Round { interim, last };

  [[nodiscard]] Dataset weighted_rows() const {
    if (!weights_) return data_.dataset;
    return data_.dataset.reweighted(
        [weights = weights_](const Batch& batch) { return weights->of(batch); });
  }

  [[nodiscard]] FitResults fit(const Dataset& rows, const FitRequest& request,
                               std::vector<Basis> bases, Round round = Round::interim) const {
    return fit_rows({.dataset = rows,
                     .test_file = data_.test_file,
                     .bases = std::move(bases),
                     .requests = data_.requests,
                     .is_one_of_many = data_.is_one_of_many,
                     .is_interim = round == Round::interim},
                    request);
  }

  /// The request for the λ and the basis of this fit, and no more than its weights.
  [[nodiscard]] FitRequest fixed_at(const Fit& chosen) const {
    FitRequest request = request_;
    request.search = {};
    request.search.lambdas = {chosen.statistics.lambda};
    if (!request.sweep.values.empty()) request.sweep.values = {request.sweep.values[chosen.basis]};
    request.inference = {};
    request.wants_paths = false;
    return request;
  }

  void reweigh(Model model) {
    weights_ = std::make_shared<HuberWeights>(data_.dataset, std::move(model), weights_.get());
  }

  void settle(const Fit& chosen, double tolerance) {
    constexpr int kMostRefits = 200;
    const FitRequest request = fixed_at(chosen);
    double before = HUGE_VAL;
    for (int count = 0; count < kMostRefits && weights_->scale() > 0; ++count) {
      FitResults results = fit(weighted_rows(), request, {data_.bases[chosen.basis]});
      df_ = results.fit->statistics.df;
      // Once most rows are fitted exactly, s is rounding error, and the others would get no weight.
      is_exact_ = weights_->scale() < 1e-13 * std::abs(results.fit->model.anchor.back()) ||
                  weights_->scale() < 1e-10 * first_scale();
      reweigh(std::move(results.fit->model));
      const double change = weights_->change();
      has_settled_ = is_exact_ || change <= tolerance ||
                     (change < 1e-6 && change >= std::exchange(before, change));
      if (has_settled_) return;
    }
  }

  double first_scale() {
    return first_scale_ = first_scale_ > 0 ? first_scale_ : weights_->scale();
  }

  /// Least squares takes the directions of the rows without Huber's weights. With priors, the
  /// weighted ones stand for them.
  void correct_uncertainty(Model& model, const Model& unweighted,
                           const HuberWeights::Sums& sums) const {
    Uncertainty& uncertainty = model.uncertainty.value();
    const bool is_plain = uncertainty.freedom && unweighted.uncertainty &&
                          unweighted.basis.specs() == model.basis.specs();
    uncertainty.sigma = sums.sigma(df_) * (is_plain ? 1 : std::sqrt(sums.weights / sums.rows));
    uncertainty.name = "Huber's, for the reweighting";
    uncertainty.typical_weight =
        unweighted.uncertainty ? unweighted.uncertainty->typical_weight : std::nullopt;
    if (!is_plain) return;
    uncertainty.directions = unweighted.uncertainty->directions;
    uncertainty.independent = unweighted.uncertainty->independent;
    for (std::vector<double>& direction : uncertainty.directions) {
      for (std::size_t j = 1; j < direction.size(); ++j)
        direction[0] += direction[j] * (model.anchor[j] - unweighted.anchor[j]);
    }
  }

  void review(const HuberWeights::Sums& sums, Messages& messages) const {
    if (is_exact_ || weights_->scale() == 0) {
      messages.warn(
          "--loss huber: most rows are fitted exactly, so there is no scale to judge the others "
          "by, and the standard errors mean nothing");
    } else if (!has_settled_) {
      messages.warn(
          fmt::format("--loss huber has not settled: the last round still moved the fit by {:.2g} "
                      "of the residuals' scale",
                      weights_->change()));
    }
    messages.note(
        fmt::format("--loss huber turned down {} of {}, to a mean weight of {:.2g}",
                    sums.turned_down, counted(static_cast<std::uint64_t>(sums.rows), "row"),
                    sums.turned_down > 0 ? 1 - (sums.rows - sums.weights) / sums.turned_down : 1));
  }

  const FitRows& data_;
  FitRequest request_;
  std::shared_ptr<const HuberWeights> weights_;
  double df_ = 0, first_scale_ = 0;
  bool has_settled_ = false, is_exact_ = false;
};

}  // namespace

FitResults fit_robustly(const FitRows& data, const FitRequest& request) {
  if (request.search.cross_validate &&
      (data.all_inputs != nullptr || data.dataset.rules().time_column)) {
    throw UsageError(
        "--loss huber cannot go with a backtest, nor with cross-validating --basis auto",
        "its row weights come from all rows, which those folds must not see; leave out --cv, and "
        "give a penalty one --lambda");
  }
  return RobustLoop(data, request).run();
}

}  // namespace basisfit
