#include "fit/losses/minimize_loss.h"

#include "fit/losses/loss_fit.h"
#include "fit/losses/robust_rounds.h"
#include "fit/search.h"

namespace basisfit {
namespace {

/// The working rows of a robust loss, once it has roughly settled on a view's only basis.
std::shared_ptr<const Reweighting> pilot_weights(const View& view, const FitRequest& request,
                                                 double lambda, double tolerance) {
  FitRequest single = request.bare({lambda}, false);
  single.search.pilot.reset();
  for (const bool by_qr : {false, true}) {
    const SummarizedData data = summarize_data(view, by_qr);
    LossFit fit(data, 0, single);
    if (!fit.path()) continue;
    RobustRounds rounds(fit.problem(), tolerance);
    rounds.at(lambda);
    return rounds.weights();
  }
  return nullptr;
}

View applied(const Reweighting* weights, View view) {
  if (weights != nullptr) view.rows = weights->applied_to(view.rows);
  return view;
}

// A loss that takes its scale from the residuals is another function at each λ, so those cannot be
// compared. All are tried on the working rows of one instead, the pilot, where their squares are
// the loss to first order. The choice becomes the next pilot, a few times.
FitResults choose_by_pilot(const View& all, FitRequest request) {
  constexpr int kChoices = 3;
  FitRequest choosing = request;
  choosing.inference = {};
  choosing.inference.horizon = request.inference.horizon;
  choosing.loss = losses().front();  // Until the rows have weights, their splits have none either.
  FitResults choice;
  std::shared_ptr<const Reweighting> weights;
  for (int count = 1; count <= kChoices; ++count) {
    Messages messages;
    messages.capture([&] { choice = search(applied(weights.get(), all), choosing); });
    choice.messages = std::move(messages);
    choosing.search.pilot = choice.fit->statistics.lambda;
    choosing.loss = request.loss;
    if (count < kChoices)
      weights = pilot_weights(all.only(choice.fit->basis), request, *choosing.search.pilot, 1e-2);
  }
  request.search.lambdas = {*choosing.search.pilot};
  request.search.criterion.reset();
  request.wants_paths = false;
  if (!request.sweep.values.empty())
    request.sweep.values = {request.sweep.values[choice.fit->basis]};
  FitResults results = search(all.only(choice.fit->basis), request);
  results.paths = std::move(choice.paths);
  choice.messages.tell();
  return results;
}

FitResults dispatch(const View& view, const FitRequest& request) {
  if (request.search.pilot)
    return search(applied(pilot_weights(view, request, *request.search.pilot, 1e-10).get(), view),
                  request);
  const bool is_robust = request.loss->has_scale() && request.loss->is_gaussian();
  return is_robust && request.search.criterion ? choose_by_pilot(view, request)
                                               : search(view, request);
}

}  // namespace

FitResults minimize_loss(const View& view, const FitRequest& request) {
  FitResults results;
  Messages messages;
  messages.capture([&] { results = dispatch(view, request); });
  results.messages = std::move(messages);
  return results;
}

}  // namespace basisfit
