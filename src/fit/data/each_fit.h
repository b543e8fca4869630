#pragma once

#include <functional>

#include "dataset/fit_names.h"
#include "dataset/grouped_rows.h"
#include "fit/data/prepared_data.h"

namespace basisfit {

/// The rows of each fit of a run: of each group, for each target.
class EachFit {
 public:
  /// Under --by, this reads the rows and sorts them into groups. The data must outlive it.
  explicit EachFit(const PreparedData& data);

  [[nodiscard]] const FitNames& names() const { return names_; }
  [[nodiscard]] const std::vector<Basis>& bases() const { return data_.bases(); }

  /// True if there are several targets, and those without gaps have the same terms in each row.
  [[nodiscard]] bool targets_share_terms() const;

  /// Calls `visit` with the rows of one group: for one target, or for all at once. Without
  /// `has_gaps`, the target is known to be in every row.
  void with_rows(std::size_t group, std::optional<std::size_t> target, bool has_gaps,
                 const std::function<void(FitRows)>& visit) const;

 private:
  struct Views {
    Dataset training;
    std::optional<Dataset> test_file;
  };

  /// With the fills of its own rows, or of its fit in the model of --like.
  [[nodiscard]] Schema refilled(const Dataset& rows, std::size_t group, std::size_t target) const;

  const PreparedData& data_;
  FitNames names_;
  std::vector<Views> by_target_;  ///< Empty if there is one.
  std::optional<GroupedRows> store_, test_store_;
};

}  // namespace basisfit
