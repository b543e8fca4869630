#include "cli/basis_flags.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "basis/kinds.h"
#include "basis/terms.h"

namespace basisfit {
namespace {

/// Each basis setting, and the flag that gives it.
const std::map<std::string, std::string>& setting_flags() {
  static const std::map<std::string, std::string> flags{
      {"degree", "--degree"}, {"interactions", "--no-interactions"},
      {"count", "--count"},   {"centers", "--centers"},
      {"width", "--width"},   {"period", "--period"}};
  return flags;
}

bool takes(const std::string& kind, const std::string& key) {
  return std::ranges::count(find_kind(kind)->keys, key) > 0;
}

PieceRequest piece_from(const Arguments& arguments) {
  PieceRequest piece{arguments.text("--basis").value_or("linear"), {}, {}};
  for (const auto& [key, flag] : setting_flags()) {
    if (!arguments.has(flag)) continue;
    if (!takes(piece.kind, key)) {
      std::vector<std::string> kinds = kind_names();
      std::erase_if(kinds, [&, &wanted = key](const auto& kind) { return !takes(kind, wanted); });
      throw UsageError(fmt::format("{} does not apply to the {} basis", flag, piece.kind),
                       fmt::format("it goes with --basis {}", fmt::join(kinds, ", ")));
    }
    piece.settings[key] = key == "interactions" ? std::vector{0.0} : arguments.numbers(flag);
  }
  return piece;
}

std::vector<std::vector<PieceRequest>> candidates_from(const Arguments& arguments) {
  if (const auto terms = arguments.text("--terms")) {
    const std::string hint =
        "--terms names every column and its basis, as in 'poly(x, degree=3) + z'";
    arguments.exclude("--terms", {"--basis", "--inputs", "--ignore"}, hint);
    for (const auto& setting : setting_flags())
      arguments.exclude("--terms", {setting.second}, hint);
    return {parse_terms(*terms)};
  }
  const Sweep sweep = sweep_from(arguments);
  std::vector<std::vector<PieceRequest>> candidates;
  for (std::size_t k = 0; k < std::max<std::size_t>(sweep.values.size(), 1); ++k) {
    PieceRequest piece = piece_from(arguments);
    if (!sweep.values.empty()) piece.settings[sweep.key] = {sweep.values[k]};
    const std::string fault = fault_in(*find_kind(piece.kind), piece.settings, "--");
    if (!fault.empty()) throw UsageError(fault);
    candidates.push_back({std::move(piece)});
  }
  return candidates;
}

}  // namespace

FlagGroup basis_flags() {
  std::vector<std::string> kinds = kind_names();
  std::erase(kinds, "log");  // It is a term of --terms, not a basis for every column.
  return {"Basis",
          {{"--basis", "NAME",
            fmt::format("{} (default), {}", kinds.front(),
                        fmt::join(kinds.begin() + 1, kinds.end(), ", ")),
            kinds},
           {"--degree", "D", "Of poly (default: 2)"},
           {"--no-interactions", "", "Powers of each input, but no products"},
           {"--count", "M", "Functions per input (9; fourier: 3 pairs)"},
           {"--centers", "A,B", "Of gaussian and sigmoid (default: even)"},
           {"--width", "S", "Of gaussian, sigmoid, rbf (default: spacing)"},
           {"--period", "P", "Of fourier; for dates, in days"},
           {"--terms", "SUM", "A basis per column: 'poly(a, degree=3) + log(b) + c'"},
           {"--zscore-inputs", "", "Standardize the inputs before the basis"}}};
}

Sweep sweep_from(const Arguments& arguments) {
  Sweep sweep;
  for (const std::string key : {"degree", "count", "width"}) {
    if (!arguments.has("--" + key)) continue;
    std::vector<double> values = arguments.numbers("--" + key);
    if (values.size() == 1) continue;
    if (!sweep.values.empty()) {
      throw UsageError(fmt::format("--{} and --{} cannot both be lists", sweep.key, key));
    }
    sweep = {key, std::move(values)};
  }
  return sweep;
}

std::vector<BasisRequest> basis_requests(const Arguments& arguments) {
  std::vector<BasisRequest> requests;
  for (std::vector<PieceRequest>& pieces : candidates_from(arguments)) {
    for (const PieceRequest& piece : pieces) {
      if (piece.kind != "fourier" && piece.kind != "log") continue;
      arguments.refuse(
          {"--zscore-inputs"},
          fmt::format("cannot go with {}, which needs the input's own units", piece.kind));
    }
    requests.push_back(
        {std::move(pieces), arguments.has("--zscore-inputs"), arguments.has("--no-intercept")});
  }
  return requests;
}

}  // namespace basisfit
