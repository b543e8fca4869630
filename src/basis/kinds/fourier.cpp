// sin(2πkx / P) and cos(2πkx / P), for k = 1 … M

#include <cmath>
#include <limits>
#include <numbers>

#include "basis/kind.h"

namespace basisfit {
namespace {

constexpr double kDefaultHarmonics = 3;

class Harmonics : public OneInputPart {
 public:
  explicit Harmonics(const PartSpec& spec)
      : OneInputPart(spec), count_(spec.whole("count")), period_(spec.positive("period")) {}

  [[nodiscard]] std::size_t size() const override { return 2 * count_; }

 private:
  void evaluate_at(std::span<const double> x, const TermColumns& out) const override {
    constexpr double kTurn = 2 * std::numbers::pi;
    for (std::size_t i = 0; i < x.size(); ++i) {
      const double phase = std::fmod(x[i], period_) / period_;  // fmod is exact.
      // sin(πn) must be 0 rather than noise, or a harmonic that the sampling cannot see gets
      // fitted.
      const double noise =
          2 * std::numeric_limits<double>::epsilon() * kTurn * std::abs(x[i]) / period_;
      std::size_t term = 0;
      for (std::size_t harmonic = 1; harmonic <= count_; ++harmonic) {
        const auto k = static_cast<double>(harmonic);
        const double angle = kTurn * (k * phase - std::round(k * phase));
        for (const double value : {std::sin(angle), std::cos(angle)}) {
          out.values(term++)[i] = std::abs(value) < std::min(k * noise, 1e-9) ? 0 : value;
        }
      }
    }
  }

  [[nodiscard]] Code code_at(const Code& x, std::span<const double> weights) const override {
    return weighted_sum(weights, [&](std::size_t j) {
      const std::size_t harmonic = j / 2 + 1;
      return Code::of(j % 2 == 0 ? "sin" : "cos",
                      {2 * std::numbers::pi * static_cast<double>(harmonic) / period_ *
                       reduced(x, 0, period_)});
    });
  }

  [[nodiscard]] std::string decorated(const std::string& label, std::size_t term,
                                      const Input&) const override {
    return label + (term % 2 == 0 ? ":sin" : ":cos") + std::to_string(term / 2 + 1);
  }

  std::size_t count_;
  double period_;
};

std::string fault_in_harmonics(const Settings& asked, const std::string& prefix) {
  return asked.contains("period") ? "" : prefix + "period is needed by the fourier basis";
}

Settings learn_harmonics(const Settings& asked, std::span<const Profile>, std::uint64_t) {
  return {{"count", {asked.number("count").value_or(kDefaultHarmonics)}},
          {"period", asked.at("period")}};
}

}  // namespace

BasisKind fourier_kind() {
  return {.name = "fourier",
          .build = build<Harmonics>,
          .settings = {positive_setting("period", "P", "Of fourier or smooth; for dates, in days",
                                        false),
                       count_setting()},
          .fault = fault_in_harmonics,
          .learn = learn_harmonics,
          .needs_own_units = true};
}

}  // namespace basisfit
