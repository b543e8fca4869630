#include "basis/term_list.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

#include "dataset/columns.h"
#include "support/text.h"

namespace basisfit {
namespace {

class TermFinder {
 public:
  TermFinder(const Schema& schema, const Basis& basis)
      : names(basis.names(schema)),
        schema_(schema),
        basis_(basis),
        factors_(basis.inputs_by_term()) {}

  [[nodiscard]] std::vector<std::size_t> called(
      const std::function<bool(const std::string&)>& matches) const {
    std::set<std::size_t> inputs;
    for (std::size_t j = 0; j < schema_.inputs.size(); ++j) {
      if (matches(schema_.inputs[j].name) || matches(schema_.inputs[j].column())) inputs.insert(j);
    }
    if (!inputs.empty()) return built_on(inputs);
    std::vector<std::size_t> terms;
    for (std::size_t j = 0; j < names.size(); ++j) {
      if (matches(names[j])) terms.push_back(j + 1);
    }
    if (!terms.empty()) return terms;
    for (const PartTerms& part : basis_.boundaries()) {
      if (!matches(basis_.spec_of(part, schema_).name)) continue;
      for (std::size_t j = 0; j < part.count; ++j) terms.push_back(part.first + j);
    }
    return terms;
  }

  [[nodiscard]] std::vector<std::size_t> in_range(const std::string& word) const {
    const std::size_t dots = word.find("..");
    if (dots == std::string::npos) return {};
    const auto place = [&](const std::string& name) -> std::size_t {
      return std::ranges::find(schema_.inputs, name, &Input::name) - schema_.inputs.begin();
    };
    const std::size_t last = place(word.substr(dots + 2));
    std::set<std::size_t> inputs;
    for (std::size_t j = place(word.substr(0, dots)); j <= last && last < schema_.inputs.size();
         ++j)
      inputs.insert(j);
    return built_on(inputs);
  }

  std::vector<std::string> names;

 private:
  [[nodiscard]] std::vector<std::size_t> built_on(const std::set<std::size_t>& inputs) const {
    const auto is_given = [&](std::size_t input) { return inputs.contains(input); };
    const auto follows = [&](std::size_t input) {
      const Input& own = schema_.inputs[input];
      return is_given(input) ||
             (own.is_derived() && std::ranges::all_of(own.expression->inputs(), is_given));
    };
    std::vector<std::size_t> terms;
    for (std::size_t j = 0; j < factors_.size(); ++j) {
      if (std::ranges::all_of(factors_[j], follows)) terms.push_back(j + 1);
    }
    return terms;
  }

  const Schema& schema_;
  const Basis& basis_;
  std::vector<std::vector<std::size_t>> factors_;
};

}  // namespace

std::vector<std::size_t> listed_terms(const Schema& schema, const Basis& basis,
                                      const std::string& list, const std::string& flag,
                                      bool may_lack) {
  const TermFinder finder(schema, basis);
  // A name may hold a comma.
  std::vector<std::size_t> all =
      finder.called([&](const std::string& name) { return name == list; });
  if (!all.empty()) return all;
  for (const std::string& word : split_outside_brackets(list)) {
    std::vector<std::size_t> terms =
        finder.called([&](const std::string& name) { return name == word; });
    if (terms.empty())
      terms = finder.called([&](const std::string& name) { return folded(name) == folded(word); });
    if (terms.empty())
      terms = finder.called([&](const std::string& name) { return fits_pattern(name, word); });
    if (terms.empty()) terms = finder.in_range(word);
    // At degree 0 an input has no terms, and there is nothing to find.
    if (terms.empty() && basis.size() > 0 && !may_lack) {
      const std::string nearest = suggestion(word, finder.names);
      throw Error(fmt::format("{}: there is no term {}, nor one of that input alone", flag,
                              in_quotes(word)),
                  nearest.empty() ? "the terms are " + listed(finder.names) : nearest);
    }
    all.insert(all.end(), terms.begin(), terms.end());
  }
  return all;
}

}  // namespace basisfit
