#pragma once

#include <string>
#include <vector>

#include "cli/flags/arguments.h"
#include "fit/fitting.h"
#include "model/predictor.h"
#include "report/tables/table_writer.h"

namespace basisfit {

/// All that a table of `fit` can draw on.
struct FinishedFit {
  const Arguments& arguments;
  const FitRequest& request;
  const Fit& fit;
  const Paths& paths;  ///< Complete only if a table `needs_paths`.
  const Predictor& predictor;
  const PreparedData* data;  ///< Null for summaries.
};

/// What `fit` prints with --print NAME, and saves with --save-NAME.
struct FitTable {
  std::string name;
  std::string help;
  void (*write)(Output&, const TableStyle&, const FinishedFit&);
  std::vector<Flag> flags = {};  ///< Those that nothing else uses.
  bool needs_rows = false;
  bool needs_paths = false;
  bool needs_parts = false;
  bool shows_errors = false;  ///< Standard errors, or what follows from them.
  /// Throws what `write` would, before any table is written.
  void (*check)(const FinishedFit&) = [](const FinishedFit&) {};
};

/// In the order of the help. The first is printed by default.
std::vector<FitTable> fit_tables();

}  // namespace basisfit
