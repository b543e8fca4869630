#include "fit/data/instrument_inputs.h"

#include <numeric>
#include "dataset/columns.h"

namespace basisfit {
namespace {

/// The inputs of these names or columns, and those that are computed from them.
std::vector<std::size_t> inputs_built_on(const Schema& schema,
                                         const std::vector<std::string>& lists) {
  std::set<std::size_t> found;
  std::vector<std::string> names;
  names.reserve(schema.inputs.size());
  for (const Input& input : schema.inputs) names.push_back(input.name);
  for (const std::string& list : lists) {
    for (const std::string& word :
         std::ranges::count(names, list) > 0 ? std::vector{list} : split_outside_brackets(list)) {
      bool is_known = false;
      for (std::size_t j = 0; j < schema.inputs.size(); ++j) {
        if (!fits_pattern(names[j], word) && !fits_pattern(schema.inputs[j].column(), word))
          continue;
        found.insert(j);
        is_known = true;
      }
      if (!is_known)
        throw UsageError(
            fmt::format("{}: {} is not an input", option::kEndogenous, in_quotes(word)),
            "the inputs are " + listed(names));
    }
  }
  return {found.begin(), found.end()};
}

}  // namespace

std::vector<std::string> columns_of_instruments(const Formula& instruments) {
  std::vector<std::string> columns;
  for (const Syntax& summand : instruments.root.children) {
    std::set<std::string> own;
    bool has_lag = false;
    walk(summand, [&](const Syntax& piece) {
      has_lag = has_lag || piece.kind == Syntax::Kind::lag;
      if (piece.kind == Syntax::Kind::column) own.insert(piece.word);
    });
    if (has_dot(summand) || summand.kind == Syntax::Kind::offset)
      instruments.fail(summand.begin, "instruments must be named, and can have no offset");
    if (own.size() == 1 && !has_lag) columns.push_back(*own.begin());
  }
  return columns;
}

void add_instruments(Schema& schema, std::vector<BasisRequest>& requests,
                     ExpandedFormula instruments, const std::vector<std::string>& endogenous) {
  std::vector<std::size_t> named = inputs_built_on(schema, endogenous);
  // A part without inputs stands for all that there are so far.
  for (BasisRequest& request : requests) {
    for (PartRequest& part : request.parts) {
      const bool is_open = part.inputs.empty() && part.factors.empty();
      for (std::size_t j = 0; is_open && j < schema.inputs.size(); ++j) {
        if (std::ranges::count(request.absorbed, j) == 0) part.inputs.push_back(j);
      }
    }
  }
  std::vector<std::size_t> places;
  for (Input input : instruments.schema.inputs) {
    const auto same = std::ranges::find_if(schema.inputs, [&](const Input& own) {
      return own.name == input.name && own.reading == input.reading;
    });
    if (same != schema.inputs.end() && input.utc_offset) same->utc_offset = input.utc_offset;
    if (input.is_derived())
      input.expression = std::make_shared<Expression>(input.expression->renumbered(places));
    places.push_back(same - schema.inputs.begin());
    if (same == schema.inputs.end()) schema.inputs.push_back(std::move(input));
  }
  if (!schema.time) schema.time = instruments.schema.time;
  for (const std::string& column : instruments.schema.caseless_columns) {
    if (!schema.is_caseless(column)) schema.caseless_columns.push_back(column);
  }
  const auto is_endogenous = [&](std::size_t j) {
    return std::ranges::any_of(with_operands(schema, {j}),
                               [&](std::size_t k) { return std::ranges::count(named, k) > 0; });
  };
  for_each_input(instruments.parts, [&](std::size_t& j) {
    if (is_endogenous(j = places[j]))
      throw UsageError(fmt::format("{} cannot be both endogenous and an instrument",
                                   in_quotes(schema.inputs[j].name)));
  });
  std::vector<std::size_t> all(schema.inputs.size()), built;
  std::iota(all.begin(), all.end(), 0);
  std::ranges::copy_if(all, std::back_inserter(built), is_endogenous);

  const std::vector<std::size_t> numbers = keep_inputs(schema, all);
  for (BasisRequest& request : requests) {
    request.endogenous = built;
    request.instruments = instruments.parts;
    for (auto* parts : {&request.parts, &request.instruments})
      for_each_input(*parts, [&](std::size_t& j) { j = numbers[j]; });
    for (auto* inputs : {&request.absorbed, &request.endogenous})
      std::ranges::transform(*inputs, inputs->begin(), [&](std::size_t j) { return numbers[j]; });
  }
}

}  // namespace basisfit
