#include "formula/expansion.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "basis/kinds/list.h"
#include "formula/variables.h"
#include "support/memory.h"
#include "support/text.h"

namespace basisfit {
namespace {

/// The factors of one part. Their inputs are the numbers of variables.
using Summand = std::vector<PartRequest>;
using Summands = std::vector<Summand>;

/// What makes two summands the same, whatever the order of their factors.
using Identity = std::set<std::tuple<std::string, std::vector<std::size_t>, Settings>>;

Identity identity_of(const Summand& summand) {
  Identity identity;
  for (const PartRequest& factor : summand)
    identity.emplace(factor.kind, factor.inputs, factor.settings);
  return identity;
}

std::string name_of(const Summand& summand) {
  std::string name;
  for (const PartRequest& factor : summand) {
    if (factor.name.empty()) continue;  // A surface has its name in its first factor.
    name += (name.empty() ? "" : ":") + factor.name;
  }
  return name;
}

Summands without_repeats(Summands summands) {
  std::set<Identity> seen;
  std::erase_if(summands,
                [&](const Summand& one) { return !seen.insert(identity_of(one)).second; });
  return summands;
}

Summands shrunk(Summands summands, Variables& variables) {
  for (Summand& summand : summands) {
    for (PartRequest& factor : summand) {
      factor.settings["shrink"] = {1};
      if (factor.kind == "linear" && factor.inputs.size() == 1)
        factor.inputs = {variables.when_shrunk(factor.inputs.front())};
    }
    summand.front().name.insert(0, "shrink(");
    const auto has_name = [](const PartRequest& factor) { return !factor.name.empty(); };
    std::find_if(summand.rbegin(), summand.rend(), has_name)->name += ')';
  }
  return summands;
}

/// smooth(a, b) is the product of a smooth of each. Its default count is lower, as they multiply.
Summand surface(const Syntax& call, const std::vector<std::size_t>& inputs,
                const std::string& name) {
  Summand factors;
  for (const std::size_t j : inputs) {
    factors.push_back({call.word, {j}, call.settings});
    factors.back().settings.try_emplace("count", 1, inputs.size() == 2 ? 10 : 5);
  }
  factors.front().name = name;
  return factors;
}

class Expander {
 public:
  Expander(const Formula& formula, Variables& variables, Table& table)
      : formula_(formula), variables_(variables), table_(table) {
    walk(formula.root, [&](const Syntax& piece) {
      using enum Syntax::Kind;
      is_plain_sum_ =
          is_plain_sum_ && piece.kind != product && piece.kind != cross && piece.kind != removal;
    });
    is_plain_sum_ = is_plain_sum_ && !has_dot(formula.root);
  }

  Summands expand(const Syntax& piece) {
    switch (piece.kind) {
      case Syntax::Kind::sum:
        return sum(piece);
      case Syntax::Kind::product:
      case Syntax::Kind::cross:
        return products(piece);
      case Syntax::Kind::basis:
        return basis(piece);
      case Syntax::Kind::shrink:
        return shrunk(expand(piece.children.front()), variables_);
      case Syntax::Kind::offset:
        if (std::ranges::none_of(formula_.root.children,
                                 [&](const Syntax& summand) { return &summand == &piece; }))
          formula_.fail(piece.begin, "an offset can only be added to the whole formula",
                        "write a + b + offset(log(c)), or offset(-c) to subtract");
        variables_.add_offset(piece);
        return {};
      case Syntax::Kind::removal:
        return expand(piece.children.front());
      case Syntax::Kind::column:
      case Syntax::Kind::constant:
      case Syntax::Kind::date:
      case Syntax::Kind::quoted:
      case Syntax::Kind::arithmetic:
      case Syntax::Kind::lag:
      case Syntax::Kind::event:
      case Syntax::Kind::factor:
        break;
    }
    return each_by_itself(variables_.of(piece));
  }

 private:
  [[nodiscard]] Summands each_by_itself(const std::vector<std::size_t>& variables) const {
    Summands summands;
    summands.reserve(variables.size());
    for (const std::size_t j : variables)
      summands.push_back({{"linear", {j}, {}, variables_.written(j)}});
    return summands;
  }

  Summands sum(const Syntax& piece) {
    Summands all;
    for (const Syntax& child : piece.children) {
      if (child.kind != Syntax::Kind::removal)
        std::ranges::move(expand(child), std::back_inserter(all));
      require_few_parts(static_cast<double>(all.size()), child);
    }
    // In a plain sum, what is written twice is two terms.
    if (!is_plain_sum_) all = without_repeats(std::move(all));
    for (const Syntax& child : piece.children) {
      if (child.kind != Syntax::Kind::removal || variables_.leaves_unread(child.children.front()))
        continue;
      std::set<Identity> removed;
      for (const Summand& summand : expand(child)) removed.insert(identity_of(summand));
      if (std::erase_if(all,
                        [&](const Summand& one) { return removed.contains(identity_of(one)); }) > 0)
        continue;
      std::vector<std::string> names;
      for (const Summand& summand : all) names.push_back(name_of(summand));
      formula_.fail(
          child.begin, "this removes nothing, as the formula has no such part",
          names.empty() ? "write . - x for all columns but x" : "its parts are " + listed(names));
    }
    return all;
  }

  Summands products(const Syntax& piece) {
    Summands all = expand(piece.children.front());
    for (const Syntax& child : std::span(piece.children).subspan(1)) {
      const Summands right = expand(child);
      require_few_parts(static_cast<double>(all.size()) * static_cast<double>(right.size()), child);
      require_room_for(static_cast<double>(all.size() * right.size()) / 2);  // a:b may be b:a.
      if (all.size() == 1 && right.size() == 1) refuse_square(all.front(), right.front(), child);
      Summands result;
      if (piece.kind == Syntax::Kind::cross) {
        result = all;
        result.insert(result.end(), right.begin(), right.end());
      }
      for (const Summand& first : all) {
        for (const Summand& second : right) result.push_back(times(first, second, child));
      }
      all = without_repeats(std::move(result));
    }
    return all;
  }

  /// A factor that both have counts once, as in R.
  [[nodiscard]] Summand times(Summand first, const Summand& second, const Syntax& place) const {
    for (const PartRequest& factor : second) {
      const auto is_same = [&](const PartRequest& other) {
        return other.inputs == factor.inputs && other.kind == factor.kind &&
               other.settings == factor.settings;
      };
      if (std::ranges::none_of(first, is_same)) first.push_back(factor);
    }
    if (first.size() <= Formula::kMostFactors) return first;
    formula_.fail(place.begin,
                  fmt::format("a product may have {} factors at most", Formula::kMostFactors));
  }

  void refuse_square(const Summand& first, const Summand& second, const Syntax& place) const {
    for (const PartRequest& a : first) {
      for (const PartRequest& b : second) {
        const Input &one = variables_[a.inputs.front()], &other = variables_[b.inputs.front()];
        if (one.is_category() && other.is_category() && one.column() == other.column()) {
          formula_.fail(place.begin, "a product of a category with itself is that category",
                        fmt::format("write {} once", escaped(one.name)));
        }
        if (identity_of({a}) != identity_of({b})) continue;
        formula_.fail(
            place.begin, "this factor is in the product twice",
            fmt::format("write I({0}^2) for the square alone, or poly({0}) for both powers",
                        escaped(one.name)));
      }
    }
  }

  Summands basis(const Syntax& call) {
    std::vector<std::size_t> inputs;
    for (const Syntax& argument : call.children) {
      for (const std::size_t variable : variables_.of(argument, true)) {
        const std::string name = in_quotes(variables_[variable].name);
        if (variables_[variable].is_category() && call.word != "linear") {
          throw Error(fmt::format("{}: {}() needs numbers, and {} is a category", option::kTerms,
                                  call.word, name),
                      "name the column by itself to get its indicators");
        }
        if (std::ranges::count(inputs, variable) > 0) {
          formula_.fail(argument.begin, fmt::format("{}() names {} twice", call.word, name));
        }
        inputs.push_back(variable);
      }
    }
    if (call.word == "linear" && !is_plain_sum_) return each_by_itself(inputs);
    if (inputs.empty()) return {};
    if (find_kind(call.word)->has_prior && call.children.size() > 1) {
      if (inputs.size() > 3)
        formula_.fail(call.begin, "a surface may have 3 inputs at most",
                      "add a smooth of each instead");
      return {surface(call, inputs, formula_.text_of(call))};
    }
    const bool is_one_part = find_kind(call.word)->joint || (inputs.size() == 1 && !has_dot(call));
    if (is_one_part) return {{{call.word, inputs, call.settings, formula_.text_of(call)}}};

    const std::size_t end =
        std::min(formula_.text.find(',', call.children.back().end), call.end - 1);
    const std::string tail = formula_.text.substr(end, call.end - end);
    Summands summands;
    summands.reserve(inputs.size());
    for (const std::size_t j : inputs) {
      summands.push_back({{call.word,
                           {j},
                           call.settings,
                           fmt::format("{}({}{}", call.word, variables_[j].name, tail)}});
    }
    return summands;
  }

  void require_few_parts(double count, const Syntax& place) const {
    if (count <= kMostTerms) return;
    formula_.fail(place.begin, fmt::format("this makes {:.7g} parts, and the limit is {} terms",
                                           count, kMostTerms));
  }

  /// Making very many parts takes long. Counting the rows tells sooner whether their terms fit.
  void require_room_for(double parts) const {
    constexpr double kPartsWorthCounting = 20'000, kBytesPerPart = 4000;
    if (parts < kPartsWorthCounting) return;
    double rows = 0;
    table_.scan({{0, Reading::verbatim}}, [&](const auto& block) {
      rows += static_cast<double>(block->rows());
      return Work();
    });
    require_memory(parts * (kBytesPerPart + std::min(rows, parts) * sizeof(double)),
                   fmt::format("a formula of {:.0f} products on {:.0f} rows", parts, rows),
                   "name the products that matter");
  }

  const Formula& formula_;
  Variables& variables_;
  Table& table_;
  bool is_plain_sum_ = true;
};

}  // namespace

ExpandedFormula expand(const Formula& formula, Table& table, const ColumnChoice& choice,
                       const RowRules& rules) {
  Variables variables(formula, table, choice, rules);
  Summands summands = Expander(formula, variables, table).expand(formula.root);
  if (summands.empty() && !variables.has_offset()) formula.fail(0, "this leaves no term");
  std::ranges::stable_sort(summands, {}, &Summand::size);

  std::vector<PartRequest> parts;
  parts.reserve(summands.size());
  for (Summand& summand : summands) {
    const std::string name = name_of(summand);
    parts.push_back(summand.size() == 1 ? std::move(summand.front())
                                        : PartRequest{"product", {}, {}, name, std::move(summand)});
  }
  Schema schema = variables.schema_for(parts);
  return {std::move(schema), std::move(parts)};
}

}  // namespace basisfit
