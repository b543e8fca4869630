#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "basis/code.h"
#include "basis/input_rows.h"
#include "basis/prior.h"
#include "basis/request.h"
#include "basis/term_map.h"
#include "dataset/schema.h"
#include "linalg/moments.h"
#include "support/error.h"

namespace basisfit {

/// Inputs as (x − origin) / unit, in the order of the spec's. Units are powers of two.
struct Frame {
  std::vector<double> origin, unit;

  static Frame identity(std::size_t inputs) {
    return {std::vector(inputs, 0.0), std::vector(inputs, 1.0)};
  }
  /// The greatest power of two within `spread`, or 1 if there is no spread.
  static double unit_for(double spread);

  bool operator==(const Frame&) const = default;
};

/// All that defines one part of a basis, as plain data that can be saved and compared.
struct PartSpec {
  std::string kind;
  std::vector<std::size_t> inputs;
  Settings constants;
  std::string name = {};               ///< As it was written in a formula; otherwise empty.
  std::vector<PartSpec> factors = {};  ///< Of a "product", whose inputs are theirs together.

  /// Its factors or, if it is no product, itself.
  [[nodiscard]] std::span<const PartSpec> leaves() const {
    return factors.empty() ? std::span(this, 1) : factors;
  }
  [[nodiscard]] std::span<PartSpec> leaves() {
    return factors.empty() ? std::span(this, 1) : factors;
  }
  [[nodiscard]] bool uses(std::size_t input) const { return std::ranges::count(inputs, input) > 0; }
  [[nodiscard]] bool is_category() const { return kind == std::string_view("indicators"); }
  [[nodiscard]] bool is_linear() const { return kind == std::string_view("linear"); }
  /// It was written inside shrink().
  [[nodiscard]] bool is_shrunk() const { return leaves().front().constants.contains("shrink"); }
  [[nodiscard]] bool is_absorbed() const { return constants.contains("absorbed"); }
  [[nodiscard]] bool has_prior() const;
  /// How the inputs are shifted and scaled in the working terms, if they are.
  [[nodiscard]] std::optional<Frame> frame() const;
  /// Leaves the origin at 0 if that is "fixed".
  void set_frame(Frame frame);

  // The constants may come from a damaged file, so these check what they return.
  [[nodiscard]] const std::vector<double>& list(const std::string& key) const;
  [[nodiscard]] const std::vector<double>& list(const std::string& key, std::size_t length) const;
  [[nodiscard]] double positive(const std::string& key) const;
  [[nodiscard]] std::size_t whole(const std::string& key) const;
  void require(bool condition, const std::string& key) const;

  /// Names do not count.
  bool operator==(const PartSpec& other) const;
};

/// True if no other of these parts uses the input of `spec`, which is one of them.
inline bool stands_alone(const PartSpec& spec, std::span<const PartSpec> all) {
  return std::ranges::count_if(
             all, [&](const PartSpec& other) { return other.uses(spec.inputs.front()); }) == 1;
}

/// Where a part writes its terms: column-major arrays with a row for each row of the inputs.
struct TermColumns {
  std::size_t rows;
  double* all_values;
  std::uint32_t* all_terms;  ///< Only for a local part.

  [[nodiscard]] double* values(std::size_t column) const { return all_values + column * rows; }
  [[nodiscard]] std::uint32_t* terms(std::size_t column) const { return all_terms + column * rows; }
};

/// Some terms of a model, as functions of some inputs.
///
/// A part may compute better-conditioned *working* terms that span the same functions as the
/// terms it names. Only `poly` and its products do; for the others the two are the same.
class Part {
 public:
  virtual ~Part() = default;

  [[nodiscard]] virtual std::size_t size() const = 0;
  /// A *local* part is 0 in all but a few terms of each row, and says here how many: 1 for a
  /// category, 4 for a spline.
  [[nodiscard]] virtual std::optional<std::size_t> window() const { return {}; }
  /// Writes a column per term. A local part writes `window()` columns, and for each value which of
  /// its terms that is, ascending within a row.
  virtual void evaluate(const InputRows& inputs, const TermColumns& out) const = 0;
  /// Writes a column per term, even if the part is local.
  virtual void evaluate_densely(const InputRows& inputs, double* columns) const;
  /// `labels` are the names of all inputs.
  [[nodiscard]] virtual std::string name(std::size_t term, std::span<const std::string> labels,
                                         const Schema& schema) const = 0;

  /// The inputs that a term depends on, each as often as it is a factor.
  [[nodiscard]] virtual std::vector<std::size_t> factors(std::size_t term) const = 0;

  /// If its working terms are all the monomials up to a degree, those; otherwise none.
  [[nodiscard]] virtual std::vector<Monomial> monomials() const { return {}; }

  /// True if a term changes with the unit of its inputs, as x² does and a spline does not.
  [[nodiscard]] virtual bool has_unit() const { return false; }

  /// Σ weightⱼ·(working term j), where `x` has the code of each of the schema's numeric inputs.
  [[nodiscard]] virtual Code code(std::span<const Code> x,
                                  std::span<const double> weights) const = 0;

  /// The prior that it comes with, apart from any shrink().
  [[nodiscard]] virtual std::optional<PartPrior> prior() const { return {}; }

  /// Writes what `evaluate` rounded away from `values`, which takes a dense part to 32 digits. The
  /// columns start as 0, and stay so if doubles are as exact as the part can be.
  virtual void rounding_errors(const InputRows& /*inputs*/, const TermColumns& /*values*/,
                               const TermColumns& /*errors*/) const {}
  /// The terms in frame `to` as sums of those in frame `from`, numbered from 1.
  [[nodiscard]] virtual TermMap reframed(const Frame& /*from*/, const Frame& /*to*/) const {
    return {};
  }
};

/// A part over one input.
class OneInputPart : public Part {
 public:
  explicit OneInputPart(const PartSpec& spec) : input_(spec.inputs.at(0)) {}

  void evaluate(const InputRows& inputs, const TermColumns& out) const final {
    evaluate_at(inputs.column(input_), out);
  }
  [[nodiscard]] std::string name(std::size_t term, std::span<const std::string> labels,
                                 const Schema& schema) const final {
    return decorated(labels[input_], term, schema.inputs[input_]);
  }
  [[nodiscard]] std::vector<std::size_t> factors(std::size_t) const final { return {input_}; }
  [[nodiscard]] Code code(std::span<const Code> x, std::span<const double> weights) const final {
    return code_at(x[input_], weights);
  }

 protected:
  [[nodiscard]] std::size_t input() const { return input_; }

 private:
  virtual void evaluate_at(std::span<const double> x, const TermColumns& out) const = 0;
  [[nodiscard]] virtual Code code_at(const Code& x, std::span<const double> weights) const = 0;
  [[nodiscard]] virtual std::string decorated(const std::string& label, std::size_t term,
                                              const Input& input) const = 0;

  std::size_t input_;
};

/// Refuses more than kMostTerms.
void require_few_terms(double count, const std::string& remedy);

}  // namespace basisfit
