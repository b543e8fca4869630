#pragma once

#include <optional>

#include "cli/flags/arguments.h"
#include "fit/many_fits.h"
#include "fit/search.h"

namespace basisfit {

/// The flags that `fit` and `path` share, followed by their own and the general ones.
std::vector<FlagGroup> fitting_flags(bool for_path, FlagGroup output, FlagGroup pictures);

/// What `fit` and `path` share: from flags and files, be they rows or summaries, to an outcome.
class Job {
 public:
  /// Checks the flags, and touches no file.
  Job(const Arguments& arguments, bool must_choose, bool wants_held_out = false);

  FitRequest request;
  DataRequest data_request;

  /// `needs_rows` names the command's own flags that a summary cannot serve.
  ManyFits run(const std::vector<std::string>& paths, const std::vector<std::string>& needs_rows,
               const StartSink& start_sink = {});

  /// Null unless it has run on rows.
  [[nodiscard]] const PreparedData* data() const { return data_ ? &*data_ : nullptr; }

 private:
  void refuse_for_summaries(const std::vector<std::string>& needs_rows) const;

  const Arguments& arguments_;
  std::optional<PreparedData> data_;
};

}  // namespace basisfit
