#include "fit/losses/separation.h"

#include "design/scan.h"

namespace basisfit {
namespace {

std::string listed_infinite(const Model& model, const std::vector<std::size_t>& terms,
                            std::vector<std::string> names) {
  const std::vector<std::string> all = model.basis.names(model.schema);
  for (const std::size_t term : terms) {
    if (term > 0) names.push_back(all[term - 1]);
  }
  return names.empty() ? "the intercept" : listed(names, 5);
}

/// By level, whether some of these rows have it.
std::vector<bool> levels_in(const Dataset& rows, std::size_t input) {
  std::vector<bool> occurs(rows.schema().inputs[input].levels.size() + 1);
  scan_blocks(rows, Basis(), [&](const DesignBlock& block, const Batch&) -> Collect {
    return [&occurs, levels = block.inputs.column(input)] {
      for (const double level : levels) occurs[static_cast<std::size_t>(level)] = true;
    };
  });
  return occurs;
}

}  // namespace

std::string names_of_infinite(const Model& model, const std::vector<std::size_t>& terms) {
  return listed_infinite(model, terms, {});
}

void name_separation(Separation& separation, const Model& model, const Dataset& remaining) {
  std::vector<std::size_t> others = separation.terms;
  std::vector<std::string> levels;
  for (const PartTerms& part : model.basis.boundaries()) {
    const PartSpec& spec = model.basis.specs()[part.spec];
    const auto is_within = [&](std::size_t j) {
      return j >= part.first && j < part.first + part.count;
    };
    if (!spec.is_category() || std::ranges::none_of(others, is_within)) continue;
    const Input& input = model.schema.inputs[spec.inputs.front()];
    const std::vector<bool> occurs = levels_in(remaining, spec.inputs.front());
    const std::size_t before = levels.size();
    for (std::size_t k = 0; k < input.levels.size(); ++k) {
      if (!occurs[k] && !is_absent(model.schema, spec.inputs.front(), static_cast<double>(k)))
        levels.push_back(fmt::format("{}={}", input.name, input.levels[k]));
    }
    if (levels.size() == before) continue;
    std::erase_if(others, is_within);
    if (!occurs.front() && !spec.is_absorbed() && spec.whole("first") == 1) {
      const auto other = static_cast<std::size_t>(std::ranges::find(occurs, true) - occurs.begin());
      separation.advice =
          fmt::format("; as the baseline is such a level, give another: {} {}", option::kBaseline,
                      in_quotes(fmt::format("{}={}", input.name, input.levels[other])));
    }
  }
  separation.names = listed_infinite(model, others, std::move(levels));
}

void record_separation(const Separation& separation, Fit& fit) {
  Model& model = fit.model;
  for (const std::size_t term : separation.terms) {
    model.weights[term] = NAN;
    if (!fit.std_errors.empty()) fit.std_errors[term] = NAN;
  }
  if (separation.terms.empty() || separation.terms.back() == 0) return;
  arma::vec direction = separation.direction;
  direction[0] += arma::dot(direction, arma::vec(model.anchor).head(direction.n_elem));
  // First, as the remaining rows may show the same relation as a mere dependence.
  model.dependences.insert(model.dependences.begin(),
                           {separation.terms.back(), converted<double>(direction), kLeastSeparation,
                            0, separation.names});
}

}  // namespace basisfit
