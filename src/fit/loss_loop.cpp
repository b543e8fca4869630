#include "fit/loss_loop.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "fit/search.h"
#include "inference/reweighting.h"
#include "support/text.h"

namespace basisfit {
namespace {

constexpr double kRoughly = 1e-2, kFully = 1e-10;

/// The rounds on one set of training rows.
class Rounds {
 public:
  Rounds(const Loss& loss, Dataset counted) : loss_(loss), counted_(std::move(counted)) {}

  [[nodiscard]] const std::shared_ptr<const Reweighting>& weights() const { return weights_; }

  /// With the working rows of the last round.
  [[nodiscard]] View applied_to(View view) const {
    if (weights_) view.rows = weights_->applied_to(view.rows);
    return view;
  }

  /// Refits one basis at one λ, until a round moves the fit by less than `tolerance` scales.
  void settle(const View& view, const FitRequest& request, double tolerance) {
    constexpr int kMostRounds = 200;
    const Search& asked = request.search;
    const FitRequest round =
        request.bare(asked.pilot ? std::vector{*asked.pilot} : asked.lambdas, true);
    double before = HUGE_VAL;
    for (int count = 0; count < kMostRounds; ++count) {
      Model model = std::move(*search(applied_to(view), round).bare.model);
      const double anchor = std::abs(model.anchor.back());
      weights_ = std::make_shared<Reweighting>(loss_, counted_, std::move(model), weights_.get());
      const double scale = weights_->scale(), change = weights_->change();
      if (first_scale_ == 0) first_scale_ = scale;
      // Once most rows are fitted exactly, s is rounding error, and the others would get no weight.
      is_exact_ = scale <= 1e-13 * anchor || scale < 1e-10 * first_scale_;
      has_settled_ = is_exact_ || change <= tolerance ||
                     (change < 1e-6 && change >= std::exchange(before, change));
      if (has_settled_) return;
    }
  }

  [[nodiscard]] bool has_scale() const { return !is_exact_; }

  void review(const Reweighting::Sums& sums) const {
    if (is_exact_) {
      warn(
          fmt::format("{} {}: most rows are fitted exactly, so there is no scale to judge the "
                      "others by, and there are no standard errors",
                      option::kLoss, loss_.name));
    } else if (!has_settled_) {
      warn(
          fmt::format("{} {} has not settled: the last round still moved the fit by {:.2g} of the "
                      "residuals' scale",
                      option::kLoss, loss_.name, weights_->change()));
    }
    note(fmt::format("{} {} turned down {} of {}, to a mean weight of {:.2g}", option::kLoss,
                     loss_.name, sums.turned_down,
                     counted(static_cast<std::uint64_t>(sums.rows), "row"),
                     sums.turned_down > 0 ? 1 - (sums.rows - sums.weights) / sums.turned_down : 1));
  }

 private:
  const Loss& loss_;
  Dataset counted_;  ///< The rows that set the scale.
  std::shared_ptr<const Reweighting> weights_;
  double first_scale_ = 0;
  bool has_settled_ = false, is_exact_ = false;
};

/// Choosing λ or a basis takes long, and could cycle. So it is done a few times, as the weights
/// roughly settle. The view and the request are left with the last choice alone.
FitResults choose_and_settle(View& view, FitRequest& request, Rounds& rounds) {
  constexpr int kChoices = 3;
  const View all = view;
  FitRequest choosing = request;
  choosing.inference = {};
  choosing.inference.horizon = request.inference.horizon;
  choosing.loss = losses().front();  // Until the rows have weights, their splits have none either.
  FitResults choice;
  for (int count = 1; count <= kChoices; ++count) {
    Messages messages;
    messages.capture([&] { choice = search(rounds.applied_to(all), choosing); });
    choice.messages = std::move(messages);
    view = all.only(choice.fit->basis);
    request.search.pilot = choosing.search.pilot = choice.fit->statistics.lambda;
    choosing.loss = request.loss;
    rounds.settle(view, request, count < kChoices ? kRoughly : kFully);
  }
  request.search.lambdas = {*request.search.pilot};
  request.search.criterion.reset();
  request.wants_paths = false;
  if (!request.sweep.values.empty())
    request.sweep.values = {request.sweep.values[choice.fit->basis]};
  return choice;
}

/// The same fit under the squared loss, if it has an uncertainty.
std::optional<Model> unweighted_model(const View& view, const FitRequest& request) {
  const bool is_unpenalized =
      !request.objective.is_constrained() && request.search.lambdas == std::vector{0.0};
  if (!request.objective.has_inference() && !is_unpenalized) return {};
  FitRequest plain = request.only_model(request.search.lambdas);
  plain.loss = losses().front();
  return std::move(minimize_loss(view, plain).fit->model);
}

void leave_out_uncertainty(Fit& fit) {
  fit.model.uncertainty.reset();
  std::ranges::fill(fit.std_errors, NAN);
  std::ranges::fill(fit.model.record->std_errors, NAN);
  for (auto& [name, value] : fit.model.record->statistics)
    value = name.starts_with("f_") ? NAN : value;
}

FitResults in_rounds(View view, FitRequest request) {
  Schema untallied = view.rows.schema();  // Its level weights may be those of all groups.
  for (Input& input : untallied.inputs) input.level_weights.clear();
  const Singletons singletons = singletons_of(view.rows, untallied, view.bases.front());
  const Dataset counted = view.rows.reweighted(singletons.leave_out);
  Rounds rounds(*request.loss, counted);
  std::optional<FitResults> choice;
  if (request.search.criterion) {
    choice = choose_and_settle(view, request, rounds);
  } else {
    rounds.settle(view, request, kFully);
  }
  if (request.is_bare) return search(rounds.applied_to(view), request);

  const Reweighted reweighted{*rounds.weights(), rounds.weights()->sums(counted),
                              unweighted_model(view, request), singletons};
  view.reweighted = &reweighted;
  FitResults results = search(rounds.applied_to(view), request);
  results.fit->robust_weights = {
      {"robust_weight"}, [weights = rounds.weights()](const DesignBlock& block) -> arma::mat {
        return weights->of(block).weights;
      }};
  if (choice) {
    results.paths = std::move(choice->paths);
    choice->messages.tell();
  }
  rounds.review(reweighted.sums);
  if (!rounds.has_scale()) leave_out_uncertainty(*results.fit);
  if (request.search.cross_validate && !view.offered && !view.rows.rules().time_column) {
    note(fmt::format(
        "under {} {}, cv_mse turns the outliers down too; {} gives the plain error of predictions",
        option::kLoss, request.loss->name, option::kHoldout));
  }
  return results;
}

}  // namespace

FitResults minimize_loss(const View& view, const FitRequest& request) {
  FitResults results;
  Messages messages;
  messages.capture([&] {
    results = request.loss->reweighs() ? in_rounds(view, request) : search(view, request);
  });
  results.messages = std::move(messages);
  return results;
}

}  // namespace basisfit
