#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "basis/part.h"

namespace basisfit {

constexpr const char* kInterceptName = "(intercept)";

/// Each input becomes (x − mean) / sd before the parts see it. Both are empty if none does.
struct ZScores {
  std::vector<double> mean, sd;

  bool operator==(const ZScores&) const = default;
};

/// The terms of a model, without the intercept: its parts, one after the other.
class Basis {
 public:
  Basis() = default;
  Basis(const Schema& schema, std::vector<PartSpec> specs, ZScores zscores);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const std::vector<PartSpec>& specs() const { return specs_; }
  [[nodiscard]] const ZScores& zscores() const { return zscores_; }

  /// All distinct.
  [[nodiscard]] std::vector<std::string> names(const Schema& schema) const;
  /// Per term, the inputs it depends on, each as often as it is a factor.
  [[nodiscard]] std::vector<std::vector<std::size_t>> factors() const;
  /// Per term, as `Part::has_unit`. An input that runs from 0 to 1 is an indicator or a share, and
  /// has none.
  [[nodiscard]] std::vector<bool> has_unit(const Schema& schema) const;
  /// Per term, how many times its own rounding error it may inherit from its inputs' last digits.
  [[nodiscard]] std::vector<double> coarseness() const;

  /// The working terms of a row whose inputs are all known.
  void expand(const double* inputs, double* terms) const;
  void expand_precisely(const double* inputs, DoubleDouble* terms) const;

  /// The same basis in which the working terms are the named ones.
  [[nodiscard]] Basis as_named(const Schema& schema) const;
  /// The same basis with working terms that suit the schema's extents.
  [[nodiscard]] Basis recentred(const Schema& schema) const;

  /// The working terms of `other` as sums of this one's, or nothing if they are the same.
  /// The two must differ in their frames only.
  [[nodiscard]] std::optional<TermMap> map_to(const Basis& other) const;

 private:
  [[nodiscard]] const double* standardized(const double* inputs) const;
  template <class NewFrame>
  [[nodiscard]] Basis reframed(const Schema& schema, const NewFrame& new_frame) const;

  std::vector<PartSpec> specs_;
  ZScores zscores_;
  std::vector<std::shared_ptr<const Part>> parts_;
  std::vector<std::size_t> starts_;  ///< The first term of each part.
  std::size_t size_ = 0;
};

}  // namespace basisfit
