#include "basis/margins.h"

#include <algorithm>

#include "basis/kinds/list.h"

namespace basisfit {
namespace {

std::size_t size_of(const PartSpec& spec) { return find_kind(spec.kind)->build(spec)->size(); }

std::vector<PartSpec> factors_in(std::span<const PartSpec> factors, unsigned mask) {
  std::vector<PartSpec> some;
  for (std::size_t k = 0; k < factors.size(); ++k) {
    if ((mask >> k & 1) != 0) some.push_back(factors[k]);
  }
  return some;
}

/// One term of a product that has been multiplied out: a multiple of a term of a margin.
struct MarginTerm {
  Quad value = 1;
  unsigned mask = 0;  ///< The factors that the margin has.
  std::size_t term = 0, stride = 1;
};

}  // namespace

PartSpec as_first_power(std::size_t input) {
  return {
      "poly", {input}, {{"degree", {1}}, {"interactions", {1}}, {"origin", {0}}, {"unit", {1}}}};
}

bool is_same_factor(PartSpec a, PartSpec b) {
  for (PartSpec* spec : {&a, &b}) {
    if (spec->is_linear() && spec->inputs.size() == 1) *spec = as_first_power(spec->inputs[0]);
    for (const char* key : {"origin", "unit", "fixed", "first", "shrink", "absorbed"})
      spec->constants.erase(key);
  }
  return a == b;
}

TermMap change_of_factor(const PartSpec& from, const PartSpec& to) {
  const std::unique_ptr<Part> part = find_kind(to.kind)->build(to);
  if (from.frame() != to.frame()) return part->reframed(from.frame().value(), to.frame().value());
  TermMap map{part->size() + 1, {}};
  const std::size_t old_first = from.constants.contains("first") ? from.whole("first") : 0;
  const std::size_t new_first = to.constants.contains("first") ? to.whole("first") : 0;
  for (std::size_t term = 1; term < map.size; ++term) {
    if (term + new_first > old_first) {
      map.entries.emplace_back(term + new_first - old_first, term, 1);
      continue;
    }
    // The baseline's indicator is 1 less the others, and so is a smooth's first spline.
    for (std::size_t other = 0; other < part->size(); ++other)
      map.entries.emplace_back(other, term, other == 0 ? 1 : -1);
  }
  return map;
}

Margins::Margins(const std::vector<PartSpec>& specs) : specs_(specs) {
  std::size_t first = 1;
  for (const PartSpec& spec : specs) {
    first_terms_.push_back(first);
    if (spec.is_linear()) {
      for (const std::size_t input : spec.inputs)
        homes_.emplace(input, Home{{as_first_power(input)}, first++});
      continue;
    }
    const Home home{{spec.leaves().begin(), spec.leaves().end()}, first};
    for (const PartSpec& factor : home.factors) homes_.emplace(factor.inputs.front(), home);
    first += size_of(spec);
  }
}

std::optional<std::vector<TermSum>> Margins::express(std::span<const PartSpec> factors) const {
  if (factors.empty()) return std::vector{TermSum{{0, 1}}};
  const auto [begin, end] = homes_.equal_range(factors.front().inputs.front());
  for (auto home = begin; home != end; ++home) {
    if (auto sums = from_home(home->second, factors)) return sums;
  }
  return {};
}

// A home may have more factors, if they are categories with every level: x = Σ x·gⱼ.
std::optional<std::vector<TermSum>> Margins::from_home(const Home& home,
                                                       std::span<const PartSpec> factors) const {
  std::vector<PartSpec> own(factors.size());
  std::vector<std::size_t> strides(factors.size());
  std::vector<std::size_t> offsets{home.first_term};
  std::size_t stride = 1, matched = 0;
  for (const PartSpec& factor : home.factors) {
    const auto match = std::ranges::find_if(
        factors, [&](const PartSpec& wanted) { return is_same_factor(wanted, factor); });
    if (match != factors.end()) {
      own[match - factors.begin()] = factor;
      strides[match - factors.begin()] = stride;
      ++matched;
    } else if (factor.is_category() && factor.whole("first") == 0) {
      const std::size_t count = offsets.size();
      for (std::size_t k = count; k < count * factor.whole("levels"); ++k)
        offsets.push_back(offsets[k - count] + stride);
    } else {
      return {};
    }
    stride *= size_of(factor);
  }
  if (matched != factors.size() || std::ranges::any_of(own, &std::string::empty, &PartSpec::kind))
    return {};

  std::vector<std::size_t> places{0};
  std::vector<TermMap> changes;
  for (std::size_t k = 0; k < own.size(); ++k) {
    const std::size_t count = places.size();
    places.resize(count * size_of(own[k]));
    for (std::size_t j = count; j < places.size(); ++j) places[j] = places[j - count] + strides[k];
    changes.push_back(change_of_factor(own[k], factors[k]));
  }
  std::vector<TermSum> whole(places.size());
  for (std::size_t j = 0; j < places.size(); ++j) {
    for (const std::size_t offset : offsets) whole[j][offset + places[j]] = 1;
  }
  return multiplied_out(own, changes, std::move(whole));
}

std::optional<std::vector<TermSum>> Margins::express_changed(
    std::size_t part, const std::vector<TermMap>& changes) const {
  std::vector<TermSum> whole(size_of(specs_[part]));
  for (std::size_t j = 0; j < whole.size(); ++j) whole[j][first_terms_[part] + j] = 1;
  return multiplied_out(specs_[part].leaves(), changes, std::move(whole));
}

std::optional<std::vector<TermSum>> Margins::multiplied_out(std::span<const PartSpec> factors,
                                                            const std::vector<TermMap>& changes,
                                                            std::vector<TermSum> whole) const {
  std::vector<std::vector<MarginTerm>> products{{MarginTerm()}};
  for (std::size_t k = 0; k < factors.size(); ++k) {
    const std::size_t old_size = size_of(factors[k]);
    std::vector<std::vector<MarginTerm>> longer(products.size() * (changes[k].size - 1));
    for (const TermMap::Entry& entry : changes[k].entries) {
      for (std::size_t j = 0; j < products.size(); ++j) {
        for (MarginTerm term : products[j]) {
          term.value *= entry.exact;
          if (entry.from > 0)
            term = {term.value, term.mask | 1U << k, term.term + (entry.from - 1) * term.stride,
                    term.stride * old_size};
          longer[(entry.to - 1) * products.size() + j].push_back(term);
        }
      }
    }
    products = std::move(longer);
  }

  std::map<unsigned, std::optional<std::vector<TermSum>>> margins;
  margins[(1U << factors.size()) - 1] = std::move(whole);
  std::vector<TermSum> sums(products.size());
  for (std::size_t j = 0; j < sums.size(); ++j) {
    for (const MarginTerm& term : products[j]) {
      const auto [margin, is_new] = margins.try_emplace(term.mask);
      if (is_new) margin->second = express(factors_in(factors, term.mask));
      if (!margin->second) return {};
      for (const auto& [number, value] : (*margin->second)[term.term])
        sums[j][number] += term.value * value;
    }
  }
  return sums;
}

// A margin must be made of earlier terms, so that a triangular factor stays triangular.
std::vector<bool> Margins::shiftable(std::size_t part) const {
  const std::span<const PartSpec> factors = specs_[part].leaves();
  const unsigned all = (1U << factors.size()) - 1;
  const auto is_there = [&](unsigned mask) {
    const auto sums = express(factors_in(factors, mask));
    return sums && std::ranges::all_of(*sums, [&](const TermSum& sum) {
             return sum.empty() || sum.rbegin()->first < first_terms_[part];
           });
  };
  std::vector<bool> result(factors.size());
  unsigned chosen = 0;
  for (std::size_t k = 0; k < factors.size(); ++k) {
    result[k] = true;
    for (unsigned others = 0; others <= chosen && result[k]; ++others) {
      if ((others & ~chosen) == 0) result[k] = is_there(all & ~(others | 1U << k));
    }
    if (result[k]) chosen |= 1U << k;
  }
  return result;
}

}  // namespace basisfit
