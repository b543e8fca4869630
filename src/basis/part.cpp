#include "basis/part.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "basis/kinds/list.h"

namespace basisfit {

void PartSpec::require(bool condition, const std::string& key) const {
  if (!condition) throw Error(fmt::format("the {} basis has no usable \"{}\"", kind, key));
}

const std::vector<double>& PartSpec::list(const std::string& key) const {
  const auto found = constants.find(key);
  require(found != constants.end(), key);
  for (const double value : found->second) require(std::isfinite(value), key);
  return found->second;
}

const std::vector<double>& PartSpec::list(const std::string& key, std::size_t length) const {
  const std::vector<double>& values = list(key);
  require(values.size() == length, key);
  return values;
}

double PartSpec::positive(const std::string& key) const {
  const double value = list(key, 1).front();
  require(value > 0, key);
  return value;
}

std::size_t PartSpec::whole(const std::string& key) const {
  const double value = list(key, 1).front();
  require(value >= 0 && value < 0x1p40 && value == std::floor(value), key);
  return static_cast<std::size_t>(value);
}

std::optional<Frame> PartSpec::frame() const {
  if (!constants.contains("origin")) return {};
  return Frame{list("origin", inputs.size()), list("unit", inputs.size())};
}

void PartSpec::set_frame(Frame frame) {
  if (constants.contains("fixed")) std::ranges::fill(frame.origin, 0);
  constants["origin"] = std::move(frame.origin);
  constants["unit"] = std::move(frame.unit);
}

bool PartSpec::has_prior() const {
  return is_shrunk() || std::ranges::any_of(leaves(), [](const PartSpec& leaf) {
           return find_kind(leaf.kind)->has_prior;
         });
}

bool PartSpec::operator==(const PartSpec& other) const {
  return kind == other.kind && inputs == other.inputs && constants == other.constants &&
         factors == other.factors;
}

void Part::evaluate_densely(const InputRows& inputs, double* columns) const {
  const std::size_t rows = inputs.size();
  if (!window()) return evaluate(inputs, {rows, columns, nullptr});
  const std::size_t count = *window();
  std::vector<double> values(rows * count);
  std::vector<std::uint32_t> terms(values.size());
  const TermColumns local{rows, values.data(), terms.data()};
  evaluate(inputs, local);
  std::fill_n(columns, rows * size(), 0.0);
  for (std::size_t k = 0; k < count; ++k) {
    for (std::size_t i = 0; i < rows; ++i)
      columns[local.terms(k)[i] * rows + i] = local.values(k)[i];
  }
}

double Frame::unit_for(double spread) {
  return std::isnormal(spread) ? std::ldexp(1.0, std::ilogb(spread)) : 1.0;
}

void require_few_terms(double count, const std::string& remedy) {
  if (count <= kMostTerms) return;
  throw Error(
      fmt::format("the basis would have {:.7g} terms, and the limit is {}", count, kMostTerms),
      remedy);
}

}  // namespace basisfit
