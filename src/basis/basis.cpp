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
    spec.require(factor.factors.empty() && factor.kind != "linear", "factors");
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

Basis::Basis(const Schema& schema, std::vector<PartSpec> specs, ZScores zscores,
             std::optional<DemeanedPart> demeaned)
    : specs_(std::move(specs)), zscores_(std::move(zscores)), demeaned_(std::move(demeaned)) {
  if (demeaned_) {
    require_usable(demeaned_->spec, schema);
    demeaned_->spec.require(demeaned_->spec.is_category() && demeaned_->place <= specs_.size(),
                            "place");
  }
  double limited = 0;  // Absorbed and shrunk levels may be millions.
  std::vector<std::shared_ptr<const Part>> parts;
  std::vector<std::size_t> starts;
  for (const PartSpec& spec : specs_) {
    starts.push_back(size_);
    require_usable(spec, schema);
    size_ += parts.emplace_back(find_kind(spec.kind)->build(spec))->size();
    if (!spec.is_absorbed() && !(spec.is_category() && spec.is_shrunk()))
      limited += static_cast<double>(parts.back()->size());
    if (limited > kMostTerms) break;
  }
  require_few_terms(limited, fmt::format("use fewer inputs, or a lower {}", option::kCount));
  parts_ = std::move(parts);
  starts_ = std::move(starts);
  std::vector<arma::uword> dense{0};
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    const Part& part = *parts_[index];
    if (is_stored_locally(part)) {
      local_values_ += *part.window();
    } else {
      for (std::size_t j = 1; j <= part.size(); ++j) dense.push_back(starts_[index] + j);
    }
  }
  dense_columns_ = dense;
}

Basis Basis::whole(const Schema& schema) const {
  return demeaned_ ? Basis(schema, all_specs(), zscores_) : *this;
}

std::vector<PartSpec> Basis::all_specs() const {
  std::vector<PartSpec> all = specs();
  if (!demeaned_) return all;
  const auto first =
      all.insert(all.begin() + static_cast<std::ptrdiff_t>(demeaned_->place), demeaned_->spec);
  all.insert(first + 1, demeaned_->crossed.begin(), demeaned_->crossed.end());
  return all;
}

std::vector<std::size_t> Basis::only_absorbed_inputs() const {
  const std::vector<PartSpec> all = all_specs();
  std::vector<std::size_t> inputs;
  for (const PartSpec& spec : all) {
    const auto uses_it = [&](const PartSpec& other) { return other.uses(spec.inputs.front()); };
    if (spec.is_absorbed() && std::ranges::count_if(all, uses_it) == 1)
      inputs.push_back(spec.inputs.front());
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
  std::optional<DemeanedPart> part = demeaned_;
  if (part) {
    recount(part->spec);
    std::ranges::for_each(part->crossed, recount);
  }
  return {schema, std::move(own), zscores_, std::move(part)};
}

std::size_t Basis::absorbed_terms() const {
  const std::size_t count =
      std::ranges::find_if_not(specs_, &PartSpec::is_absorbed) - specs_.begin();
  return count < starts_.size() ? starts_[count] : size_;
}

bool Basis::absorbs() const {
  return (demeaned_ && demeaned_->spec.is_absorbed()) ||
         (!specs_.empty() && specs_.front().is_absorbed());
}

bool Basis::has_priors() const {
  return (demeaned_ && demeaned_->spec.is_shrunk()) ||
         std::ranges::any_of(specs_, &PartSpec::has_prior);
}

// shrink() gives one more scale to all that the part's own prior leaves free.
std::vector<PartPrior> Basis::priors() const {
  std::vector<PartPrior> all;
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    const Part& part = *parts_[index];
    if (!specs_[index].has_prior() || part.size() == 0) continue;
    PartPrior prior = part.prior().value_or(PartPrior{{}, arma::mat(part.size(), 0)});
    if (specs_[index].is_shrunk()) {
      const arma::vec total = arma::sum(prior.precisions, 1);
      prior.precisions =
          arma::join_rows(prior.precisions, arma::conv_to<arma::vec>::from(total == 0));
    }
    prior.first = starts_[index] + 1;
    all.push_back(std::move(prior));
  }
  return all;
}

std::vector<PartTerms> Basis::boundaries() const {
  std::vector<PartTerms> all;
  all.reserve(dense_columns_.n_elem + parts_.size());
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    const std::size_t size = parts_[index]->size();
    const std::size_t step =
        specs_[index].kind == "linear" && !specs_[index].is_shrunk() ? 1 : size;
    for (std::size_t j = 0; j < size; j += step)
      all.push_back({starts_[index] + j + 1, step, index, j});
  }
  return all;
}

std::string Basis::name_of(const PartTerms& part, const Schema& schema) const {
  const PartSpec& spec = specs_[part.spec];
  if (spec.kind == "linear" && !spec.is_shrunk())
    return schema.inputs[spec.inputs[part.offset]].name;
  if (!spec.name.empty()) return spec.name;
  std::string name;
  for (const std::size_t input : spec.inputs)
    name += (name.empty() ? "" : ", ") + schema.inputs[input].name;
  if (spec.kind != "linear" && !spec.is_category()) name = fmt::format("{}({})", spec.kind, name);
  return spec.is_shrunk() ? fmt::format("shrink({})", name) : name;
}

PartSpec Basis::spec_of(const PartTerms& part, const Schema& schema) const {
  const PartSpec& whole = specs_[part.spec];
  PartSpec spec = whole.kind == "linear" && !whole.is_shrunk()
                      ? as_first_power(whole.inputs[part.offset])
                      : whole;
  spec.name = name_of(part, schema);
  return spec;
}

std::vector<std::string> Basis::names(const Schema& schema) const {
  std::vector<std::string> labels;
  labels.reserve(schema.inputs.size());
  for (const Input& input : schema.inputs) {
    const bool plain = zscores_.mean.empty() || input.is_category();
    labels.push_back(plain ? input.name : "z(" + input.name + ")");
  }
  std::vector<std::string> names;
  names.reserve(size_);
  TextIndex taken(size_ + 1);
  taken.add(kInterceptName);
  std::vector<std::size_t> uses(size_ + 1, 1);
  for (const auto& part : parts_) {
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
  for (const auto& part : parts_) {
    for (std::size_t term = 0; term < part->size(); ++term) all.push_back(part->factors(term));
  }
  return all;
}

std::vector<bool> Basis::has_unit(const Schema& schema) const {
  const auto is_share = [&](std::size_t input) {
    const auto [low, high] = schema.inputs[input].extent;
    return low == 0 && high == 1 && zscores_.mean.empty();
  };
  std::vector<bool> all;
  for (const auto& part : parts_) {
    for (std::size_t term = 0; term < part->size(); ++term) {
      all.push_back(part->has_unit() && !std::ranges::all_of(part->factors(term), is_share));
    }
  }
  return all;
}

// Subtracting an origin keeps an input's absolute error, which is relative to that origin.
std::vector<double> Basis::error_factors() const {
  std::vector<double> all(size_, 1.0);
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    std::unordered_map<std::size_t, double> offset;
    for (const PartSpec& factor : specs_[index].leaves()) {
      const std::optional<Frame> frame = factor.frame();
      if (!frame && zscores_.mean.empty()) continue;
      for (std::size_t j = 0; j < factor.inputs.size(); ++j) {
        const std::size_t input = factor.inputs[j];
        double size =
            zscores_.mean.empty() ? 0 : std::abs(zscores_.mean[input] / zscores_.sd[input]);
        if (frame) size = (size + std::abs(frame->origin[j])) / frame->unit[j];
        offset[input] = size;
      }
    }
    if (offset.empty()) continue;
    for (std::size_t term = 0; term < parts_[index]->size(); ++term) {
      double& sum = all[starts_[index] + term];
      for (const std::size_t input : parts_[index]->factors(term)) sum += offset[input];
      sum = std::min(sum, kMostErrorFactor);
    }
  }
  return all;
}

std::shared_ptr<const Moments> Basis::moments() const {
  // A small polynomial has little to save, and the plan for a huge one is as large as its summary.
  constexpr std::size_t kLeastTerms = 50, kMostTermsToPlan = 2000;
  constexpr double kMostShareOfWork = 0.6;
  if (parts_.empty() || demeaned_) return nullptr;
  const std::size_t terms = parts_.front()->size();
  if (terms < kLeastTerms || terms > kMostTermsToPlan || 4 * terms < 3 * dense_columns_.n_elem)
    return nullptr;
  const std::vector<Monomial> monomials = parts_.front()->monomials();
  if (monomials.empty()) return nullptr;
  auto moments = std::make_shared<const Moments>(monomials);
  return moments->share_of_work() <= kMostShareOfWork ? moments : nullptr;
}

InputRows Basis::standardized(InputRows inputs) const {
  if (!zscores_.mean.empty()) inputs.zscores = &zscores_;
  return inputs;
}

MixedMatrix Basis::evaluate(InputRows inputs) const {
  inputs = standardized(inputs);
  const std::size_t rows = inputs.size();
  const bool all_dense = inputs.averaged_by != nullptr;
  MixedMatrix terms;
  terms.width = size_ + 1;
  terms.dense.set_size(rows, all_dense ? terms.width : dense_columns_.n_elem);
  terms.dense.col(0).ones();
  if (!terms.is_dense()) terms.dense_columns = dense_columns_;
  terms.local.set_size(rows, all_dense ? 0 : local_values_);
  terms.local_columns.set_size(arma::size(terms.local));

  double* dense = terms.dense.memptr() + rows;
  TermColumns local{rows, terms.local.memptr(), terms.local_columns.memptr()};
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    const Part& part = *parts_[index];
    if (all_dense || !is_stored_locally(part)) {
      part.evaluate_densely(inputs, dense);
      dense += rows * part.size();
      continue;
    }
    part.evaluate(inputs, local);
    const std::size_t window = *part.window();
    const auto first = static_cast<std::uint32_t>(starts_[index] + 1);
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
  for (const auto& part : parts_) {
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
    if (!zscores_.mean.empty()) x.back() = (x.back() - zscores_.mean[j]) / zscores_.sd[j];
  }
  std::vector<Code> summands;
  Wide constant = weights[0];
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    const std::size_t first = starts_[index] + 1;
    const std::span own = weights.subspan(first, parts_[index]->size());
    // An input itself may be far from 0, so it keeps its anchor. Other terms' go into the constant.
    if (specs_[index].kind == "linear") {
      summands.push_back(weighted_sum(
          own, [&](std::size_t j) { return x[specs_[index].inputs[j]] - anchor[first + j]; }));
      continue;
    }
    for (std::size_t j = 0; j < own.size(); ++j) constant -= Wide{own[j]} * anchor[first + j];
    summands.push_back(parts_[index]->code(x, own));
  }
  summands.insert(summands.begin(), static_cast<double>(constant));
  return Code::sum(std::move(summands));
}

template <class NewFrame>
Basis Basis::reframed(const Schema& schema, const NewFrame& new_frame) const {
  const auto has_frame = [](const PartSpec& spec) {
    return std::ranges::any_of(
        spec.leaves(), [](const PartSpec& factor) { return factor.constants.contains("origin"); });
  };
  if (std::ranges::none_of(specs_, has_frame)) return *this;
  std::vector<PartSpec> specs = specs_.all();
  for (PartSpec& spec : specs) {
    for (PartSpec& factor : spec.leaves()) {
      if (factor.frame() && !factor.is_shrunk()) factor.set_frame(new_frame(spec, factor));
    }
  }
  return {schema, std::move(specs), zscores_, demeaned_};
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
      if (!zscores_.mean.empty()) {
        for (double* end : {&low, &high}) *end = (*end - zscores_.mean[input]) / zscores_.sd[input];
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
  if (specs_ == other.specs_) return {};
  const Margins margins(specs());
  TermMap map{size_ + 1, {{0, 0, 1}}};
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    const std::size_t first = starts_[index] + 1;
    if (specs_[index] == other.specs_[index]) {
      for (std::size_t j = first; j < first + parts_[index]->size(); ++j)
        map.entries.emplace_back(j, j, 1);
      continue;
    }
    std::vector<TermMap> changes;
    for (std::size_t k = 0; k < specs_[index].leaves().size(); ++k) {
      changes.push_back(
          change_of_factor(specs_[index].leaves()[k], other.specs_[index].leaves()[k]));
    }
    const auto sums = margins.express_changed(index, changes);
    specs_[index].require(sums.has_value(), "origin");
    for (std::size_t j = 0; j < sums->size(); ++j) {
      for (const auto& [term, value] : (*sums)[j]) map.entries.emplace_back(term, first + j, value);
    }
  }
  return map;
}

}  // namespace basisfit
