#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "basis/basis.h"
#include "dataset/timeline.h"
#include "model/conformal.h"

namespace basisfit {

enum class Intercept { free, penalized, none };

inline std::size_t first_printed_term(const Basis& basis, Intercept intercept) {
  return basis.absorbs() || intercept == Intercept::none ? 1 + basis.absorbed_terms() : 0;
}

/// With fewer degrees of freedom, nine tenths of a weight rest on one cluster.
inline constexpr double kLeastFreedom = 0.2;

struct LevelDirections;

/// The variance of a fitted value is σ²·(Σₖ gₖ² + ‖prior ∘ z̃ − Σₖ gₖ·overlapₖ‖²), where
/// gₖ = root_columnsₖ·z, z = (1, working terms − anchor), and z̃ is z in the named terms.
/// The second part is the prior's variance in the directions that the data do not reach.
struct Uncertainty {
  double sigma = 0;
  std::optional<double> freedom;  ///< Of Student's t; without it, quantiles are normal.
  std::vector<std::vector<double>> root_columns;  ///< Each may leave out trailing zeros.
  std::vector<double> prior;                      ///< Empty if the data reach every direction.
  std::vector<std::vector<double>> overlap;
  /// Empty, or per term the size of one more direction that has only that term. A negative one is
  /// blind.
  std::vector<double> independent = {};
  /// Empty, or the c for which c·z is the prior variance of a row's new levels, over σ².
  std::vector<double> new_levels = {};
  /// Robust errors of the printed weights, beside classical ones of the absorbed levels. Those are
  /// too rough for a confidence interval, and are a small part of a prediction interval.
  /// Crossed levels have no errors at all, and `independent` is then empty.
  bool is_of_weights_only = false;
  /// The first few directions, whose gₖ² count negatively.
  std::size_t subtracted = 0;
  /// The next few, whose variance the residuals cannot show, as when one cluster determines a
  /// weight. What depends on them has no standard error. Only a prediction interval counts them.
  std::size_t blind = 0;
  /// Empty, or in place of `freedom` that of each weight. One that has 0 has no standard error.
  std::vector<double> freedoms = {};
  /// Beside `freedoms`, for those of a prediction: directions whose Σ gₖ² is all the information on
  /// it, and then the like for each cluster that may hold much of that.
  std::vector<std::vector<std::vector<double>>> information = {};
  std::string name = {};  ///< Of the kind of standard error, unless that is the classical one.
  /// The mean row weight, which the prediction interval of a row without one is for.
  std::optional<double> typical_weight = {};
  /// More directions, after `root_columns`. Only a classical uncertainty without `prior` has any.
  std::shared_ptr<const LevelDirections> of_levels = {};

  /// What robust errors keep of classical ones, whose prior has been spelled out.
  [[nodiscard]] Uncertainty without_directions() const {
    return {.sigma = sigma,
            .freedom = freedom,
            .root_columns = {},
            .prior = {},
            .overlap = {},
            .new_levels = new_levels,
            .is_of_weights_only = is_of_weights_only,
            .typical_weight = typical_weight};
  }

  /// For a test of the weights from `first` on.
  [[nodiscard]] std::optional<double> freedom_of(std::size_t first, std::size_t count = 1) const {
    return freedoms.empty() ? freedom : std::ranges::min(std::span(freedoms).subspan(first, count));
  }
};

/// A relation weights·z = 0 that held in every training row, where z is as above. The fit gave a
/// term weight 0 because of it, which predicts only rows that keep to it.
struct Dependence {
  std::size_t term;             ///< That term, or the first of several.
  std::vector<double> weights;  ///< May leave out trailing zeros.
  double tolerance;
  /// Between crossed absorbed columns, how many levels of that term's part it costs. Not saved.
  std::size_t crossed_levels = 0;
  /// Not empty if weights would grow along it without bound, and the rows that break it were set
  /// aside. It then names the terms or levels that tell their outcome.
  std::string separated = {};
};

/// A row is separated if a Newton step along such a relation moves its η by more than this.
inline constexpr double kLeastSeparation = 0.05;

/// Any more relations are checked as one sum.
inline constexpr std::size_t kMostNamedDependences = 30;

/// What Anderson and Rubin's test needs. If a weight is w, the instruments have the weights
/// `of_residual` − b·`of_term` in the residuals, where b = (w − `estimate`)/`unit`. Those have the
/// covariance Σ bᵏ·`covariances`ₖ, and are 0 if w is true.
struct AndersonRubin {
  double estimate, unit;
  std::vector<double> of_residual, of_term;
  std::array<std::vector<double>, 3> covariances;
  std::optional<double> freedom;
};

/// The terms whose instruments are too weak for the usual tests of any weight.
struct WeakInstruments {
  std::vector<std::size_t> terms;
  std::optional<AndersonRubin> test;  ///< If there is only one.
};

/// What only the training rows can tell of a part.
struct PartRecord {
  double df = NAN;
  double importance = NAN;  ///< The standard deviation of its contribution.
  bool is_testable = true;  ///< False if other parts could stand in for some of it.
  double prior_sd = NAN;    ///< Of each weight, if the part is shrunk and no smooth.
};

/// How a model was fitted, and how well. It has no time or path, so that a diff says why it
/// changed.
struct FitRecord {
  enum class Errors { none, posterior, sampling };
  struct Statistic {
    std::string_view name;  ///< As `interned` gives it, or a literal.
    Wide value;
  };

  std::string formula, solver;
  std::vector<std::string> flags;  ///< As typed, but for those that name files or outputs.
  Errors errors = Errors::none;
  std::vector<double> std_errors;     ///< Of the printed weights, unless there are none.
  std::vector<Statistic> statistics;  ///< Those that apply, in the order of their table.

  /// NaN if there is none of that name.
  [[nodiscard]] double statistic(std::string_view name) const {
    const auto found = std::ranges::find(statistics, name, &Statistic::name);
    return found == statistics.end() ? NAN : static_cast<double>(found->value);
  }
};

/// A fitted model. Lists over terms start with the intercept's place, even if there is none.
struct Model {
  Schema schema;
  Basis basis;
  Intercept intercept = Intercept::free;

  /// The weights of the named terms, as they are printed. An infinite one is NaN.
  std::vector<double> weights;

  /// What predictions are made from, which keeps the digits that those weights may not:
  /// ŷ = anchor_y + u₀ + Σ uⱼ·(working termⱼ − anchorⱼ). The anchor ends with the target's.
  std::vector<double> working_weights;
  std::vector<double> anchor;

  /// For least squares, a Gaussian prior, and smooth or shrunk parts without constraints.
  std::optional<Uncertainty> uncertainty;
  std::vector<Dependence> dependences = {};

  // Files of the first release have none of the rest.
  std::vector<double> term_means = {};  ///< Of (1, working terms − anchor), over the training rows.
  std::vector<PartRecord> parts = {};  ///< One for each of the basis's `boundaries`.
  std::optional<ConformalErrors> conformal = {};
  std::optional<Timeline> timeline = {};
  std::optional<FitRecord> record = {};

  /// In place of `conformal`, for a row whose level of one input is new.
  struct NewLevelErrors {
    std::size_t input;
    ConformalErrors errors;
  };
  std::optional<NewLevelErrors> conformal_of_new = {};
  double scale = HUGE_VAL;  ///< Of the residuals, if the loss depends on it.
  std::optional<WeakInstruments> weak = {};
  bool has_inputs_of_instruments = false;  ///< No part uses those, and they are not saved.
  /// For each of `parts_by_input` that is not one whole part, the importance of all that it adds.
  std::vector<double> joint_importance = {};

  /// Tables leave out the absorbed levels, and the intercept if they stand for it or there is none.
  [[nodiscard]] std::size_t first_printed() const { return first_printed_term(basis, intercept); }

  /// Of the terms from that one on.
  [[nodiscard]] std::vector<std::string> printed_names() const {
    std::vector<PartSpec> printed = basis.specs();
    std::erase_if(printed, std::mem_fn(&PartSpec::is_absorbed));
    std::vector<std::string> names =
        Basis(schema, std::move(printed), basis.zscores()).names(schema);
    if (first_printed() == 0) names.insert(names.begin(), kInterceptName);
    return names;
  }
};

/// The weights on z = (1, working terms − anchor) that give the model's η, less any offset and the
/// target's anchor, for another anchor than its own.
inline arma::vec weights_about(const Model& model, const std::vector<double>& anchor) {
  arma::vec weights(model.working_weights);
  const arma::vec moves = arma::vec(anchor) - arma::vec(model.anchor);
  weights[0] += arma::dot(weights, moves.head(weights.n_elem)) - moves.back();
  return weights;
}

}  // namespace basisfit
