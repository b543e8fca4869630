#include "cli/tables/path_table.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/tables/list.h"
#include "support/text.h"

namespace basisfit {
namespace {

/// The path's columns before the weights, with their values at one step.
std::vector<std::pair<std::string, Wide>> path_statistics(const Statistics& s) {
  std::vector<std::pair<std::string, Wide>> columns{
      {"lambda", s.lambda}, {"nonzero", s.nonzero}, {"df", s.df},  {"mse", s.mse},
      {"r2", s.r2},         {"aic", s.aic},         {"bic", s.bic}};
  for (const auto& [name, value] : {std::pair{"cv_mse", s.cv_mse},
                                    {"cv_se", s.cv_se},
                                    {"loo_mse", s.loo_mse},
                                    {"test_mse", s.test_mse}}) {
    if (value) columns.emplace_back(name, *value);
  }
  return columns;
}

std::vector<std::string> with_sweep(const Sweep& sweep, std::vector<std::string> header) {
  if (!sweep.values.empty()) header.insert(header.begin(), sweep.key);
  return header;
}

void write_wide(Output& output, const TableStyle& style, const FitRequest& request,
                const std::vector<RegularizationPath>& by_basis) {
  const bool sweeps = !request.sweep.values.empty();
  const std::size_t first_term = by_basis.front().first_printed;
  const std::size_t end_term = sweeps ? 0 : by_basis.front().names.size();
  std::vector<std::string> header;
  for (auto& column : path_statistics(by_basis.front().points.front().statistics)) {
    header.push_back(std::move(column.first));
  }
  const std::size_t statistics = header.size() + (sweeps ? 1 : 0);
  for (std::size_t j = first_term; j < end_term; ++j) header.push_back(by_basis.front().names[j]);

  TableWriter table(output, with_sweep(request.sweep, std::move(header)), style);
  table.fit_to_terminal(statistics);
  for (std::size_t k = 0; k < by_basis.size(); ++k) {
    for (const PathPoint& point : by_basis[k].points) {
      RowBatch row = table.batch();
      if (sweeps) row.number(request.sweep.values[k]);
      for (const auto& column : path_statistics(point.statistics)) row.wide_number(column.second);
      for (std::size_t j = first_term; j < end_term; ++j) row.number(point.weights[j]);
      row.end_row();
      table.write(std::move(row));
    }
  }
  table.finish();
  if (table.columns_left_out() == 0) return;
  output.write(fmt::format(
      "\nLeft out for lack of room: the weights of {}. See them with --long or --format csv.\n",
      counted(table.columns_left_out(), "term")));
}

void write_long(Output& output, const TableStyle& style, const Sweep& sweep,
                const std::vector<RegularizationPath>& by_basis) {
  TableWriter table(output, with_sweep(sweep, {"lambda", "term", "weight"}), style);
  for (std::size_t k = 0; k < by_basis.size(); ++k) {
    const std::vector<std::size_t> terms = ever_nonzero(by_basis[k]);
    for (const PathPoint& point : by_basis[k].points) {
      RowBatch rows = table.batch();
      for (const std::size_t j : terms) {
        if (!sweep.values.empty()) rows.number(sweep.values[k]);
        rows.number(point.statistics.lambda).text(by_basis[k].names[j]).number(point.weights[j]);
        rows.end_row();
      }
      table.write(std::move(rows));
    }
  }
  table.finish();
}

}  // namespace

void write_path(Output& output, const TableStyle& style, const FitRequest& request,
                const Paths& paths, bool is_long) {
  if (is_long) return write_long(output, style, request.sweep, paths.by_basis);
  write_wide(output, style, request, paths.by_basis);
}

std::vector<std::size_t> ever_nonzero(const RegularizationPath& path) {
  std::vector<std::size_t> terms;
  for (std::size_t j = path.first_printed; j < path.names.size(); ++j) {
    const auto has_weight = [&](const PathPoint& point) { return point.weights[j] != 0; };
    if (std::ranges::any_of(path.points, has_weight)) terms.push_back(j);
  }
  return terms;
}

FitTable path_table() {
  const auto write = [](Output& output, const TableStyle& style, const FinishedFit& results) {
    write_path(output, style, results.request, results.paths, results.arguments.has(flag::kLong));
  };
  return {.name = "path",
          .help = "A row for each λ that was tried",
          .write = write,
          .flags = {flag::kLong},
          .needs_paths = true};
}

}  // namespace basisfit
