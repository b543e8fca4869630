// φⱼ(x) = exp(−‖z − μⱼ‖² / 2s²), where z is x standardized and the μⱼ come from k-means.

#include <fmt/format.h>

#include <limits>

#include "basis/kind.h"
#include "basis/kinds/centres.h"
#include "basis/kinds/exponentials.h"
#include "basis/kinds/kmeans.h"
#include "support/messages.h"

namespace basisfit {
namespace {

constexpr std::size_t kPointsToCluster = 10'000;

class RadialFunctions : public Part {
 public:
  explicit RadialFunctions(const PartSpec& spec)
      : inputs_(spec.inputs),
        mean_(spec.list("mean", inputs_.size())),
        sd_(spec.list("sd", inputs_.size())),
        width_(spec.positive("width")) {
    for (const double sd : sd_) spec.require(sd > 0, "sd");
    const std::vector<double>& flat = spec.list("centers");
    spec.require(flat.size() % inputs_.size() == 0, "centers");
    for (auto start = flat.begin(); start != flat.end(); start += std::ssize(inputs_)) {
      centres_.emplace_back(start, start + std::ssize(inputs_));
    }
  }

  [[nodiscard]] std::size_t size() const override { return centres_.size(); }

  void evaluate(const InputRows& x, const TermColumns& out) const override {
    const std::span squares(out.values(0), size() * x.size());
    std::ranges::fill(squares, 0);
    for (std::size_t d = 0; d < inputs_.size(); ++d) {
      std::vector<double> z = x.column(inputs_[d]);
      for (double& value : z) value = (value - mean_[d]) / sd_[d];
      for (std::size_t term = 0; term < size(); ++term) {
        for (std::size_t i = 0; i < z.size(); ++i) {
          const double distance = z[i] - centres_[term][d];
          out.values(term)[i] += distance * distance;
        }
      }
    }
    for (double& value : squares) value = -0.5 * value / width_ / width_;
    exponentiate(squares);
  }

  [[nodiscard]] Code code(std::span<const Code> x, std::span<const double> weights) const override {
    return weighted_sum(weights, [&](std::size_t term) {
      std::vector<Code> squares;
      for (std::size_t d = 0; d < inputs_.size(); ++d)
        squares.push_back(
            Code::of("^", {(x[inputs_[d]] - mean_[d]) / sd_[d] - centres_[term][d], 2}));
      return exponential(-0.5 / width_ / width_ * Code::sum(std::move(squares)));
    });
  }

  [[nodiscard]] std::string name(std::size_t term, std::span<const std::string>,
                                 const Schema&) const override {
    return "rbf" + std::to_string(term + 1);
  }

  [[nodiscard]] std::vector<std::size_t> factors(std::size_t) const override { return inputs_; }

 private:
  std::vector<std::size_t> inputs_;
  std::vector<double> mean_, sd_;
  double width_;
  std::vector<Point> centres_;
};

/// The mean distance from a centre to its nearest neighbour.
double mean_spacing(const std::vector<Point>& centres) {
  double sum = 0;
  for (const Point& centre : centres) {
    double least = std::numeric_limits<double>::infinity();
    for (const Point& other : centres) {
      if (&other != &centre) least = std::min(least, squared_distance(centre, other));
    }
    sum += std::sqrt(least);
  }
  return std::isnormal(sum) ? sum / static_cast<double>(centres.size()) : 1;
}

Settings learn_radial(const Settings& asked, std::span<const Profile> profiles,
                      std::uint64_t seed) {
  const double wanted = asked.number("count").value_or(kDefaultCount);
  require_few_terms(wanted, fmt::format("use a lower {}", option::kCount));
  const auto count = static_cast<std::size_t>(wanted);
  Settings constants;
  for (const Profile& profile : profiles) {
    constants["mean"].push_back(profile.mean);
    constants["sd"].push_back(profile.sd > 0 ? profile.sd : 1);
  }

  Random draws(seed, Random::Purpose::centres);
  const std::size_t rows = profiles.front().sample.size();
  std::vector<Point> points(std::min(rows, std::max(kPointsToCluster, 10 * count)));
  for (std::size_t i = 0; i < points.size(); ++i) {
    const std::size_t row = points.size() == rows ? i : draws.below(rows);
    for (std::size_t d = 0; d < profiles.size(); ++d) {
      points[i].push_back((profiles[d].sample[row] - profiles[d].mean) / constants["sd"][d]);
    }
  }
  const std::vector<Point> centres = kmeans(points, count, draws);
  if (centres.size() < count) {
    warn(fmt::format("rbf has {} centres, not {}: the inputs have no more distinct values",
                     centres.size(), count));
  }
  std::vector<double>& flat = constants["centers"];
  for (const Point& centre : centres) flat.insert(flat.end(), centre.begin(), centre.end());
  constants["width"] = {asked.number("width").value_or(mean_spacing(centres))};
  return constants;
}

}  // namespace

BasisKind rbf_kind() {
  return {.name = "rbf",
          .build = build<RadialFunctions>,
          .settings = {count_setting(), width_setting()},
          .needs = Needs::sample,
          .learn = learn_radial,
          .joint = true};
}

}  // namespace basisfit
