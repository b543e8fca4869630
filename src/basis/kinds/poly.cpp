// All monomials up to a degree, by degree and then in lexical order.
//
// The working terms are the same monomials in (x − origin) / unit. Raw powers of years or Unix
// times are too nearly parallel to tell apart in doubles.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "basis/kind.h"
#include "support/memory.h"
#include "support/vectorized.h"

namespace basisfit {
namespace {

constexpr double kDefaultDegree = 2;
constexpr std::size_t kHighestDegree = 1000;  // 2^1024 overflows.
constexpr double kBytesPerEntry = 3 * sizeof(TermMap::Entry);

/// C(inputs + degree, degree) − 1, or inputs · degree.
double monomial_count(std::size_t inputs, std::size_t degree, bool interactions) {
  if (!interactions) return static_cast<double>(inputs) * static_cast<double>(degree);
  double count = 1;
  for (std::size_t k = 1; k <= std::min(inputs, degree); ++k) {
    count = count * static_cast<double>(std::max(inputs, degree) + k) / static_cast<double>(k);
  }
  return count - 1;
}

BASISFIT_VECTORIZED void multiply(const double* a, const double* b, double* product,
                                  std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) product[i] = a[i] * b[i];
}

class Polynomial : public Part {
 public:
  explicit Polynomial(const PartSpec& spec)
      : inputs_(spec.inputs),
        frame_{spec.list("origin", inputs_.size()), spec.list("unit", inputs_.size())},
        interactions_(spec.whole("interactions") != 0) {
    for (const double unit : frame_.unit) {
      spec.require(unit == Frame::unit_for(unit), "unit");
      inverse_unit_.push_back(1 / unit);
    }
    const std::size_t degree = spec.whole("degree");
    require_few_terms(monomial_count(inputs_.size(), degree, interactions_),
                      fmt::format("use {}, a lower {} or fewer inputs", option::kNoInteractions,
                                  option::kDegree));
    if (degree > kHighestDegree) {
      throw Error("powers above the 1000th overflow",
                  fmt::format("use a lower {}, or {} spline", option::kDegree, option::kBasis));
    }
    list_monomials(degree);
    // A monomial expands to all its divisors, and such pairs are the monomials of twice the inputs.
    most_entries_ = interactions_
                        ? monomial_count(2 * inputs_.size(), degree, true)
                        : static_cast<double>(inputs_.size()) * monomial_count(2, degree, true);
  }

  [[nodiscard]] std::size_t size() const override { return recipes_.size(); }

  void evaluate(const InputRows& x, const TermColumns& out) const override {
    for (std::size_t term = 0; term < size(); ++term) {
      const auto [parent, variable] = recipes_[term];
      double* column = out.values(term);
      if (parent != kNoParent) {
        multiply(out.values(parent), out.values(variable), column, x.size());
        continue;
      }
      x.copy_column(inputs_[variable], column);
      const double origin = frame_.origin[variable];
      const double scale = inverse_unit_[variable];
      for (std::size_t i = 0; i < x.size(); ++i) column[i] = (column[i] - origin) * scale;
    }
  }

  void rounding_errors(const InputRows& x, const TermColumns& values,
                       const TermColumns& errors) const override {
    const auto exact = [&](std::size_t term, std::size_t i) {
      return DoubleDouble{values.values(term)[i], errors.values(term)[i]};
    };
    for (std::size_t term = 0; term < size(); ++term) {
      const auto [parent, variable] = recipes_[term];
      double* column = errors.values(term);
      if (parent == kNoParent) x.copy_column(inputs_[variable], column);
      for (std::size_t i = 0; i < x.size(); ++i) {
        const DoubleDouble value = parent == kNoParent
                                       ? exact_sum(column[i], -frame_.origin[variable]) *
                                             DoubleDouble{inverse_unit_[variable]}
                                       : exact(parent, i) * exact(variable, i);
        column[i] = (value.high - values.values(term)[i]) + value.low;
      }
    }
  }

  [[nodiscard]] Code code(std::span<const Code> x, std::span<const double> weights) const override {
    return weighted_sum(weights, [&](std::size_t term) {
      const std::vector<std::size_t> all = variables(term);
      Code product = 1;
      for (auto run = all.begin(); run != all.end();) {
        const auto power = std::count(run, all.end(), *run);
        const Code u = (x[inputs_[*run]] - frame_.origin[*run]) / frame_.unit[*run];
        product = product * (power == 1 ? u : Code::of("^", {u, static_cast<double>(power)}));
        run += power;
      }
      return product;
    });
  }

  [[nodiscard]] std::string name(std::size_t term, std::span<const std::string> labels,
                                 const Schema&) const override {
    const std::vector<std::size_t> all = factors(term);
    std::string text;
    for (auto run = all.begin(); run != all.end();) {
      const auto power = std::count(run, all.end(), *run);
      text += (text.empty() ? "" : "*") + labels[*run];
      if (power > 1) text += fmt::format("^{}", power);
      run += power;
    }
    return text;
  }

  [[nodiscard]] std::vector<Monomial> monomials() const override {
    std::vector<Monomial> all;
    for (std::size_t term = 0; interactions_ && term < size(); ++term)
      all.push_back(variables(term));
    return all;
  }

  [[nodiscard]] bool has_unit() const override { return true; }
  [[nodiscard]] std::vector<std::size_t> factors(std::size_t term) const override {
    std::vector<std::size_t> all = variables(term);
    for (std::size_t& variable : all) variable = inputs_[variable];
    return all;
  }

  // Each variable in frame `to` is a + b·(the same in frame `from`); multiply the monomials out.
  [[nodiscard]] TermMap reframed(const Frame& from, const Frame& to) const override {
    require_memory(kBytesPerEntry * most_entries_, "expanding the powers of shifted inputs",
                   fmt::format("use {} or a lower {}", option::kNoInteractions, option::kDegree));
    using Powers = std::vector<std::size_t>;
    std::map<Powers, std::size_t> number{{Powers(), 0}};
    std::vector<Powers> powers(1);
    std::vector<std::map<std::size_t, Quad>> sums{{{0, 1}}};
    TermMap map{size() + 1, {}};
    for (std::size_t term = 0; term < size(); ++term) {
      number[powers.emplace_back(variables(term))] = term + 1;
      const auto [parent, variable] = recipes_[term];
      const Quad a = (Quad{from.origin[variable]} - to.origin[variable]) / to.unit[variable];
      const Quad b = Quad{from.unit[variable]} / to.unit[variable];
      std::map<std::size_t, Quad> sum;
      for (const auto& [lower, factor] : sums[parent == kNoParent ? 0 : parent + 1]) {
        Powers raised = powers[lower];
        raised.push_back(variable);  // No earlier factor is a later variable, so it stays sorted.
        if (a != 0) sum[lower] += a * factor;
        sum[number.at(raised)] += b * factor;
      }
      for (const auto& [lower, factor] : sum) map.entries.emplace_back(lower, term + 1, factor);
      sums.push_back(std::move(sum));
    }
    return map;
  }

 private:
  /// An earlier monomial times a variable, which is also the number of that variable's own term.
  struct Recipe {
    std::uint32_t parent;
    std::uint32_t variable;
  };
  static constexpr std::uint32_t kNoParent = UINT32_MAX;

  void list_monomials(std::size_t degree) {
    const auto count = static_cast<std::uint32_t>(inputs_.size());
    for (std::uint32_t j = 0; degree > 0 && j < count; ++j) recipes_.push_back({kNoParent, j});
    std::uint32_t parent = 0;
    for (std::size_t power = 2; power <= degree; ++power) {
      for (const std::size_t end = size(); parent < end; ++parent) {
        const std::uint32_t last = recipes_[parent].variable;
        for (std::uint32_t j = last; j < (interactions_ ? count : last + 1); ++j) {
          recipes_.push_back({parent, j});
        }
      }
    }
  }

  [[nodiscard]] Monomial variables(std::size_t term) const {
    Monomial all;
    for (; term != kNoParent; term = recipes_[term].parent) all.push_back(recipes_[term].variable);
    std::ranges::reverse(all);
    return all;
  }

  std::vector<std::size_t> inputs_;
  Frame frame_;
  bool interactions_;
  std::vector<double> inverse_unit_;
  std::vector<Recipe> recipes_;
  double most_entries_ = 0;  ///< Of the map between two frames.
};

Settings learn_polynomial(const Settings& asked, std::span<const Profile> profiles, std::uint64_t) {
  Settings constants{{"degree", {asked.number("degree").value_or(kDefaultDegree)}},
                     {"interactions", {asked.number("interactions").value_or(1)}}};
  for (const Profile& profile : profiles) {
    constants["origin"].push_back(profile.middle);
    constants["unit"].push_back(Frame::unit_for(profile.sd));
  }
  return constants;
}

}  // namespace

BasisKind poly_kind() {
  return {.name = "poly",
          .build = build<Polynomial>,
          .settings = {whole_setting<0>("degree", "D", "Of poly (default: 2)"),
                       {"interactions", "", "Powers of each input, but no products",
                        Setting::Shape::toggle}},
          .needs = Needs::profile,
          .learn = learn_polynomial,
          .joint = true};
}

}  // namespace basisfit
