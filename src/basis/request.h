#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace basisfit {

constexpr std::size_t kMostTerms = 1'000'000;

/// Numbers by name, such as degree → {3} or centers → {0, 1, 2}.
class Settings : public std::map<std::string, std::vector<double>> {
 public:
  using map::map;

  [[nodiscard]] std::optional<double> number(const std::string& key) const {
    const auto found = find(key);
    if (found == end() || found->second.size() != 1) return {};
    return found->second.front();
  }
};

/// One basis as it was asked for: poly(a, b, degree=3).
struct PartRequest {
  std::string kind;
  std::vector<std::size_t> inputs;  ///< Their places in the schema.
  Settings settings;
  std::string name = {};                  ///< As it was written.
  std::vector<PartRequest> factors = {};  ///< Of a "product", which has no inputs of its own.
};

/// For requests or specs.
template <class Parts, class Visit>
void for_each_input(Parts& parts, const Visit& visit) {
  for (auto& part : parts) {
    for (std::size_t& input : part.inputs) visit(input);
    for_each_input(part.factors, visit);
  }
}

/// Up to so many levels, indicators take no time either, and serve every request.
constexpr std::size_t kFewLevels = 200;

/// Which categories a job can have demeaned, besides the largest that is absorbed or shrunk.
struct Demeaning {
  std::size_t most_free_levels = SIZE_MAX;  ///< One that is printed, if it has more.
  bool may_cross = false;  ///< The other absorbed ones of many levels. No row then has a leverage.
};

/// The terms of a series whose weights are the mean of those of its best small models.
struct AveragedTerms {
  std::optional<double> horizon;  ///< Of the backtest that finds those.
  /// The inputs of the last value, the one before, and the mean of a season; then, if there are
  /// seasons, of the value a season ago and the one before that.
  std::vector<std::string> lags = {};
  std::string trend = {};
};

struct BasisRequest {
  /// A single part without inputs stands for every numeric input, as --basis does.
  std::vector<PartRequest> parts = {{"linear", {}, {}}};
  bool zscore = false;         ///< Not with log or fourier, which need the inputs' own units.
  bool keep_baseline = false;  ///< Without an intercept, the first category keeps every level.
  bool is_auto = false;        ///< The parts are still to be chosen from the rows.
  std::vector<std::size_t> absorbed = {};  ///< The inputs of --absorb.
  Demeaning demeaning = {};

  /// By input, the count of each smooth that states none, where the default has proved too low.
  std::map<std::size_t, double> counts = {};
  /// Parts that an automatic basis has in any case. It chooses for the inputs that are `open`, if
  /// there are such parts.
  std::vector<PartRequest> given = {};
  std::vector<std::size_t> open = {};
  std::optional<AveragedTerms> averaged = {};
  /// For two-stage least squares. The terms that are built on these inputs get the instruments.
  std::vector<std::size_t> endogenous = {};
  std::vector<PartRequest> instruments = {};
};

}  // namespace basisfit
