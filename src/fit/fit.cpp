#include "fit/fit.h"

#include <utility>

#include "basis/learn.h"
#include "fit/level_bands.h"
#include "fit/losses/minimize_loss.h"
#include "fit/series/averaged_weights.h"
#include "select/knot_check.h"

namespace basisfit {
namespace {

/// The view with higher counts in the smooths that need them, if there are any. `asked` is what its
/// basis was learned from, and gets those counts.
std::optional<View> with_more_terms(const View& view, const FitResults& results,
                                    BasisRequest& asked) {
  constexpr std::size_t kMostTermsToGrowTo = 2500;  // A fit takes time in the cube of its terms.
  const Model& model = results.fit ? results.fit->model : *results.bare.model;
  const auto counts = higher_counts(view.rows, model, asked, results.at_count, results.rows);
  if (counts.empty()) return {};
  for (const auto& [input, count] : counts) asked.counts[input] = count;
  View finer = view;
  finer.shared = nullptr;
  finer.bases = learn_with_given_levels(view.rows, asked).bases;
  const std::size_t size = finer.bases.front().size();
  if (size <= view.bases.front().size() || size > kMostTermsToGrowTo) return {};
  return finer;
}

/// Refits while the count of a smooth binds. `grown` then has the last basis.
FitResults with_room_in_smooths(const View& first, const FitRequest& request,
                                std::optional<View>& grown) {
  // The paths of several fits are one table, so they must have the same terms.
  const bool may_grow = first.bases.size() == 1 && !(first.is_one_of_many && request.wants_paths) &&
                        has_open_counts(first.requests.front());
  if (!may_grow) return minimize_loss(first, request);
  View& view = grown.emplace(first);
  BasisRequest asked = view.requests.front();
  FitRequest trial = request.wants_fit || request.is_bare ? request : request.bare({0}, true);
  trial.wants_fit = true;
  while (true) {
    FitResults results = minimize_loss(view, trial);
    std::optional<View> finer;
    Messages().capture([&] { finer = with_more_terms(view, results, asked); });
    if (!finer)
      return trial.is_bare == request.is_bare ? std::move(results) : minimize_loss(view, request);
    view = std::move(*finer);
  }
}

}  // namespace

FitResults fit(const View& view, const FitRequest& asked) {
  std::optional<FitRequest> with_averages;
  if (const auto& averaged = view.requests.front().averaged)
    Messages().capture(
        [&] { with_averages.emplace(asked).objective.bounds = averaged_weights(view, *averaged); });
  const FitRequest& request = with_averages ? *with_averages : asked;
  std::optional<View> grown;
  FitResults results = with_room_in_smooths(view, request, grown);
  if (results.fit && results.fit->model.conformal)
    add_band_for_other_levels(*results.fit, (grown ? *grown : view).only(results.fit->basis),
                              request);
  return results;
}

}  // namespace basisfit
