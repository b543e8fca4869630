#include "cli/flags/estimate_flag.h"

#include <fmt/format.h>
#include <algorithm>
#include <map>
#include "formula/arithmetic.h"
#include "formula/scanner.h"
#include "support/error.h"
#include "support/messages.h"
#include "support/text.h"
#include "support/text_index.h"

namespace basisfit {
namespace {

/// The whole of a term's name, such as x^2 or log(x), needs no backticks.
Syntax parsed_estimate(const Formula& formula, const std::vector<std::string>& terms) {
  if (std::ranges::count(terms, formula.text) > 0) return {Syntax::Kind::column, formula.text};
  for (const std::string& term : terms) {
    const std::size_t at = formula.text.find(term);
    const bool is_bare = at != std::string::npos &&
                         std::count(formula.text.begin(), formula.text.begin() + at, '`') % 2 == 0;
    // Otherwise -x/(2*x^2) would square the weight of x, without a word.
    if (is_bare && term.find_first_of(Scanner::kArithmeticStops) != term.npos)
      formula.fail(at, fmt::format("the term {} has signs in its name", in_quotes(term)),
                   "put it in backticks; for arithmetic on weights, put each name in backticks");
  }
  return parse_calculation(formula.text, formula.flag).root;
}

}  // namespace

WeightExpression::WeightExpression(const std::string& text, std::span<const ModelSet> sets)
    : formula_{composed(trimmed(text)), {Syntax::Kind::sum, ""}, {}, option::kEstimate} {
  TextIndex known;
  for (const ModelSet& models : sets) {
    models.for_each([&](const Model& model) {
      for (const std::string& name : model.printed_names()) known.add(name);
    });
  }
  const std::vector<std::string> terms = std::move(known).texts();
  formula_.root = parsed_estimate(formula_, terms);
  if (formula_.root.kind == Syntax::Kind::arithmetic && formula_.root.word == "exp")
    note(
        "--estimate tests exp(…) against 0; for a ratio with its usual test and interval, leave "
        "exp() out and add --exp");
  walk(formula_.root, [&](const Syntax& piece) {
    if (piece.kind != Syntax::Kind::column || std::ranges::count(terms, piece.word) > 0) return;
    std::vector<std::string> nearest = terms;
    std::ranges::stable_sort(nearest, {}, [&](const std::string& term) {
      return std::pair(term.find(piece.word) == term.npos,
                       edit_distance(folded(piece.word), folded(term)));
    });
    nearest.resize(std::min<std::size_t>(nearest.size(), 4));
    formula_.fail(
        piece.begin, "there is no term " + in_quotes(piece.word),
        fmt::format("the nearest are {}; a name with signs goes in backticks, and a baseline is 0",
                    listed(nearest)));
  });
}

Quantity WeightExpression::of(const Model& model) const {
  const std::vector<std::string> names = model.printed_names();
  std::map<std::string, double> weights;
  std::map<std::string, std::size_t> places;
  for (const std::string& name : formula_.columns()) {
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) return {};
    weights[name] = model.weights[places[name] = model.first_printed() + (found - names.begin())];
  }
  const std::vector<double> errors = printed_errors(model);
  std::vector<Wide> gradient(model.weights.size());
  Quantity quantity{value_of(formula_.root, weights).value};
  for (const auto& [name, place] : places) {
    if (model.uncertainty && model.weights[place] == 0 && std::isnan(errors[place])) {
      warn(fmt::format("--estimate: the data do not determine {}, so what uses it is left empty",
                       in_quotes(name)));
      return {};
    }
    if (std::isnan(errors[place])) return quantity;
    gradient[place] = value_of(formula_.root, weights, name).slope;
  }
  if (places.size() == 1) quantity.sole_weight = places.begin()->second;
  quantity.gradient = working_gradient(model, std::move(gradient));
  return quantity;
}

}  // namespace basisfit
