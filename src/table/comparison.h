#pragma once

#include <string>
#include <string_view>

#include "table/block.h"
#include "table/read_options.h"

namespace basisfit {

/// A condition, ready for the cells of its column.
class Comparison {
 public:
  /// `flag` names the condition in errors. With `ignores_case`, North meets region=north.
  Comparison(const Condition& condition, ColumnKind kind, bool ignores_case, std::string_view flag);

  /// How the cells must be read.
  [[nodiscard]] Reading reading() const { return reading_; }

  /// Of a cell that is not missing.
  [[nodiscard]] bool holds(double value) const;
  [[nodiscard]] bool holds(std::string_view text) const;

 private:
  Reading reading_ = Reading::category;
  bool if_below_, if_equal_, if_above_;
  double value_ = 0;
  std::string key_;
  bool ignores_case_;
};

}  // namespace basisfit
