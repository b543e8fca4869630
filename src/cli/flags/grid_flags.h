#pragma once

#include "cli/flags/arguments.h"
#include "model/model.h"
#include "model/predict/points.h"
#include "model/questions/averages.h"

namespace basisfit {

namespace flag {
inline const Flag kGrid{
    "--grid",
    "COL=FROM:TO:N",
    "Not DATA, but even values; or COL=A,B, or COL for all levels; for one input, N will do",
    {},
    true};
inline const Flag kAt{
    "--at", "COL=VALUE", "Another input on the grid (default: mean or commonest)", {}, true};
inline const Flag kDifferences{"--differences", "", "Test each pair of the means of --average"};
inline const Flag kAhead{"--ahead", "N", "Not DATA, but the next N steps of a series"};
}  // namespace flag

/// Of "FROM:TO", as numbers or as dates.
std::optional<Extent> ends_in(std::string_view text, Reading reading);

/// Every combination of some values of some inputs, the first varying fastest.
class InputGrid {
 public:
  /// From --grid and --at. The model must outlive it.
  InputGrid(const Arguments& arguments, const Model& model);

  /// The inputs that vary.
  [[nodiscard]] std::vector<std::size_t> inputs() const;
  /// Their columns.
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] std::size_t size() const { return size_; }
  /// How many points pass before any input but the first changes.
  [[nodiscard]] std::size_t run() const {
    return varied_.empty() ? 1 : varied_.front().values.size();
  }
  [[nodiscard]] Points points(std::size_t first, std::size_t count) const;
  /// All its points, as values to give to other rows.
  [[nodiscard]] Scenarios scenarios() const;

 private:
  struct Values {
    std::size_t input;
    std::vector<double> values;
    std::optional<double> utc_offset = {};  ///< Of dates that were typed.
  };

  void set(Points& points, std::size_t point, std::size_t input, double value) const;

  const Schema& schema_;
  std::vector<Values> varied_, fixed_;
  std::size_t size_ = 1;
};

}  // namespace basisfit
