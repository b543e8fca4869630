#pragma once

#include <span>
#include <vector>

#include "basis/basis.h"
#include "dataset/derived_inputs.h"
#include "design/block.h"

namespace basisfit {

/// Values of a model's inputs that come from no file, such as those of a grid.
class Points {
 public:
  /// `count` points, each with every input at its mean or commonest level. Where the model does not
  /// record that, it is the middle of the range or the baseline. The schema must outlive it.
  Points(const Schema& schema, std::size_t count);
  /// The same, but for one input, which takes each of these values.
  Points(const Schema& schema, std::size_t input, std::span<const double> values);

  [[nodiscard]] std::size_t size() const { return count_; }
  /// Sets an input or a UTC offset, and the inputs that are derived from it.
  void set(std::size_t point, std::size_t input, double value);
  void set_all(std::size_t input, std::span<const double> values);
  [[nodiscard]] const double* operator[](std::size_t point) const {
    return &values_[point * width_];
  }
  /// False if a derived input has no value there, as log(x) has none at −1.
  [[nodiscard]] bool is_defined(std::size_t point) const;

  /// The rows [1, working terms]. Those of points that are not defined mean nothing.
  [[nodiscard]] MixedMatrix terms(const Basis& basis) const;
  /// The same as a block, which must not outlive the points.
  [[nodiscard]] DesignBlock block(const Basis& basis) const;

  /// Empty, or for each point the time by which its band is found.
  std::vector<double> times;

 private:
  const Schema& schema_;
  DerivedInputs derived_;
  std::size_t count_, width_;
  std::vector<double> values_;
  std::vector<std::uint32_t> rows_;
  std::vector<RowKey> keys_ = std::vector<RowKey>(count_);  ///< For `block` to refer to.
};

/// The model's only input, or null if it reads several, none or a category.
const Input* sole_number_input(const Schema& schema);

/// `count` evenly spaced values, both ends included.
std::vector<double> evenly_spaced(double from, double to, std::size_t count);

}  // namespace basisfit
