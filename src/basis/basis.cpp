#include "basis/basis.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <unordered_map>

#include "basis/kinds/list.h"
#include "support/text.h"

namespace basisfit {
namespace {

// Beyond this, inputs such as Unix times are taken to be exact, as they usually are.
constexpr double kMostCoarseness = 1e5;

std::unique_ptr<Part> build_part(const PartSpec& spec, const Schema& schema) {
  const BasisKind* kind = find_kind(spec.kind);
  if (kind == nullptr) throw Error(fmt::format("there is no basis {}", in_quotes(spec.kind)));
  spec.require(kind->joint ? !spec.inputs.empty() : spec.inputs.size() == 1, "inputs");
  const std::set distinct(spec.inputs.begin(), spec.inputs.end());
  spec.require(distinct.size() == spec.inputs.size(), "inputs");
  const bool of_levels = spec.kind == "indicators";
  for (const std::size_t input : spec.inputs) {
    spec.require(input < schema.inputs.size() && schema.inputs[input].is_category() == of_levels,
                 "inputs");
  }
  if (of_levels) {
    spec.require(spec.whole("levels") == schema.inputs[spec.inputs[0]].levels.size(), "levels");
  }
  return kind->build(spec);
}

/// Scattering a value costs about as much as multiplying a few zeros.
bool is_stored_locally(const Part& part) {
  return part.window() && part.size() > 0 && 4 * *part.window() <= part.size();
}

/// Writes a column for each of the part's terms, even if it is local.
void evaluate_densely(const Part& part, const InputRows& inputs, double* columns) {
  const std::size_t rows = inputs.size();
  if (!part.window()) return part.evaluate(inputs, {rows, columns, nullptr});
  std::vector<double> values(rows * *part.window());
  std::vector<std::uint32_t> terms(values.size());
  const TermColumns local{rows, values.data(), terms.data()};
  part.evaluate(inputs, local);
  std::fill_n(columns, rows * part.size(), 0.0);
  for (std::size_t k = 0; k < *part.window(); ++k) {
    for (std::size_t i = 0; i < rows; ++i)
      columns[local.terms(k)[i] * rows + i] = local.values(k)[i];
  }
}

}  // namespace

Basis::Basis(const Schema& schema, std::vector<PartSpec> specs, ZScores zscores)
    : specs_(std::move(specs)), zscores_(std::move(zscores)) {
  for (const PartSpec& spec : specs_) {
    starts_.push_back(size_);
    size_ += parts_.emplace_back(build_part(spec, schema))->size();
    require_few_terms(static_cast<double>(size_), "use fewer inputs, or a lower --count");
  }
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

std::vector<TermRange> Basis::boundaries() const {
  std::vector<TermRange> ranges;
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    const std::size_t size = parts_[index]->size();
    const std::size_t step = specs_[index].kind == "linear" ? 1 : size;
    for (std::size_t j = 0; j < size; j += step) ranges.push_back({starts_[index] + j + 1, step});
  }
  return ranges;
}

std::vector<std::string> Basis::names(const Schema& schema) const {
  std::vector<std::string> labels;
  for (const Input& input : schema.inputs) {
    const bool plain = zscores_.mean.empty() || input.is_category();
    labels.push_back(plain ? input.name : "z(" + input.name + ")");
  }
  std::vector<std::string> names;
  std::unordered_map<std::string, std::size_t> uses{{kInterceptName, 1}};
  for (const auto& part : parts_) {
    for (std::size_t term = 0; term < part->size(); ++term) {
      std::string name = part->name(term, labels, schema);
      for (std::size_t use = ++uses[name]; use > 1; use = ++uses[name]) {
        name += fmt::format("_{}", use);
      }
      names.push_back(std::move(name));
    }
  }
  return names;
}

std::vector<std::vector<std::size_t>> Basis::factors() const {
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
std::vector<double> Basis::coarseness() const {
  std::vector<double> all(size_, 1.0);
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    const Frame* frame = parts_[index]->frame();
    if (frame == nullptr && zscores_.mean.empty()) continue;
    std::unordered_map<std::size_t, double> offset;
    const std::vector<std::size_t>& inputs = specs_[index].inputs;
    for (std::size_t j = 0; j < inputs.size(); ++j) {
      double& size = offset[inputs[j]];
      if (!zscores_.mean.empty())
        size = std::abs(zscores_.mean[inputs[j]] / zscores_.sd[inputs[j]]);
      if (frame != nullptr) size = (size + std::abs(frame->origin[j])) / frame->unit[j];
    }
    for (std::size_t term = 0; term < parts_[index]->size(); ++term) {
      double& sum = all[starts_[index] + term];
      for (const std::size_t input : parts_[index]->factors(term)) sum += offset[input];
      sum = std::min(sum, kMostCoarseness);
    }
  }
  return all;
}

InputRows Basis::standardized(InputRows inputs) const {
  if (!zscores_.mean.empty()) inputs.zscores = &zscores_;
  return inputs;
}

MixedMatrix Basis::evaluate(InputRows inputs) const {
  inputs = standardized(inputs);
  const std::size_t rows = inputs.size();
  MixedMatrix terms;
  terms.width = size_ + 1;
  terms.dense.set_size(rows, dense_columns_.n_elem);
  terms.dense.col(0).ones();
  if (!terms.is_dense()) terms.dense_columns = dense_columns_;
  terms.local.set_size(rows, local_values_);
  terms.local_columns.set_size(rows, local_values_);

  double* dense = terms.dense.memptr() + rows;
  TermColumns local{rows, terms.local.memptr(), terms.local_columns.memptr()};
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    const Part& part = *parts_[index];
    if (!is_stored_locally(part)) {
      evaluate_densely(part, inputs, dense);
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

template <class NewFrame>
Basis Basis::reframed(const Schema& schema, const NewFrame& new_frame) const {
  std::vector<PartSpec> specs = specs_;
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    if (parts_[index]->frame() == nullptr) continue;
    Frame frame = new_frame(specs[index].inputs);
    specs[index].constants["origin"] = std::move(frame.origin);
    specs[index].constants["unit"] = std::move(frame.unit);
  }
  return {schema, std::move(specs), zscores_};
}

Basis Basis::as_named(const Schema& schema) const {
  return reframed(schema, [](const auto& inputs) { return Frame::identity(inputs.size()); });
}

Basis Basis::recentred(const Schema& schema) const {
  return reframed(schema, [&](const std::vector<std::size_t>& inputs) {
    Frame frame;
    for (const std::size_t input : inputs) {
      auto [low, high] = schema.inputs[input].extent;
      if (!zscores_.mean.empty()) {
        for (double* end : {&low, &high}) *end = (*end - zscores_.mean[input]) / zscores_.sd[input];
      }
      frame.origin.push_back(std::midpoint(low, high));
      frame.unit.push_back(Frame::unit_for((high - low) / 4));
    }
    return frame;
  });
}

std::optional<TermMap> Basis::map_to(const Basis& other) const {
  const auto differs = [&](std::size_t index) {
    const Frame* frame = parts_[index]->frame();
    return frame != nullptr && *frame != *other.parts_[index]->frame();
  };
  bool same = true;
  for (std::size_t index = 0; index < parts_.size(); ++index) same = same && !differs(index);
  if (same) return {};

  TermMap map{size_ + 1, {{0, 0, 1}}};
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    const Part& part = *parts_[index];
    const std::size_t start = starts_[index];
    if (!differs(index)) {
      for (std::size_t j = 1; j <= part.size(); ++j)
        map.entries.emplace_back(start + j, start + j, 1);
      continue;
    }
    for (const auto& entry : part.reframed(*part.frame(), *other.parts_[index]->frame()).entries) {
      map.entries.emplace_back(entry.from == 0 ? 0 : start + entry.from, start + entry.to,
                               entry.exact);
    }
  }
  return map;
}

}  // namespace basisfit
