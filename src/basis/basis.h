#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "basis/part.h"
#include "linalg/mixed_matrix.h"

namespace basisfit {

constexpr const char* kInterceptName = "(intercept)";

/// The terms of one part, numbered from 1 after the intercept's place.
struct PartTerms {
  std::size_t first, count;
  std::size_t spec = 0, offset = 0;  ///< Which spec they come from, and where they start in it.
};

/// A category whose indicators are no terms of a basis. Its weights follow from its levels' means,
/// so that it costs time and memory in proportion to its levels, and not to their square.
struct DemeanedPart {
  PartSpec spec;
  std::size_t place;  ///< Among the parts of the whole basis.

  /// More absorbed categories, which follow it in the whole basis. The rows then have a mean for
  /// each *cell*: each combination of levels.
  std::vector<PartSpec> crossed = {};

  [[nodiscard]] std::size_t input() const { return spec.inputs.front(); }

  /// Of this category, and of each that it is crossed with.
  [[nodiscard]] std::vector<std::size_t> level_counts() const;

  /// Each row's cell, which is its level unless it is crossed.
  [[nodiscard]] std::vector<std::uint64_t> cells_of(const InputRows& rows) const;

  bool operator==(const DemeanedPart&) const = default;
};

/// Takes the level in the next category off a cell. It is `count` if that level is new.
inline std::size_t take_level(std::uint64_t& cell, std::size_t count) {
  return std::exchange(cell, cell / (count + 1)) % (count + 1);
}

/// The terms of a model, without the intercept: its parts, one after the other. Copies share them.
class Basis {
 public:
  Basis();
  Basis(const Schema& schema, std::vector<PartSpec> specs, ZScores zscores,
        std::optional<DemeanedPart> demeaned = {});

  [[nodiscard]] std::size_t size() const { return state_->size; }
  [[nodiscard]] const std::vector<PartSpec>& specs() const { return state_->specs; }
  [[nodiscard]] const ZScores& zscores() const { return state_->zscores; }

  [[nodiscard]] const std::optional<DemeanedPart>& demeaned() const { return state_->demeaned; }
  /// With the category that is demeaned back in its place.
  [[nodiscard]] Basis whole(const Schema& schema) const;
  [[nodiscard]] std::vector<PartSpec> all_specs() const;
  /// The inputs of absorbed categories that are in no other part.
  [[nodiscard]] std::vector<std::size_t> only_absorbed_inputs() const;

  /// The terms of --absorb, which come first.
  [[nodiscard]] std::size_t absorbed_terms() const;
  [[nodiscard]] bool absorbs() const { return state_->absorbs; }

  [[nodiscard]] bool has_priors() const { return state_->has_priors; }
  /// Of the parts that have one.
  [[nodiscard]] std::vector<PartPrior> priors() const;

  /// All distinct.
  [[nodiscard]] std::vector<std::string> names(const Schema& schema) const;
  /// Per term, the inputs it depends on, each as often as it is a factor.
  [[nodiscard]] std::vector<std::vector<std::size_t>> inputs_by_term() const;
  /// Per term, as `Part::has_unit`. An input that runs from 0 to 1 is an indicator or a share, and
  /// has none.
  [[nodiscard]] std::vector<bool> has_unit(const Schema& schema) const;
  /// Per term, how many times its own rounding error it may inherit from its inputs' last digits.
  [[nodiscard]] std::vector<double> error_factors() const;

  /// The terms of each part. Each input of `linear` is a part of its own.
  [[nodiscard]] std::vector<PartTerms> boundaries() const;
  [[nodiscard]] std::string name_of(const PartTerms& part, const Schema& schema) const;

  /// With that name, even if it was not written in a formula.
  [[nodiscard]] PartSpec spec_of(const PartTerms& part, const Schema& schema) const;

  /// The columns of `evaluate` that are not local.
  [[nodiscard]] const arma::uvec& dense_columns() const { return state_->dense_columns; }
  /// A quicker way to the cross products of those columns, if there is one.
  [[nodiscard]] std::shared_ptr<const Moments> moments() const;
  /// The rows [1, working terms].
  [[nodiscard]] MixedMatrix evaluate(InputRows inputs) const;
  /// The same at some points, each of `inputs` numbers.
  [[nodiscard]] MixedMatrix evaluate(std::span<const double> points, std::size_t inputs) const;
  /// What `evaluate` rounded away from the dense columns of `terms`.
  [[nodiscard]] arma::mat rounding_errors(InputRows inputs, const MixedMatrix& terms) const;

  /// Σ weightⱼ·(working term j − anchorⱼ), where both lists start with the intercept's place.
  [[nodiscard]] Code code(const Schema& schema, std::span<const double> weights,
                          std::span<const double> anchor) const;

  /// The same basis in which the working terms are the named ones.
  [[nodiscard]] Basis as_named(const Schema& schema) const;
  /// The same basis with as many absorbed levels as the schema has.
  [[nodiscard]] Basis with_levels_of(const Schema& schema) const;

  /// The same basis with working terms that suit the schema's extents.
  [[nodiscard]] Basis recentred(const Schema& schema) const;
  /// True if it has powers that are taken about a middle, which `recentred` would move.
  [[nodiscard]] bool has_frames() const { return state_->has_frames; }

  /// The working terms of `other` as sums of this one's, or nothing if they are the same.
  /// The two must differ in their frames only.
  [[nodiscard]] std::optional<TermMap> map_to(const Basis& other) const;

 private:
  [[nodiscard]] InputRows standardized(InputRows inputs) const;
  template <class NewFrame>
  [[nodiscard]] Basis reframed(const Schema& schema, const NewFrame& new_frame) const;

  /// It shares no cache line with its count of owners, which every thread changes.
  struct alignas(64) State {
    std::vector<PartSpec> specs;
    ZScores zscores;
    std::optional<DemeanedPart> demeaned;
    std::vector<std::shared_ptr<const Part>> parts;
    std::vector<std::size_t> starts;  ///< The first term of each part.
    std::size_t size = 0;
    arma::uvec dense_columns{0};
    std::size_t local_values = 0;  ///< Per row.
    bool absorbs = false, has_priors = false, has_frames = false;
  };

  [[nodiscard]] const std::vector<std::shared_ptr<const Part>>& parts() const {
    return state_->parts;
  }
  [[nodiscard]] const std::vector<std::size_t>& starts() const { return state_->starts; }

  std::shared_ptr<const State> state_;
};

}  // namespace basisfit
