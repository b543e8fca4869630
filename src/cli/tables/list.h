#pragma once

#include <string>
#include <vector>

#include "cli/flags/arguments.h"
#include "fit/many_fits.h"
#include "model/predict/predictors.h"
#include "report/tables/table_writer.h"

namespace basisfit {

/// All that a table can draw on. From a saved model there are only the first two.
struct FinishedFits {
  const Arguments& arguments;
  const ModelSet& models;
  const Predictors* predictors = nullptr;
  const FitRequest* request = nullptr;
  const ManyFits* fits = nullptr;      ///< Their paths are complete only if a table `needs_paths`.
  const PreparedData* data = nullptr;  ///< Null for summaries too.
};

/// What `fit` prints with --print NAME, and saves with --save-NAME.
struct FitTable {
  std::string name;
  std::string help;
  void (*write)(Output&, const TableStyle&, const FinishedFits&);
  std::vector<Flag> flags = {};  ///< Those that nothing else uses.
  bool needs_rows = false;
  bool needs_paths = false;
  bool needs_parts = false;
  bool shows_errors = false;  ///< Standard errors, or what follows from them.
  /// Throws what `write` would, before any table is written.
  void (*check)(const FinishedFits&) = [](const FinishedFits&) {};
  /// Null, or another way to write it, which needs no model but the first until it is given one.
  ModelSink (*start)(Output&, const TableStyle&, const FinishedFits&) = nullptr;
};

/// The `write` of a table that has such a `start`.
template <auto Start>
void write_from_start(Output& output, const TableStyle& style, const FinishedFits& results) {
  pour(results.models, Start(output, style, results));
}

/// In the order of the help. The first is printed by default.
std::vector<FitTable> fit_tables();
/// Requires that there is one of this name.
FitTable fit_table(const std::string& name);

}  // namespace basisfit
