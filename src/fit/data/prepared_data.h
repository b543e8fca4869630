#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "dataset/columns.h"
#include "dataset/dataset.h"
#include "formula/formula.h"
#include "model/model.h"
#include "model/model_set.h"
#include "select/own_bases.h"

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
  bool has_several_passes = false;
};

struct SharedSummaries;
struct Reweighted;

/// What one fit is made from.
struct FitRows {
  const Dataset& dataset;
  const Dataset* test_file;                ///< May be null.
  std::vector<Basis> bases;                ///< The candidates.
  std::span<const BasisRequest> requests;  ///< What each was learned from.
  const Dataset* all_inputs = nullptr;     ///< What --basis auto chose them among.
  // Either kind of fit goes without the extra passes that a single small one can afford.
  bool is_one_of_many = false;  ///< Of groups or targets, which must all have the same terms.
  bool is_interim = false;      ///< Only a step towards the fit that is reported.
  /// The summaries of all targets, if this one's can be taken from them.
  const SharedSummaries* shared = nullptr;
  std::size_t target = 0;
  /// If a loss has given the rows their weights: what the rounds ended with, and how a split with a
  /// basis of its own gets weights from its own training rows.
  const Reweighted* reweighted = nullptr;
  WeighSplit weigh_split = {};

  /// The same but for the rows' weights.
  [[nodiscard]] FitRows with(const Dataset& weighted) const {
    return {weighted,   test_file, bases, requests,   all_inputs, is_one_of_many,
            is_interim, nullptr,   0,     reweighted, weigh_split};
  }
  /// True for a backtest, and for parts that the target has chosen.
  [[nodiscard]] bool splits_learn_bases() const {
    return all_inputs != nullptr || dataset.rules().time_column;
  }
  [[nodiscard]] bool has_test_set() const {
    return test_file != nullptr || dataset.rules().has_test_set();
  }
};

/// Opened files, with their columns chosen and their bases learned.
class PreparedData {
 public:
  PreparedData(Sources sources, const DataRequest& request);
  /// With the columns and the basis of a model, in place of the request's. It must outlive this.
  PreparedData(Sources sources, const DataRequest& request, const ModelSet& like);
  PreparedData(const PreparedData&) = delete;
  PreparedData& operator=(const PreparedData&) = delete;

  [[nodiscard]] const Dataset& dataset() const { return *dataset_; }
  /// The rows of the test file, or null.
  [[nodiscard]] const Dataset* test_file() const { return test_ ? &*test_ : nullptr; }
  [[nodiscard]] const std::vector<Basis>& bases() const { return bases_; }
  /// True under --basis auto with several fits. `bases` then only stands in for theirs.
  [[nodiscard]] bool each_fit_chooses() const { return each_fit_chooses_; }
  /// The model that they were prepared like, or null.
  [[nodiscard]] const ModelSet* like() const { return like_; }
  [[nodiscard]] FitRows rows() const {
    return {*dataset_, test_file(), bases_, requests_, all_inputs_ ? &*all_inputs_ : nullptr};
  }

 private:
  /// The schema for a formula or else for a basis, whose parts go into the requests.
  Schema choose_inputs(const DataRequest& request);
  /// The same for --basis auto, through the formula that would repeat its choice.
  Schema choose_automatically(Schema schema, DataRequest request);

  Table table_;
  std::optional<Dataset> dataset_, all_inputs_;
  std::vector<Basis> bases_;
  std::vector<BasisRequest> requests_;
  std::unique_ptr<Table> test_table_;
  std::optional<Dataset> test_;
  const ModelSet* like_ = nullptr;
  bool each_fit_chooses_ = false;
};

/// `reading` with what `schema` remembers: its columns, its missing words, and how it was written.
ReadOptions reading_for(const Schema& schema, ReadOptions reading);
/// The same, with the spellings of their levels and groups.
ReadOptions reading_for(const ModelSet& models, ReadOptions reading);

}  // namespace basisfit
