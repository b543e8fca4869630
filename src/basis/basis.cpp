#include "basis/basis.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "basis/kinds/list.h"
#include "basis/margins.h"
#include "support/text.h"
#include "support/text_index.h"

namespace basisfit {
namespace {

// Beyond this, inputs such as Unix times are taken to be exact, as they usually are.
constexpr double kMostErrorFactor = 1e5;

void require_usable(const PartSpec& spec, const Schema& schema) {
  constexpr std::size_t kMostFactors = 16;
  const BasisKind* kind = find_kind(spec.kind);
  if (kind == nullptr) throw Error(fmt::format("there is no basis {}", in_quotes(spec.kind)));
  spec.require(kind->joint ? !spec.inputs.empty() : spec.inputs.size() == 1, "inputs");
  std::vector<std::size_t> sorted = spec.inputs;
  std::ranges::sort(sorted);
  spec.require(
      std::ranges::adjacent_find(sorted) == sorted.end() && sorted.back() < schema.inputs.size(),
      "inputs");
  spec.require(spec.kind == "product"
                   ? spec.factors.size() > 1 && spec.factors.size() <= kMostFactors
                   : spec.factors.empty(),
               "factors");
  spec.require(spec.kind == "poly" || !spec.constants.contains("origin"), "origin");
  for (const PartSpec& factor : spec.factors) {
    spec.require(factor.factors.empty() && !factor.is_linear(), "factors");
    require_usable(factor, schema);
  }
  if (!spec.factors.empty()) return;
  for (const std::size_t input : spec.inputs) {
    spec.require(schema.inputs[input].is_category() == spec.is_category(), "inputs");
  }
  if (spec.is_category()) {
    spec.require(spec.whole("levels") == schema.inputs[spec.inputs[0]].levels.size(), "levels");
  }
}

/// Scattering a value costs about as much as multiplying a few zeros.
bool is_stored_locally(const Part& part) {
  return part.window() && part.size() > 0 && 4 * *part.window() <= part.size();
}

}  // namespace

std::vector<std::size_t> DemeanedPart::level_counts() const {
  std::vector<std::size_t> counts{spec.whole("levels")};
  for (const PartSpec& other : crossed) counts.push_back(other.whole("levels"));
  return counts;
}

std::vector<std::uint64_t> DemeanedPart::cells_of(const InputRows& rows) const {
  std::vector<std::uint64_t> cells(rows.size());
  for (std::size_t k = crossed.size() + 1; k-- > 0;) {
    const PartSpec& category = k == 0 ? spec : crossed[k - 1];
    const std::uint64_t radix = category.whole("levels") + 1;
    const std::vector<double> levels = rows.column(category.inputs.front());
    for (std::size_t i = 0; i < cells.size(); ++i)
      cells[i] = cells[i] * radix + static_cast<std::uint32_t>(levels[i]);
  }
  return cells;
}

Basis::Basis() {
  static const auto empty = std::make_shared<const State>();
  state_ = empty;
}

Basis::Basis(const Schema& schema, std::vector<PartSpec> specs, ZScores zscores,
             std::optional<DemeanedPart> demeaned) {
  if (demeaned) {
    require_usable(demeaned->spec, schema);
    demeaned->spec.require(demeaned->spec.is_category() && demeaned->place <= specs.size(),
                           "place");
  }
  State state{std::move(specs), std::move(zscores), std::move(demeaned), {}, {}};
  std::vector<arma::uword> dense{0};
  double limited = 0;  // Absorbed and shrunk levels may be millions.
  for (const PartSpec& spec : state.specs) {
    require_usable(spec, schema);
    const Part& part = *state.parts.emplace_back(find_kind(spec.kind)->build(spec));
    if (!spec.is_absorbed() && !(spec.is_category() && spec.is_shrunk()))
      limited += static_cast<double>(part.size());
    require_few_terms(limited, fmt::format("use fewer inputs, or a lower {}", option::kCount));
    if (is_stored_locally(part)) {
      state.local_values += *part.window();
    } else {
      for (std::size_t j = 1; j <= part.size(); ++j) dense.push_back(state.size + j);
    }
    state.starts.push_back(std::exchange(state.size, state.size + part.size()));
    for (const PartSpec& factor : spec.leaves())
      state.has_frames = state.has_frames || factor.constants.contains("origin");
  }
  state.dense_columns = dense;
  state.absorbs = (state.demeaned && state.demeaned->spec.is_absorbed()) ||
                  (!state.specs.empty() && state.specs.front().is_absorbed());
  state.has_priors = (state.demeaned && state.demeaned->spec.is_shrunk()) ||
                     std::ranges::any_of(state.specs, &PartSpec::has_prior);
  state_ = std::make_shared<const State>(std::move(state));
}

Basis Basis::whole(const Schema& schema) const {
  return demeaned() ? Basis(schema, all_specs(), zscores()) : *this;
}

std::vector<PartSpec> Basis::all_specs() const {
  std::vector<PartSpec> all = specs();
  if (!demeaned()) return all;
  const auto first =
      all.insert(all.begin() + static_cast<std::ptrdiff_t>(demeaned()->place), demeaned()->spec);
  all.insert(first + 1, demeaned()->crossed.begin(), demeaned()->crossed.end());
  return all;
}

std::vector<std::size_t> Basis::only_absorbed_inputs() const {
  const std::vector<PartSpec> all = all_specs();
  std::vector<std::size_t> inputs;
  for (const PartSpec& spec : all) {
    if (spec.is_absorbed() && stands_alone(spec, all)) inputs.push_back(spec.inputs.front());
  }
  return inputs;
}

Basis Basis::with_levels_of(const Schema& schema) const {
  const auto recount = [&](PartSpec& spec) {
    if (spec.is_category())
      spec.constants["levels"] = {
          static_cast<double>(schema.inputs[spec.inputs.front()].levels.size())};
  };
  std::vector<PartSpec> own = specs();
  std::ranges::for_each(own, recount);
  std::optional<DemeanedPart> part = demeaned();
  if (part) {
    recount(part->spec);
    std::ranges::for_each(part->crossed, recount);
  }
  return {schema, std::move(own), zscores(), std::move(part)};
}

std::size_t Basis::absorbed_terms() const {
  const std::size_t count =
      std::ranges::find_if_not(specs(), &PartSpec::is_absorbed) - specs().begin();
  return count < starts().size() ? starts()[count] : size();
}

// shrink() gives one more scale to all that the part's own prior leaves free.
std::vector<PartPrior> Basis::priors() const {
  std::vector<PartPrior> all;
  for (std::size_t index = 0; index < parts().size(); ++index) {
    const Part& part = *parts()[index];
    if (!specs()[index].has_prior() || part.size() == 0) continue;
    PartPrior prior = part.prior().value_or(PartPrior{{}, arma::mat(part.size(), 0)});
    if (specs()[index].is_shrunk()) {
      const arma::vec total = arma::sum(prior.precisions, 1);
      prior.precisions =
          arma::join_rows(prior.precisions, arma::conv_to<arma::vec>::from(total == 0));
    }
    prior.first = starts()[index] + 1;
    all.push_back(std::move(prior));
  }
  return all;
}

std::vector<PartTerms> Basis::boundaries() const {
  std::vector<PartTerms> all;
  all.reserve(dense_columns().n_elem + parts().size());
  for (std::size_t index = 0; index < parts().size(); ++index) {
    const std::size_t count = parts()[index]->size();
    const std::size_t step = specs()[index].is_linear() && !specs()[index].is_shrunk() ? 1 : count;
    for (std::size_t j = 0; j < count; j += step)
      all.push_back({starts()[index] + j + 1, step, index, j});
  }
  return all;
}

std::string Basis::name_of(const PartTerms& part, const Schema& schema) const {
  const PartSpec& spec = specs()[part.spec];
  if (spec.is_linear() && !spec.is_shrunk()) return schema.inputs[spec.inputs[part.offset]].name;
  if (!spec.name.empty()) return spec.name;
  std::string name;
  for (const std::size_t input : spec.inputs)
    name += (name.empty() ? "" : ", ") + schema.inputs[input].name;
  if (!spec.is_linear() && !spec.is_category()) name = fmt::format("{}({})", spec.kind, name);
  return spec.is_shrunk() ? fmt::format("shrink({})", name) : name;
}

PartSpec Basis::spec_of(const PartTerms& part, const Schema& schema) const {
  const PartSpec& whole = specs()[part.spec];
  PartSpec spec =
      whole.is_linear() && !whole.is_shrunk() ? as_first_power(whole.inputs[part.offset]) : whole;
  spec.name = name_of(part, schema);
  return spec;
}

std::vector<std::string> Basis::names(const Schema& schema) const {
  std::vector<std::string> labels;
  labels.reserve(schema.inputs.size());
  for (const Input& input : schema.inputs) {
    const bool plain = zscores().mean.empty() || input.is_category();
    labels.push_back(plain ? input.name : "z(" + input.name + ")");
  }
  std::vector<std::string> names;
  names.reserve(size());
  TextIndex taken(size() + 1);
  taken.add(kInterceptName);
  std::vector<std::size_t> uses(size() + 1, 1);
  for (const auto& part : parts()) {
    for (std::size_t term = 0; term < part->size(); ++term) {
      std::string name = part->name(term, labels, schema);
      for (std::size_t k = taken.add(name); k <= names.size(); k = taken.add(name))
        name += fmt::format("_{}", ++uses[k]);

      names.push_back(std::move(name));
    }
  }
  return names;
}

std::vector<std::vector<std::size_t>> Basis::inputs_by_term() const {
  std::vector<std::vector<std::size_t>> all;
  for (const auto& part : parts()) {
    for (std::size_t term = 0; term < part->size(); ++term) all.push_back(part->factors(term));
  }
  return all;
}

std::vector<bool> Basis::has_unit(const Schema& schema) const {
  const auto is_share = [&](std::size_t input) {
    const auto [low, high] = schema.inputs[input].extent;
    return low == 0 && high == 1 && zscores().mean.empty();
  };
  std::vector<bool> all;
  for (const auto& part : parts()) {
    for (std::size_t term = 0; term < part->size(); ++term) {
      all.push_back(part->has_unit() && !std::ranges::all_of(part->factors(term), is_share));
    }
  }
  return all;
}

// Subtracting an origin keeps an input's absolute error, which is relative to that origin.
std::vector<double> Basis::error_factors() const {
  std::vector<double> all(size(), 1.0);
  for (std::size_t index = 0; index < parts().size(); ++index) {
    std::unordered_map<std::size_t, double> offset;
    for (const PartSpec& factor : specs()[index].leaves()) {
      const std::optional<Frame> frame = factor.frame();
      if (!frame && zscores().mean.empty()) continue;
      for (std::size_t j = 0; j < factor.inputs.size(); ++j) {
        const std::size_t input = factor.inputs[j];
        double reach =
            zscores().mean.empty() ? 0 : std::abs(zscores().mean[input] / zscores().sd[input]);
        if (frame) reach = (reach + std::abs(frame->origin[j])) / frame->unit[j];
        offset[input] = reach;
      }
    }
    if (offset.empty()) continue;
    for (std::size_t term = 0; term < parts()[index]->size(); ++term) {
      double& sum = all[starts()[index] + term];
      for (const std::size_t input : parts()[index]->factors(term)) sum += offset[input];
      sum = std::min(sum, kMostErrorFactor);
    }
  }
  return all;
}

std::shared_ptr<const Moments> Basis::moments() const {
  // A small polynomial has little to save, and the plan for a huge one is as large as its summary.
  constexpr std::size_t kLeastTerms = 50, kMostTermsToPlan = 2000;
  constexpr double kMostShareOfWork = 0.6;
  if (parts().empty() || demeaned()) return nullptr;
  const std::size_t terms = parts().front()->size();
  if (terms < kLeastTerms || terms > kMostTermsToPlan || 4 * terms < 3 * dense_columns().n_elem)
    return nullptr;
  const std::vector<Monomial> monomials = parts().front()->monomials();
  if (monomials.empty()) return nullptr;
  auto moments = std::make_shared<const Moments>(monomials);
  return moments->share_of_work() <= kMostShareOfWork ? moments : nullptr;
}

InputRows Basis::standardized(InputRows inputs) const {
  if (!zscores().mean.empty()) inputs.zscores = &zscores();
  return inputs;
}

MixedMatrix Basis::evaluate(InputRows inputs) const {
  inputs = standardized(inputs);
  const std::size_t rows = inputs.size();
  const bool all_dense = inputs.averaged_by != nullptr;
  MixedMatrix terms;
  terms.width = size() + 1;
  terms.dense.set_size(rows, all_dense ? terms.width : dense_columns().n_elem);
  terms.dense.col(0).ones();
  if (!terms.is_dense()) terms.dense_columns = dense_columns();
  terms.local.set_size(rows, all_dense ? 0 : state_->local_values);
  terms.local_columns.set_size(arma::size(terms.local));

  double* dense = terms.dense.memptr() + rows;
  TermColumns local{rows, terms.local.memptr(), terms.local_columns.memptr()};
  for (std::size_t index = 0; index < parts().size(); ++index) {
    const Part& part = *parts()[index];
    if (all_dense || !is_stored_locally(part)) {
      part.evaluate_densely(inputs, dense);
      dense += rows * part.size();
      continue;
    }
    part.evaluate(inputs, local);
    const std::size_t window = *part.window();
    const auto first = static_cast<std::uint32_t>(starts()[index] + 1);
    for (std::uint32_t& term : std::span(local.terms(0), rows * window)) term += first;
    local = {rows, local.values(window), local.terms(window)};
  }
  return terms;
}

MixedMatrix Basis::evaluate(std::span<const double> points, std::size_t inputs) const {
  std::vector<std::uint32_t> rows(inputs == 0 ? 1 : points.size() / inputs);
  std::iota(rows.begin(), rows.end(), 0);
  return evaluate({points.data(), inputs, rows});
}

arma::mat Basis::rounding_errors(InputRows inputs, const MixedMatrix& terms) const {
  inputs = standardized(inputs);
  arma::mat values = terms.dense;
  arma::mat errors(arma::size(values), arma::fill::zeros);
  std::size_t offset = inputs.size();
  for (const auto& part : parts()) {
    if (is_stored_locally(*part)) continue;
    part->rounding_errors(inputs, {inputs.size(), values.memptr() + offset, nullptr},
                          {inputs.size(), errors.memptr() + offset, nullptr});
    offset += inputs.size() * part->size();
  }
  return errors;
}

Code Basis::code(const Schema& schema, std::span<const double> weights,
                 std::span<const double> anchor) const {
  std::vector<Code> x;
  for (std::size_t j = 0; j < schema.inputs.size(); ++j) {
    x.push_back(schema.inputs[j].is_derived() ? derived_code(schema, j) : Code::input(j));
    if (!zscores().mean.empty()) x.back() = (x.back() - zscores().mean[j]) / zscores().sd[j];
  }
  std::vector<Code> summands;
  Wide constant = weights[0];
  for (std::size_t index = 0; index < parts().size(); ++index) {
    const std::size_t first = starts()[index] + 1;
    const std::span own = weights.subspan(first, parts()[index]->size());
    // An input itself may be far from 0, so it keeps its anchor. Other terms' go into the constant.
    if (specs()[index].is_linear()) {
      summands.push_back(weighted_sum(
          own, [&](std::size_t j) { return x[specs()[index].inputs[j]] - anchor[first + j]; }));
      continue;
    }
    for (std::size_t j = 0; j < own.size(); ++j) constant -= Wide{own[j]} * anchor[first + j];
    summands.push_back(parts()[index]->code(x, own));
  }
  summands.insert(summands.begin(), static_cast<double>(constant));
  return Code::sum(std::move(summands));
}

template <class NewFrame>
Basis Basis::reframed(const Schema& schema, const NewFrame& new_frame) const {
  if (!has_frames()) return *this;
  std::vector<PartSpec> own = specs();
  for (PartSpec& spec : own) {
    for (PartSpec& factor : spec.leaves()) {
      if (factor.frame() && !factor.is_shrunk()) factor.set_frame(new_frame(spec, factor));
    }
  }
  return {schema, std::move(own), zscores(), demeaned()};
}

Basis Basis::as_named(const Schema& schema) const {
  return reframed(schema, [](const PartSpec&, const PartSpec& factor) {
    return Frame::identity(factor.inputs.size());
  });
}

Basis Basis::recentred(const Schema& schema) const {
  return reframed(schema, [&](const PartSpec& part, const PartSpec& factor) {
    if (part.has_prior()) return factor.frame().value();  // It is on the working weights.
    Frame frame;
    for (const std::size_t input : factor.inputs) {
      auto [low, high] = schema.inputs[input].extent;
      if (!zscores().mean.empty()) {
        for (double* end : {&low, &high})
          *end = (*end - zscores().mean[input]) / zscores().sd[input];
      }
      if (factor.constants.contains("fixed"))
        std::tie(low, high) = std::pair(std::min(low, 0.0), std::max(high, 0.0));
      frame.origin.push_back(std::midpoint(low, high));
      frame.unit.push_back(Frame::unit_for((high - low) / 4));
    }
    return frame;
  });
}

std::optional<TermMap> Basis::map_to(const Basis& other) const {
  if (state_ == other.state_ || specs() == other.specs()) return {};
  const Margins margins(specs());
  TermMap map{size() + 1, {{0, 0, 1}}};
  for (std::size_t index = 0; index < parts().size(); ++index) {
    const std::size_t first = starts()[index] + 1;
    if (specs()[index] == other.specs()[index]) {
      for (std::size_t j = first; j < first + parts()[index]->size(); ++j)
        map.entries.emplace_back(j, j, 1);
      continue;
    }
    std::vector<TermMap> changes;
    for (std::size_t k = 0; k < specs()[index].leaves().size(); ++k) {
      changes.push_back(
          change_of_factor(specs()[index].leaves()[k], other.specs()[index].leaves()[k]));
    }
    const auto sums = margins.express_changed(index, changes);
    specs()[index].require(sums.has_value(), "origin");
    for (std::size_t j = 0; j < sums->size(); ++j) {
      for (const auto& [term, value] : (*sums)[j]) map.entries.emplace_back(term, first + j, value);
    }
  }
  return map;
}

}  // namespace basisfit
