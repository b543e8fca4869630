#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

namespace basisfit {

/// A choice that the user can make. Messages point to one by formatting it. How it is typed is the
/// business of the interface alone.
struct Option {
  std::string_view name;
};

/// Until the interface gives its rule, an option is spelled as its name.
void set_spelling(std::string (*rule)(Option));
std::string spelled(Option option);

namespace option {

inline constexpr Option kAbsorb{"absorb"}, kAhead{"ahead"}, kAt{"at"}, kBaseline{"baseline"},
    kBasis{"basis"}, kBounds{"bounds"}, kBy{"by"}, kCategorical{"categorical"}, kCluster{"cluster"},
    kComment{"comment"}, kContributions{"contributions"}, kConvention{"convention"},
    kCount{"count"}, kCv{"cv"}, kDateFormat{"date-format"}, kDecimal{"decimal"}, kDegree{"degree"},
    kDelimiter{"delimiter"}, kDerivative{"derivative"}, kDraws{"draws"}, kEncoding{"encoding"},
    kEndogenous{"endogenous"}, kErrors{"errors"}, kEstimate{"estimate"}, kEvents{"events"},
    kFamily{"family"}, kFoldColumn{"fold-column"}, kHeader{"header"}, kHoldout{"holdout"},
    kHorizon{"horizon"}, kIgnore{"ignore"}, kInputs{"inputs"}, kInstruments{"instruments"},
    kInterval{"interval"}, kInverse{"inverse"}, kKnots{"knots"}, kLambda{"lambda"}, kLevel{"level"},
    kLike{"like"}, kLogTarget{"log-target"}, kLoss{"loss"}, kLqNorm{"lq-norm"}, kMemory{"memory"},
    kMissing{"missing"}, kNa{"na"}, kNoDefaultNa{"no-default-na"}, kNoHeader{"no-header"},
    kNoInteractions{"no-interactions"}, kNoIntercept{"no-intercept"},
    kNoStandardize{"no-standardize"}, kNoiseSd{"noise-sd"}, kNonnegative{"nonnegative"},
    kPenalizeIntercept{"penalize-intercept"}, kPenaltyFactor{"penalty-factor"}, kPlot{"plot"},
    kPlotCurve{"plot-curve"}, kPrior{"prior"}, kPriorScale{"prior-scale"}, kQ{"q"},
    kQuantile{"quantile"}, kRelax{"relax"}, kRowWeights{"row-weights"}, kSaveModel{"save-model"},
    kSe{"se"}, kSeed{"seed"}, kSelect{"select"}, kSeries{"series"}, kSkip{"skip"},
    kSkipFooter{"skip-footer"}, kSolver{"solver"}, kStandardize{"standardize"}, kStrict{"strict"},
    kTarget{"target"}, kTerms{"terms"}, kTestWhere{"test-where"}, kTime{"time"},
    kUnpenalized{"unpenalized"}, kUnseen{"unseen"}, kVerbatim{"verbatim"}, kVerbose{"verbose"},
    kWhere{"where"}, kZscoreInputs{"zscore-inputs"};

}  // namespace option

}  // namespace basisfit

template <>
struct fmt::formatter<basisfit::Option> : formatter<string_view> {
  auto format(basisfit::Option option, format_context& context) const {
    return formatter<string_view>::format(basisfit::spelled(option), context);
  }
};
