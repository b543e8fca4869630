#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>
#include "model/model_set.h"
#include "report/tables/table_writer.h"

namespace basisfit {

/// A weight, an estimate or a statistic of one model.
struct NamedNumber {
  std::string name;
  Wide value;
  double std_error = NAN;
};

/// What is compared of several files of models.
struct Compared {
  std::string heading;  ///< Of the column of names.
  bool has_errors;
  std::function<std::vector<NamedNumber>(const Model&)> of;
};

Compared weights_compared(bool only_nonzero);
Compared statistics_compared();

/// A name for each file: its stem, with as many of its folders as tell it from the others.
std::vector<std::string> names_of_files(const std::vector<std::string>& paths);

/// A column for each set of models, and a row for each name that one of them has. Fits are matched
/// by group and target, and a model without groups stands beside each group. In Markdown and LaTeX,
/// the errors go below the numbers, as in a journal.
void write_side_by_side(Output& output, const TableStyle& style, std::span<const ModelSet> sets,
                        const std::vector<std::string>& names, const Compared& comparison);

}  // namespace basisfit
