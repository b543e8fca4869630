// Cubic B-splines with knots at quantiles, continued as straight lines beyond the data.
// They sum to 1, so the first is left out for the intercept, as in R's bs().

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "basis/kind.h"
#include "basis/kinds/b_splines.h"
#include "support/messages.h"

namespace basisfit {
namespace {

constexpr std::size_t kCubic = 3;

class Splines : public OneInputPart {
 public:
  explicit Splines(const PartSpec& spec) : OneInputPart(spec), knots_(spec.list("knots")) {
    spec.require(knots_.size() >= 2 && std::ranges::is_sorted(knots_), "knots");
    knots_.insert(knots_.begin(), kCubic, double{knots_.front()});
    knots_.insert(knots_.end(), kCubic, double{knots_.back()});
  }

  [[nodiscard]] std::size_t size() const override { return knots_.size() - kCubic - 2; }

  [[nodiscard]] std::optional<std::size_t> window() const override {
    return std::min(size(), kCubic + 1);
  }

 private:
  /// The four B-splines that can be nonzero at a point.
  struct Nonzero {
    std::size_t first = 0;  ///< Counting the one that is left out.
    std::array<double, kCubic + 1> values{};
  };

  void evaluate_at(std::span<const double> x, const TermColumns& out) const override {
    const std::size_t columns = *window();
    for (std::size_t i = 0; i < x.size(); ++i) {
      const auto [first, values] = nonzero_at(x[i]);
      const std::size_t skipped = first == 0 ? 1 : 0;
      for (std::size_t k = 0; k < columns; ++k) {
        out.terms(k)[i] = first + skipped + k - 1;
        out.values(k)[i] = skipped + k <= kCubic ? values[skipped + k] : 0;
      }
    }
  }

  /// Not by the polynomials of `BSplines`, which cancel where a B-spline is nearly 0.
  [[nodiscard]] Nonzero nonzero_at(double x) const {
    if (knots_.front() == knots_.back()) return {};
    const double inside = std::clamp(x, knots_.front(), knots_.back());
    // The span [tᵢ, tᵢ₊₁) that holds x; at the right end, the last that is not empty.
    const auto end = inside < knots_.back() ? std::ranges::upper_bound(knots_, inside)
                                            : std::ranges::lower_bound(knots_, inside);
    const std::size_t span = end - knots_.begin() - 1;

    // Cox–de Boor. Evaluating the last step at inside + 3·(x − inside) adds the tangent line.
    std::array<double, kCubic + 1> values{1};
    for (std::size_t degree = 1; degree <= kCubic; ++degree) {
      const double at = degree < kCubic ? inside : inside + kCubic * (x - inside);
      double carried = 0;
      for (std::size_t r = 0; r < degree; ++r) {
        const double left = knots_[span + 1 + r - degree];
        const double right = knots_[span + 1 + r];
        const double lower = values[r];
        values[r] = carried + lower * ((right - at) / (right - left));
        carried = lower * ((at - left) / (right - left));
      }
      values[degree] = carried;
    }
    return {span - kCubic, values};
  }

  [[nodiscard]] Code code_at(const Code& x, std::span<const double> weights) const override {
    std::vector<double> all{0};
    all.insert(all.end(), weights.begin(), weights.end());
    if (knots_.front() == knots_.back()) return 0;
    return BSplines({knots_.begin() + kCubic, knots_.end() - kCubic}, kCubic, false)
        .code(x, all, true);
  }

  [[nodiscard]] std::string decorated(const std::string& label, std::size_t term,
                                      const Input&) const override {
    return label + ":spline" + std::to_string(term + 1);
  }

  std::vector<double> knots_;
};

/// The ends of the range, and those of the chosen knots that lie between them.
std::vector<double> with_ends(std::vector<double> knots, const Extent& extent) {
  if (std::erase_if(knots, [&](double knot) { return knot <= extent.low || knot >= extent.high; }) >
      0) {
    warn(fmt::format("spline knots that are not inside the input's range, {} to {}, are left out",
                     extent.low, extent.high));
  }
  knots.insert(knots.end(), {extent.low, extent.high});
  std::ranges::sort(knots);
  return knots;
}

std::string fault_in_knots(const Settings& asked, const std::string& prefix) {
  return asked.contains("knots") && asked.contains("count") ? prefix + "count cannot go with knots"
                                                            : "";
}

/// The ends of the range, and between them count − 3 quantiles of R's default type.
Settings learn_knots(const Settings& asked, std::span<const Profile> profiles, std::uint64_t) {
  if (asked.contains("knots"))
    return {{"knots", with_ends(asked.at("knots"), profiles.front().extent)}};
  const double count = asked.number("count").value_or(kDefaultCount);
  require_few_terms(count, fmt::format("use a lower {}", option::kCount));
  std::vector<double> sorted = profiles.front().sample;
  std::ranges::sort(sorted);
  const std::size_t spans = static_cast<std::size_t>(count) - kCubic + 1;
  std::vector<double> knots{profiles.front().extent.low};
  for (std::size_t j = 1; j < spans; ++j) {
    const std::size_t position = j * (sorted.size() - 1);
    const std::size_t below = position / spans;
    knots.push_back(std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)],
                              static_cast<double>(position % spans) / static_cast<double>(spans)));
  }
  knots.push_back(profiles.front().extent.high);
  return {{"knots", knots}};
}

}  // namespace

BasisKind spline_kind() {
  return {.name = "spline",
          .build = build<Splines>,
          .settings = {count_setting<kCubic>(),
                       {.key = "knots",
                        .placeholder = "",
                        .help = "",
                        .shape = Setting::Shape::list,
                        .has_flag = false}},
          .fault = fault_in_knots,
          .needs = Needs::sample,
          .learn = learn_knots};
}

}  // namespace basisfit
