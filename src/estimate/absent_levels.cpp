#include "estimate/absent_levels.h"

#include <algorithm>

#include "basis/kinds/list.h"

namespace basisfit {
namespace {

/// A share that is less is the rounding error of 0.
constexpr double kLeastShare = 1e-12;

}  // namespace

AbsentLevels::AbsentLevels(const Specification& spec, const Factor& training)
    : is_concerned_(spec.size()) {
  for (std::size_t input = 0; input < spec.schema.inputs.size(); ++input) {
    const Input& column = spec.schema.inputs[input];
    if (!column.is_category() || column.takes_new_levels || column.level_weights.empty()) continue;
    Category category{slices_of(spec, input, nullptr)};
    if (category.slices.empty()) continue;
    category.shares = shares_of(spec, training, input, category.slices);
    for (std::size_t level = 0; level < column.levels.size(); ++level) {
      if (category.shares[level] == 0 && column.level_weights[level] > 0)
        category.absent.push_back(level);
    }
    if (category.absent.empty()) continue;
    if (category.absent.front() == 0) {
      const Margins margins(spec.basis.specs());
      category.slices = slices_of(spec, input, &margins);
    }
    if (spec.objective.unseen == Unseen::baseline) {
      const arma::uword first = arma::uvec(arma::find(category.shares)).front();
      category.shares.zeros();
      category.shares[first] = 1;
    }
    for (const Slice& slice : category.slices) {
      for (std::size_t level = slice.first_level; level < column.levels.size(); ++level)
        is_concerned_[slice.term_of(level)] = true;
    }
    categories_.push_back(std::move(category));
  }
}

bool AbsentLevels::concern(std::size_t term) const { return is_concerned_[term]; }

// In a product, the first factor varies fastest.
std::vector<AbsentLevels::Slice> AbsentLevels::slices_of(const Specification& spec,
                                                         std::size_t input,
                                                         const Margins* margins) {
  std::vector<Slice> slices;
  for (const PartTerms& part : spec.basis.boundaries()) {
    const PartSpec& own = spec.basis.specs()[part.spec];
    if (own.is_linear() || !own.uses(input)) continue;
    std::vector<PartSpec> factors(own.leaves().begin(), own.leaves().end());
    std::size_t stride = 1, k = 0;
    for (; !factors[k].uses(input); ++k)
      stride *= find_kind(factors[k].kind)->build(factors[k])->size();
    const std::size_t first = factors[k].whole("first"), levels = factors[k].whole("levels");
    factors[k].constants["first"] = {0};
    const auto with_baseline =
        margins != nullptr && first == 1 ? margins->express(factors) : std::nullopt;
    for (std::size_t outer = 0; outer < part.count / (stride * (levels - first)); ++outer) {
      for (std::size_t inner = 0; inner < stride; ++inner) {
        slices.push_back({part.first + outer * stride * (levels - first) + inner, stride, first});
        if (with_baseline)
          slices.back().baseline = (*with_baseline)[outer * stride * levels + inner];
      }
    }
  }
  return slices;
}

// They are the means of its own indicators. One that is only in products has those of all rows.
arma::vec AbsentLevels::shares_of(const Specification& spec, const Factor& training,
                                  std::size_t input, const std::vector<Slice>& slices) {
  arma::vec shares(spec.schema.inputs[input].level_weights);
  const std::vector<PartTerms> parts = spec.basis.boundaries();
  const auto alone = std::ranges::find_if(parts, [&](const PartTerms& part) {
    return spec.basis.specs()[part.spec].is_category() && spec.basis.specs()[part.spec].uses(input);
  });
  if (spec.basis.demeaned() && spec.basis.demeaned()->input() == input) {
    shares.zeros();
    shares(arma::conv_to<arma::uvec>::from(training.levels->levels())) = training.levels->weights();
  } else if (alone != parts.end()) {
    const std::size_t first = shares.n_elem - alone->count;
    for (std::size_t k = 0; k < alone->count; ++k)
      shares[first + k] = training.mean(alone->first + k);
    if (first == 1) shares[0] = 1 - arma::accu(shares.tail(alone->count));
    shares.clean(kLeastShare);
  } else {
    for (std::size_t level = slices.front().first_level; level < shares.n_elem; ++level) {
      const auto is_used = [&](const Slice& slice) {
        return level < slice.first_level || training.size(slice.term_of(level)) > 0;
      };
      if (std::ranges::none_of(slices, is_used) && arma::accu(shares > 0) > 1) shares[level] = 0;
    }
  }
  return shares / arma::accu(shares);
}

void AbsentLevels::fill_in(std::vector<double>& working, const arma::vec& anchor) const {
  const auto add = [&](std::size_t term, double change) {
    working[term] += change;
    working[0] += change * anchor[term];
  };
  for (const auto& [slices, shares, absent] : categories_) {
    const arma::vec before(working);
    for (const Slice& slice : slices) {
      double mean = 0;
      for (std::size_t level = slice.first_level; level < shares.n_elem; ++level)
        mean += shares[level] * before[slice.term_of(level)];
      for (const std::size_t level : absent) {
        if (level >= slice.first_level)
          add(slice.term_of(level), mean - before[slice.term_of(level)]);
      }
      for (const auto& [term, value] : slice.baseline) add(term, mean * static_cast<double>(value));
    }
  }
}

}  // namespace basisfit
