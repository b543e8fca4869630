#include "fit/series/averaged_weights.h"

#include <set>
#include "basis/learn.h"
#include "fit/side_by_side.h"
#include "select/backtest.h"
#include "select/held_out.h"
#include "summary/factor.h"
#include "summary/summarize.h"

namespace basisfit {
namespace {

constexpr std::size_t kMostLevelsOfMember = 100, kMembersAveraged = 8;

/// The weights of the lags in the order of `AveragedTerms`: `fixed`, plus any multiples of `free`.
struct Dynamics {
  using Weights = std::array<double, 5>;
  Weights fixed;
  std::vector<Weights> free;

  /// Its weights add up to 1, so that it follows any level, and its intercept is a drift.
  [[nodiscard]] bool has_unit_root() const { return std::reduce(fixed.begin(), fixed.end()) == 1; }
  [[nodiscard]] bool is_seasonal() const {
    return fixed[3] != 0 ||
           std::ranges::any_of(free, [](const Weights& one) { return one[3] != 0; });
  }
};

std::vector<Dynamics> all_dynamics() {
  using Weights = Dynamics::Weights;
  constexpr Weights kNone{}, kLast{1}, kSecond{0, 1}, kMean{0, 0, 1}, kSeason{0, 0, 0, 1},
      kBeforeSeason{0, 0, 0, 0, 1};
  const auto less = [](Weights a, const Weights& b) {
    std::ranges::transform(a, b, a.begin(), std::minus());
    return a;
  };
  return {{kNone, {}},
          {kNone, {kLast}},
          {kNone, {kLast, kSecond, kMean}},
          {kNone, {kLast, kSeason, kBeforeSeason}},
          {kNone, {kLast, kMean, kSeason}},
          {kNone, {kLast, kSecond, kMean, kSeason, kBeforeSeason}},
          {kLast, {}},
          {kLast, {less(kLast, kSecond)}},
          {kLast, {less(kSeason, kBeforeSeason)}},
          {kMean, {}},
          {kMean, {less(kLast, kMean), less(kSecond, kMean)}},
          {kMean, {less(kLast, kMean), less(kSeason, kMean)}},
          {kMean,
           {less(kLast, kMean), less(kSecond, kMean), less(kSeason, kMean),
            less(kBeforeSeason, kMean)}},
          {kSeason, {}},
          {kSeason, {less(kLast, kBeforeSeason)}}};
}

/// A small model: the weights `fixed` + `free`·β of the design that all share.
struct Member {
  arma::vec fixed;
  arma::mat free;
  Wide squares = 0;

  /// By least squares. Nothing if the rows are too few.
  [[nodiscard]] arma::vec weights(const Factor& factor) const {
    if (factor.totals.rows < free.n_cols + 2) return {};
    const arma::mat& r = factor.r.whole();
    arma::mat columns = r.head_cols(fixed.n_elem) * free;
    const arma::rowvec sizes = arma::sqrt(arma::sum(arma::square(columns))) + 1e-300;
    columns.each_row() /= sizes;
    // Rows of a tiny ridge keep a term that these rows do not determine at 0.
    arma::vec beta;
    const arma::vec rest = r.col(fixed.n_elem) - r.head_cols(fixed.n_elem) * fixed;
    if (!arma::solve(beta, arma::join_cols(columns, 1e-7 * arma::eye(free.n_cols, free.n_cols)),
                     arma::join_cols(rest, arma::zeros(free.n_cols)),
                     arma::solve_opts::fast + arma::solve_opts::no_approx))
      return {};
    beta(arma::find(sizes < 1e-200)).zeros();
    return fixed + free * (beta / sizes.t());
  }
};

/// The view's inputs, each as a straight line or as indicators, and its Fourier terms.
struct SharedDesign {
  Basis basis;
  std::vector<arma::uword> lags;
  arma::uword trend = 0;
  std::vector<std::vector<arma::uword>> seasons;  ///< The shortest first.
  std::vector<arma::uword> others{0};
  bool lacks_levels = false;  ///< Its series have too many for indicators.

  SharedDesign(const View& view, const AveragedTerms& terms) {
    const Schema& schema = view.rows.schema();
    BasisRequest request;
    request.parts.clear();
    std::set<std::size_t> inputs;
    for (const PartSpec& spec : view.bases.front().all_specs()) {
      if (spec.kind == "fourier") {
        request.parts.push_back({spec.kind,
                                 spec.inputs,
                                 {{"period", spec.list("period")}, {"count", spec.list("count")}}});
      } else {
        inputs.insert(spec.inputs.begin(), spec.inputs.end());
      }
    }
    const std::size_t waves = request.parts.size();
    for (const std::size_t j : inputs) {
      if (schema.inputs[j].levels.size() <= kMostLevelsOfMember) {
        request.parts.push_back({"linear", {j}, {}});
      } else if (std::ranges::count(schema.series_columns, schema.inputs[j].column()) > 0) {
        lacks_levels = true;
      }
    }
    std::rotate(request.parts.begin(), request.parts.begin() + static_cast<std::ptrdiff_t>(waves),
                request.parts.end());
    basis = learn_with_given_levels(view.rows, request).bases.front();
    lags.resize(terms.lags.size());
    for (const PartTerms& part : basis.boundaries()) {
      const PartSpec& spec = basis.specs()[part.spec];
      const Input& input = schema.inputs[spec.inputs.front()];
      std::vector<arma::uword> own(part.count);
      std::iota(own.begin(), own.end(), part.first);
      if (spec.kind == "fourier" || (input.is_derived() && input.is_category())) {
        seasons.push_back(own);
      } else if (const auto lag = std::ranges::find(terms.lags, input.name);
                 lag != terms.lags.end()) {
        lags[lag - terms.lags.begin()] = part.first;
      } else if (input.name == terms.trend) {
        trend = part.first;
      } else {
        others.insert(others.end(), own.begin(), own.end());
      }
    }
  }

  [[nodiscard]] std::vector<Member> members() const {
    const arma::mat each = arma::eye(basis.size() + 1, basis.size() + 1);
    const auto on_lags = [&](const Dynamics::Weights& weights) -> arma::vec {
      return each.cols(arma::uvec(lags)) * arma::vec(weights.data(), lags.size());
    };
    std::vector<Member> all;
    for (const Dynamics& dynamics : all_dynamics()) {
      if ((dynamics.is_seasonal() && lags.size() < dynamics.fixed.size()) ||
          (lacks_levels && !dynamics.has_unit_root()))
        continue;
      Member member{on_lags(dynamics.fixed), each.cols(arma::uvec(others))};
      for (const Dynamics::Weights& weights : dynamics.free)
        member.free.insert_cols(member.free.n_cols, on_lags(weights));
      for (std::size_t count = 0; count <= seasons.size(); ++count) {
        if (count > 0)
          member.free.insert_cols(member.free.n_cols, each.cols(arma::uvec(seasons[count - 1])));
        all.push_back(member);
        if (!dynamics.has_unit_root())
          all.push_back({member.fixed, arma::join_rows(member.free, each.col(trend))});
      }
    }
    return all;
  }
};

/// Up to twenty, over the later half of the rows. None if the series is too short.
std::vector<Window> windows_for(const Dataset& rows, std::optional<double> asked) {
  constexpr double kUsualSteps = 13, kMostSteps = 100, kMostWindows = 20,
                   kRowsWorthTesting = 30'000;
  const BacktestPlan whole = plan_backtest(rows, 0, {});
  const double span = (rows.rules().window ? rows.rules().window->origin : whole.timeline.last) -
                      whole.first,
               step = whole.timeline.step_length();
  const double horizon =
      std::max(step, std::min({asked.value_or(kUsualSteps * step), kMostSteps * step, span / 4}));
  const double rows_per_window = horizon / step * static_cast<double>(whole.timeline.past.size());
  std::vector<Window> windows;
  Attempt().run([&] {
    windows = plan_backtest(rows,
                            static_cast<std::size_t>(std::clamp(
                                std::min(span / 2 / horizon, kRowsWorthTesting / rows_per_window),
                                2.0, kMostWindows)),
                            horizon)
                  .windows;
  });
  return windows;
}

}  // namespace

std::vector<Bounds> averaged_weights(const View& view, const AveragedTerms& terms) {
  const Phase phase("average small models");
  const SharedDesign design(view, terms);
  std::vector<Member> members = design.members();
  const std::vector<Window> windows = windows_for(view.rows, terms.horizon);
  RowRules rules = view.rows.rules();
  for (const Window& window : windows) rules.origins.insert(rules.origins.begin(), window.origin);
  const Summaries stretches = std::move(
      summarize(view.rows.with(rules), {design.basis}, {.tallies = false}).by_basis.front());
  rules.origins.clear();

  Summaries earlier;
  Model model{view.rows.schema(), design.basis, Intercept::free, {}, {}, {}, {}};
  for (const auto& [key, summary] : stretches) {
    if (key == kTestKey) continue;
    if (!earlier.empty()) {
      const Factor factor = factorize(sum_of(earlier)).value();
      model.anchor = converted<double>(factor.shift);
      rules.window = windows[windows.size() - key];
      const Dataset split = view.rows.with(rules);
      ForecastTest test(split, rules.window->origin);
      for (Member& member : members) {
        model.working_weights = converted<double>(member.weights(factor));
        member.squares += model.working_weights.empty() ? HUGE_VAL : test.sums(model).squares;
      }
    }
    earlier.emplace(key, summary);
  }

  std::ranges::stable_sort(members, {}, &Member::squares);
  const Factor factor = factorize(sum_of(earlier)).value();
  arma::mat best(design.basis.size() + 1, 0);
  for (const Member& member : members) {
    if (best.n_cols == kMembersAveraged || (std::isinf(member.squares) && !best.is_empty())) break;
    if (const arma::vec weights = member.weights(factor); !weights.is_empty())
      best.insert_cols(best.n_cols, weights);
  }
  // With next to no rows, the forecast is the last value.
  const arma::vec mean =
      best.is_empty()
          ? arma::vec(arma::eye(best.n_rows, best.n_rows).eval().col(design.lags.front()))
          : arma::mean(best, 1);
  std::vector<Bounds> bounds{{terms.trend, mean[design.trend], mean[design.trend], true}};
  for (std::size_t k = 0; k < terms.lags.size(); ++k)
    bounds.push_back({terms.lags[k], mean[design.lags[k]], mean[design.lags[k]], true});
  return bounds;
}

}  // namespace basisfit
