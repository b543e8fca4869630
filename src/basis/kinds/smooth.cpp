// Cubic B-splines with the prior exp(−λ·∫f″²/2σ²), under which a straight line is free.

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>
#include <map>
#include <numeric>

#include "basis/kind.h"
#include "basis/kinds/b_splines.h"
#include "support/error.h"

namespace basisfit {
namespace {

constexpr double kDefaultSmoothCount = 20, kMostSmoothCount = 2000;

class Smooth : public OneInputPart {
 public:
  explicit Smooth(const PartSpec& spec)
      : OneInputPart(spec),
        knots_(spec.list("knots")),
        first_(spec.whole("first")),
        is_periodic_(spec.constants.contains("period")),
        on_ranks_(spec.constants.contains("ranks")),
        direction_(spec.constants.number("direction").value_or(0)),
        splines_(checked_knots(spec), spec.whole("degree"), is_periodic_) {
    for (const BSplines::Span& span : splines_.spans()) windows_.push_back(window_of(span));
  }

  [[nodiscard]] std::size_t size() const override { return splines_.size() - first_; }
  [[nodiscard]] std::optional<std::size_t> window() const override { return window_size(); }

  // The axes are the constant, the straight line, and ever wigglier curves, all orthonormal over
  // the spans. They come from singular values, as the penalty's own would lose twice the digits.
  [[nodiscard]] std::optional<PartPrior> prior() const override {
    const arma::uword count = splines_.size();
    const arma::mat values = splines_.integral_root(0, 0) / std::sqrt(splines_.spans().size());
    const arma::mat unit = arma::chol(values.t() * values);
    const arma::mat varying = arma::solve(arma::trimatu(unit), arma::null(arma::sum(unit, 1).t()));
    PartPrior prior{arma::ones(count, 1), arma::zeros(count, 1)};
    if (count > 1) {
      arma::mat left, right;
      arma::vec bends;
      arma::svd_econ(left, bends, right, roughness() * varying, "right");
      prior.axes = arma::join_rows(prior.axes, varying * arma::fliplr(right));
      prior.precisions.tail_rows(count - 1) = arma::square(arma::reverse(bends));
      if (!is_periodic_) prior.precisions(1) = 0;
    }
    // A spline rises if its weights do.
    if (direction_ != 0 && count > 1)
      prior.constraints =
          direction_ *
          arma::mat(arma::diff(arma::mat(count, count, arma::fill::eye))).tail_cols(size());
    if (first_ == 0) return prior;
    prior.axes.each_row() -= arma::rowvec(prior.axes.row(0));
    prior.axes.shed_row(0);
    prior.axes.shed_col(0);
    prior.precisions.shed_row(0);
    return prior;
  }

 private:
  /// The terms of one span, ascending, and their polynomials there.
  using Window = std::array<std::pair<std::uint32_t, BSplines::Cubic>, 4>;

  [[nodiscard]] std::size_t window_size() const {
    return std::min(splines_.size() - first_, splines_.degree() + 1);
  }

  /// Near an end the terms may wrap around, and the first may be left out. Zeros then fill up.
  [[nodiscard]] Window window_of(const BSplines::Span& span) const {
    std::map<std::uint32_t, BSplines::Cubic> pieces;
    for (std::size_t k = 0; k <= splines_.degree(); ++k) {
      const std::size_t spline = (span.first + k) % splines_.size();
      if (spline >= first_) pieces[spline - first_] = span.pieces[k];
    }
    for (std::uint32_t spare = 0; pieces.size() < window_size(); ++spare) pieces.try_emplace(spare);
    Window window{};
    std::ranges::copy(pieces, window.begin());
    return window;
  }

  static const std::vector<double>& checked_knots(const PartSpec& spec) {
    const std::vector<double>& knots = spec.list("knots");
    const bool ascend = std::ranges::adjacent_find(knots, std::greater_equal()) == knots.end();
    spec.require(ascend && knots.size() >= (spec.constants.contains("period") ? 5 : 1) &&
                     std::isfinite(knots.back() - knots.front()),
                 "knots");
    spec.require(spec.whole("degree") <= 3, "degree");
    spec.require(spec.whole("first") <= 1, "first");
    return knots;
  }

  /// On ranks, every span counts as equally long.
  [[nodiscard]] arma::mat roughness() const {
    if (!on_ranks_) return splines_.integral_root(2, -3);
    std::vector<double> ranks(knots_.size());
    std::iota(ranks.begin(), ranks.end(), 0);
    return BSplines(ranks, splines_.degree(), is_periodic_).integral_root(2, 0);
  }

  void evaluate_at(std::span<const double> x, const TermColumns& out) const override {
    const double low = knots_.front(), high = knots_.back();
    std::vector<double> moved(on_ranks_ || is_periodic_ ? x.size() : 0);
    for (std::size_t i = 0; i < moved.size(); ++i)
      moved[i] = is_periodic_ ? x[i] - (high - low) * std::floor((x[i] - low) / (high - low))
                              : std::clamp(x[i], low, high);
    if (!moved.empty()) x = moved;
    const std::vector<std::uint32_t> places = splines_.spans_at(x);
    const BSplines::Span* const spans = splines_.spans().data();
    const std::size_t rows = x.size(), count = window_size();
    for (std::size_t i = 0; i < rows; ++i) {
      const BSplines::Span& span = spans[places[i]];
      const Window& window = windows_[places[i]];
      const double t = (x[i] - span.start) / span.length, inside = std::clamp(t, 0.0, 1.0);
      for (std::size_t k = 0; k < count; ++k) {
        out.all_terms[k * rows + i] = window[k].first;
        out.all_values[k * rows + i] = value_at(window[k].second, inside);
      }
      // Beyond the knots the terms follow their tangents.
      for (std::size_t k = 0; t != inside && k < count; ++k) {
        out.all_values[k * rows + i] +=
            (t - inside) * value_at(derivative_of(window[k].second), inside);
      }
    }
  }

  [[nodiscard]] Code code_at(const Code& x, std::span<const double> weights) const override {
    std::vector<double> all(first_);
    all.insert(all.end(), weights.begin(), weights.end());
    return splines_.code(
        is_periodic_ ? reduced(x, knots_.front(), knots_.back() - knots_.front()) : x, all,
        !on_ranks_);
  }

  [[nodiscard]] std::string decorated(const std::string& label, std::size_t term,
                                      const Input&) const override {
    return label + ":smooth" + std::to_string(term + first_);
  }

  std::vector<double> knots_;
  std::size_t first_;
  bool is_periodic_, on_ranks_;
  double direction_;
  BSplines splines_;
  std::vector<Window> windows_;  ///< One for each span.
};

/// Distinct values that cut the sample into about `spans` equal shares. A value counts once or, on
/// ranks, as often as it occurs; but never for more than one share.
std::vector<double> knots_among(const Profile& profile, std::size_t spans, bool on_ranks) {
  constexpr std::size_t kEnoughValues = 20'000;
  std::vector<double> sorted{profile.extent.low, profile.extent.high};
  for (std::size_t i = 0; i < profile.sample.size(); i += 1 + profile.sample.size() / kEnoughValues)
    sorted.push_back(profile.sample[i]);
  boost::sort::pdqsort_branchless(sorted.begin(), sorted.end());
  const std::size_t most = on_ranks ? 1 + sorted.size() / spans : 1;
  std::vector<double> counted;
  std::size_t distinct = 0;
  for (auto run = sorted.begin(); run != sorted.end(); ++distinct) {
    const auto end = std::upper_bound(run, sorted.end(), *run);
    counted.insert(counted.end(), std::min<std::size_t>(end - run, most), *run);
    run = end;
  }
  std::vector<double> knots = counted;
  if (distinct > spans + 1) {
    knots.resize(spans + 1);
    for (std::size_t k = 0; k <= spans; ++k)
      knots[k] = counted[(k * (counted.size() - 1) + spans / 2) / spans];
  }
  knots.erase(std::unique(knots.begin(), knots.end()), knots.end());
  return knots;
}

bool is_on(const Settings& asked, const char* key) { return asked.number(key).value_or(0) != 0; }

Settings learn_smooth(const Settings& asked, std::span<const Profile> profiles, std::uint64_t) {
  const auto count = static_cast<std::size_t>(asked.number("count").value_or(kDefaultSmoothCount));
  Settings constants{{"first", {1}}, {"degree", {3}}};
  std::vector<double>& knots = constants["knots"];
  if (const auto period = asked.number("period")) {
    constants["period"] = {*period};
    for (std::size_t k = 0; k <= count + 1; ++k)
      knots.push_back(profiles.front().extent.low +
                      *period * (static_cast<double>(k) / static_cast<double>(count + 1)));
    if (std::ranges::adjacent_find(knots) != knots.end())
      throw UsageError(fmt::format(
          "{}: the period of a smooth is too small beside its input's values", option::kTerms));
  } else {
    knots =
        knots_among(profiles.front(), std::max<std::size_t>(count - 2, 2), is_on(asked, "ranks"));
    if (knots.size() == 2) constants["degree"] = {1};
  }
  if (knots.size() + 1 >= count) constants["at_count"] = {1};
  if (is_on(asked, "ranks")) constants["ranks"] = {1};
  if (is_on(asked, "increasing") || is_on(asked, "decreasing"))
    constants["direction"] = {is_on(asked, "increasing") ? 1.0 : -1.0};
  return constants;
}

std::string fault_in_smooth(const Settings& asked, const std::string& prefix) {
  if (asked.number("count").value_or(0) > kMostSmoothCount)
    return prefix + "count must be at most 2000 in a smooth";
  const int shapes =
      is_on(asked, "increasing") + is_on(asked, "decreasing") + is_on(asked, "period");
  return shapes > 1 ? "increasing, decreasing and period exclude each other" : "";
}

Setting smooth_switch(std::string key) {
  return {.key = std::move(key),
          .placeholder = "",
          .help = "",
          .shape = Setting::Shape::toggle,
          .has_flag = false};
}

}  // namespace

BasisKind smooth_kind() {
  return {.name = "smooth",
          .build = build<Smooth>,
          .settings = {count_setting<4>(), positive_setting("period", "P", "", false),
                       smooth_switch("increasing"), smooth_switch("decreasing"),
                       smooth_switch("ranks")},
          .fault = fault_in_smooth,
          .needs = Needs::sample,
          .learn = learn_smooth,
          .needs_own_units = true,
          .has_prior = true};
}

}  // namespace basisfit
