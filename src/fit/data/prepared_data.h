#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "dataset/columns.h"
#include "dataset/dataset.h"
#include "fit/data/view.h"
#include "formula/formula.h"
#include "model/model.h"
#include "model/model_set.h"
#include "summary/group_sums.h"

namespace basisfit {

/// A small table is fitted by QR and checked by further passes, which cost it next to nothing.
inline constexpr std::size_t kMostBytesOfSmallData = 1 << 20;

/// Which rows and columns of some files are used, and for which terms.
struct DataRequest {
  ReadOptions reading;
  ColumnChoice columns;
  RowRules rules;
  std::vector<BasisRequest> bases = {BasisRequest()};  ///< The candidates.
  std::optional<std::string> test_file;
  std::optional<Formula> formula = {};  ///< Gives the inputs, and the parts of the one candidate.
  bool keeps_rows = false;      ///< The job takes several passes, whatever the basis must learn.
  bool may_sum_groups = false;  ///< Cross products of each group would serve the job.
  /// The lists of the columns that a table will copy; an empty one stands for all that are in use.
  std::optional<std::vector<std::string>> copied = {};
  std::optional<std::string> events_file = {};
  std::optional<Formula> instruments = {};
  std::vector<std::string> endogenous = {};
  // For --basis auto under --time.
  std::optional<double> horizon = {};
  bool may_average = false;
};

/// Opened files, with their columns chosen and their bases learned.
class PreparedData {
 public:
  PreparedData(Sources sources, const DataRequest& request);
  /// With the columns and the basis of a model, in place of the request's. It must outlive this.
  PreparedData(Sources sources, const DataRequest& request, const ModelSet& like);
  PreparedData(const PreparedData&) = delete;
  PreparedData& operator=(const PreparedData&) = delete;

  [[nodiscard]] const View& view() const { return *view_; }
  [[nodiscard]] const Dataset& dataset() const { return view_->rows; }

  /// True under --basis auto with several fits. The view's bases then only stand in for theirs.
  [[nodiscard]] bool each_fit_chooses() const { return each_fit_chooses_; }

  /// The groups with their cross products, if one pass has found both. Otherwise these are null.
  [[nodiscard]] const std::shared_ptr<GroupedRows>& summed_groups() const { return groups_; }
  [[nodiscard]] const GroupSums* group_sums() const { return sums_ ? &*sums_ : nullptr; }

  /// The model that they were prepared like, or null.
  [[nodiscard]] const ModelSet* like() const { return like_; }

 private:
  /// The schema for a formula or else for a basis, whose parts go into the requests.
  Schema choose_inputs(const DataRequest& request);
  /// The same for --basis auto, through the formula that would repeat its choice.
  Schema choose_automatically(const Dataset& offered, DataRequest request);

  /// Under --time, the schema with the seasons and lags that such a basis starts from.
  Schema with_series_terms(Schema offered, DataRequest request);

  /// Sums the groups if they suit that, and unifies their cases if that was deferred.
  void settle_groups(bool may_sum);

  Table table_;
  std::unique_ptr<Table> test_table_;
  std::vector<BasisRequest> requests_;
  std::optional<View> view_;
  const ModelSet* like_ = nullptr;
  std::optional<GroupSums> sums_;
  std::shared_ptr<GroupedRows> groups_;
  bool each_fit_chooses_ = false, defers_groups_ = false;
};

}  // namespace basisfit
