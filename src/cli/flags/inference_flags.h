#pragma once

#include "cli/flags/arguments.h"
#include "dataset/row_rules.h"
#include "fit/request.h"

namespace basisfit {

namespace flag {
inline const Flag kSe{"--se", "KIND",
                      "hc0 to hc3; for a series hac, hac:LAG or classical; for clusters cr1"};
inline const Flag kCluster{"--cluster", "A[,B]", "Rows that share a value may be correlated"};
inline const Flag kEndogenous{
    "--endogenous", "A,B", "Inputs that go with the noise, for two-stage least squares", {}, true};
inline const Flag kInstruments{"--instruments", "FORMULA",
                               "What moves those inputs, and not the noise"};
inline const Flag kErrors{"--errors", "COL", "Each row's known standard deviation"};
inline const ChoiceFlag<const Loss*> kLoss{
    {"--loss", "NAME", "squared (default), or huber against outliers"}, [] {
      std::vector<std::pair<std::string, const Loss*>> all;
      for (const Loss* loss : losses()) {
        if (loss->is_gaussian()) all.emplace_back(loss->name, loss);
      }
      return all;
    }()};
inline const Flag kTime{"--time", "COL", "The rows are a series; folds become a backtest"};
inline const Flag kHorizon{"--horizon", "H", "How far ahead it looks, in COL's unit or days"};
inline const Flag kSeries{
    "--series", "A,B", "What tells several series in one fit apart", {}, true};
inline const Flag kEvents{"--events", "FILE", "Dates and names, for event(date) in --terms"};
}  // namespace flag

/// `path` prints no standard errors, and so takes fewer.
FlagGroup inference_flags(bool for_path);

/// Checks them against the objective and the search, and adds them to the request.
void add_inference(const Arguments& arguments, FitRequest& request);

/// Adds the columns that they name.
void add_inference_columns(const Arguments& arguments, RowRules& rules);

}  // namespace basisfit
