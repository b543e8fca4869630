#include "cli/tables/path_table.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/tables/each_table.h"
#include "cli/tables/list.h"
#include "support/text.h"

namespace basisfit {
namespace {

/// The path's columns before the weights, with their values at one step.
std::vector<std::pair<std::string, Wide>> path_statistics(const Statistics& s, bool has_test) {
  const bool is_of_loss = s.loss.has_value();
  const std::string error = is_of_loss ? "loss" : "mse";
  std::vector<std::pair<std::string, Wide>> columns{
      {"lambda", s.lambda}, {"nonzero", s.nonzero}, {"df", s.df},  {error, s.loss.value_or(s.mse)},
      {"r2", s.r2},         {"aic", s.aic},         {"bic", s.bic}};
  for (const auto& [name, value] : {std::pair{"cv_" + error, is_of_loss ? s.cv_loss : s.cv_mse},
                                    {"cv_se", s.cv_se},
                                    {"loo_mse", s.loo_mse},
                                    {"log_evidence", s.log_evidence}}) {
    if (value) columns.emplace_back(name, *value);
  }
  if (has_test)
    columns.emplace_back("test_" + error, (is_of_loss ? s.test_loss : s.test_mse).value_or(NAN));
  return columns;
}

std::vector<std::string> with_sweep(const Sweep& sweep, std::vector<std::string> header) {
  if (!sweep.values.empty()) header.insert(header.begin(), sweep.key);
  return header;
}

void write_wide(Output& output, const TableStyle& style, const FitRequest& request,
                const ManyFits& fits) {
  const auto has_test_set = [](const auto& one) {
    return one && one->paths.by_basis.front().points.front().statistics.test_mse;
  };
  const bool has_test = std::ranges::any_of(fits.results, has_test_set);
  const RegularizationPath& first = (*std::ranges::find_if(fits.results, [](const auto& one) {
                                      return one != nullptr;
                                    }))->paths.by_basis.front();
  const bool sweeps = !request.sweep.values.empty();
  const std::size_t terms = sweeps ? 0 : first.names.size() - first.first_printed;
  std::vector<std::string> header;
  for (auto& column : path_statistics(first.points.front().statistics, has_test))
    header.push_back(std::move(column.first));
  const std::size_t statistics = fits.names.header().size() + header.size() + (sweeps ? 1 : 0);
  header.insert(header.end(), first.names.end() - static_cast<std::ptrdiff_t>(terms),
                first.names.end());

  TableWriter table =
      table_of_fits(output, style, fits.names, with_sweep(request.sweep, std::move(header)));
  table.fit_to_terminal(statistics);
  write_each_fit(table, fits.names, [&](std::size_t fit, const FitRowsOut& out) {
    for (std::size_t k = 0; fits.results[fit] && k < fits.results[fit]->paths.by_basis.size();
         ++k) {
      for (const PathPoint& point : fits.results[fit]->paths.by_basis[k].points) {
        RowBatch row = out.batch();
        if (sweeps) row.number(request.sweep.values[k]);
        for (const auto& column : path_statistics(point.statistics, has_test))
          row.wide_number(column.second);
        for (const double weight : std::span(point.weights).last(terms)) row.number(weight);
        row.end_row();
        out.write(std::move(row));
      }
    }
  });
  if (table.columns_left_out() == 0) return;
  output.write(fmt::format(
      "\nLeft out for lack of room: the weights of {}. See them with --long or --format csv.\n",
      counted(table.columns_left_out(), "term")));
}

void write_long(const FitRowsOut& table, const Sweep& sweep,
                const std::vector<RegularizationPath>& by_basis) {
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
}

}  // namespace

void write_path(Output& output, const TableStyle& style, const FitRequest& request,
                const ManyFits& fits, bool is_long) {
  if (!is_long) return write_wide(output, style, request, fits);
  TableWriter table = table_of_fits(output, style, fits.names,
                                    with_sweep(request.sweep, {"lambda", "term", "weight"}));
  write_each_fit(table, fits.names, [&](std::size_t fit, const FitRowsOut& out) {
    if (fits.results[fit]) write_long(out, request.sweep, fits.results[fit]->paths.by_basis);
  });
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
  const auto write = [](Output& output, const TableStyle& style, const FinishedFits& results) {
    write_path(output, style, *results.request, *results.fits, results.arguments.has(flag::kLong));
  };
  return {.name = "path",
          .help = "A row for each λ that was tried",
          .write = write,
          .flags = {flag::kLong},
          .needs_paths = true};
}

}  // namespace basisfit
