#include "basis/part.h"

#include <fmt/format.h>

#include <cmath>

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
