#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "basis/request.h"
#include "basis/term_map.h"
#include "dataset/survey.h"

namespace basisfit {

/// All that defines one part of a basis, as plain data that can be saved and compared.
struct PartSpec {
  std::string kind;
  std::vector<std::size_t> inputs;
  Settings constants;

  // The constants may come from a damaged file, so these check what they return.
  [[nodiscard]] const std::vector<double>& list(const std::string& key) const;
  [[nodiscard]] const std::vector<double>& list(const std::string& key, std::size_t length) const;
  [[nodiscard]] double positive(const std::string& key) const;
  [[nodiscard]] std::size_t whole(const std::string& key) const;
  void require(bool condition, const std::string& key) const;

  bool operator==(const PartSpec&) const = default;
};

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

/// Some terms, as functions of some inputs.
///
/// A part may compute better-conditioned *working* terms that span the same functions as the
/// terms it names. Only `poly` does; for the others the two are the same.
class Part {
 public:
  virtual ~Part() = default;

  [[nodiscard]] virtual std::size_t size() const = 0;

  /// `x` holds all of a row's inputs, of which the part picks its own.
  virtual void expand(const double* x, double* terms) const = 0;

  /// `labels` are the names of all inputs.
  [[nodiscard]] virtual std::string name(std::size_t term, std::span<const std::string> labels,
                                         const Schema& schema) const = 0;

  /// The inputs that a term depends on, each as often as it is a factor.
  [[nodiscard]] virtual std::vector<std::size_t> factors(std::size_t term) const = 0;

  /// True if a term changes with the unit of its inputs, as x² does and a spline does not.
  [[nodiscard]] virtual bool has_unit() const { return false; }

  /// The same terms in 32 digits. Returns false if `expand` is as exact as the part can be.
  virtual bool expand_precisely(const double* /*x*/, DoubleDouble* /*terms*/) const {
    return false;
  }

  /// How the inputs are shifted and scaled in the working terms; null if they are not.
  [[nodiscard]] virtual const Frame* frame() const { return nullptr; }

  /// The terms in frame `to` as sums of those in frame `from`, numbered from 1.
  [[nodiscard]] virtual TermMap reframed(const Frame& /*from*/, const Frame& /*to*/) const {
    return {};
  }
};

/// What a kind of basis must know of its inputs before it can be built.
enum class Needs { nothing, profile, sample };

/// A kind of basis, as --basis and --terms name it.
struct BasisKind {
  std::string name;
  std::vector<std::string> keys;  ///< The settings it takes.
  bool joint;                     ///< One part takes all inputs, rather than one part each.
  Needs needs;
  /// `profiles` are those of the part's inputs, and hold what `needs` says.
  Settings (*learn)(const Settings& asked, const std::vector<Profile>& profiles,
                    std::uint64_t seed);
  std::unique_ptr<Part> (*build)(const PartSpec& spec);
};

inline Settings learn_nothing(const Settings& asked, const std::vector<Profile>&, std::uint64_t) {
  return asked;
}

template <class SomePart>
std::unique_ptr<Part> build(const PartSpec& spec) {
  return std::make_unique<SomePart>(spec);
}

/// A part over one input.
class OneInputPart : public Part {
 public:
  explicit OneInputPart(const PartSpec& spec) : input_(spec.inputs.at(0)) {}

  void expand(const double* x, double* terms) const final { evaluate(x[input_], terms); }
  [[nodiscard]] std::string name(std::size_t term, std::span<const std::string> labels,
                                 const Schema& schema) const final {
    return decorated(labels[input_], term, schema.inputs[input_]);
  }
  [[nodiscard]] std::vector<std::size_t> factors(std::size_t) const final { return {input_}; }

 private:
  virtual void evaluate(double x, double* terms) const = 0;
  [[nodiscard]] virtual std::string decorated(const std::string& label, std::size_t term,
                                              const Input& input) const = 0;

  std::size_t input_;
};

/// Refuses more than kMostTerms.
void require_few_terms(double count, const std::string& remedy);

}  // namespace basisfit
