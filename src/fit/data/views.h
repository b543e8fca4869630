#pragma once

#include <optional>
#include <vector>

#include "dataset/fit_names.h"
#include "dataset/grouped_rows.h"
#include "fit/data/prepared_data.h"
#include "summary/summarize.h"

namespace basisfit {

/// The view of each fit of a run: of each group, for each target.
class Views {
 public:
  /// Summary files need QR, and the same absorbed levels in every shard. A fit of a group has only
  /// the levels that occur in it.
  enum class For { summary_file, fit };

  /// If there are groups, this takes a pass to find them. The data must outlive it.
  Views(const PreparedData& data, For purpose);

  [[nodiscard]] const FitNames& names() const { return names_; }
  [[nodiscard]] const View& whole() const { return data_.view(); }

  /// Some fits of one group, whose targets can share a pass. Their summary also has the products of
  /// the targets with each other, so those are not many more than the terms.
  struct Lot {
    std::size_t group, number;  ///< Its number among that group's.
    std::size_t first_fit, fits;
  };
  [[nodiscard]] std::size_t lots() const { return names_.groups.size() * by_lot_.size(); }
  [[nodiscard]] Lot lot(std::size_t number) const;

  /// Its fit in the model that the data are like, or null.
  [[nodiscard]] const Model* like(std::size_t group, std::size_t target) const;

  /// A lot with all its targets, if there are several, and their rows have the same terms.
  [[nodiscard]] std::optional<View> of_all_targets(const Lot& lot) const;

  /// `shared` has the summaries of that, if there are any. It must outlive the view.
  [[nodiscard]] View of(const Lot& lot, std::size_t fit,
                        const std::optional<SummarizedRows>& shared) const;

 private:
  void divide_targets(const Dataset& all);
  /// From the pass that has found and summed the groups.
  [[nodiscard]] std::optional<SummarizedRows> summary_of(std::size_t group) const;

  /// Takes a group of these rows, and learns from it what each fit has of its own.
  [[nodiscard]] View narrowed(const Dataset& rows, std::size_t group, std::size_t target,
                              bool may_have_gaps) const;

  /// With the fills of its own rows, or of its fit in the model that the data are like.
  [[nodiscard]] Schema refilled(const Dataset& rows, std::size_t group, std::size_t target) const;

  void take_own_levels(View& view) const;

  const PreparedData& data_;
  FitNames names_;
  std::vector<Dataset> by_target_, by_lot_;
  std::vector<std::size_t> own_level_inputs_;
  std::vector<std::size_t> stored_groups_;  ///< The number that each has in the store.
  std::shared_ptr<GroupedRows> store_;
};

/// One split of a view that has one basis. It learns its levels, fills, knots and parts anew, from
/// the rows that `rules` leave it to train on.
View split_of(const View& whole, RowRules rules);

/// One fold of a view that has one basis, which it shares.
View fold_of(const View& whole, RowRules rules);

}  // namespace basisfit
