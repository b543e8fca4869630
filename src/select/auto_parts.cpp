#include "select/auto_parts.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "basis/learn.h"
#include "design/scan.h"
#include "estimate/estimator.h"
#include "inference/loss_sums.h"
#include "inference/residuals.h"
#include "select/pair_screen.h"
#include "summary/summarize.h"
#include "support/messages.h"
#include "support/text.h"

namespace basisfit {
namespace {

constexpr double kMostRowsToChooseOn = 40'000;
constexpr std::size_t kMostInputsInPairs = 60;
/// The evidence need not be at its very peak to tell which parts help.
constexpr double kRoughTolerance = 0.3;
/// Each round adds some pairs and refines some parts, and is kept if it lowers the errors.
constexpr int kMostRounds = 5;
constexpr std::size_t kFewestTerms = 4;
constexpr std::size_t kPairsPerRound = 8, kPairsAfterFailure = 2, kPairsPerInput = 3;
/// A fit takes time in the cube of its terms.
constexpr double kMostAutoTerms = 1400, kMostTermsOfPair = 400;
/// A part whose df are this share of its terms has used up its knots.
constexpr double kFullCurve = 0.6, kFullSurface = 0.4;

/// One input of a part. A number has a smooth with this count.
struct AutoFactor {
  std::size_t input, count;
};
using AutoPart = std::vector<AutoFactor>;

/// Each input as a formula has to write it, to mean the same without the flags of this run.
std::vector<std::string> written_inputs(const Dataset& dataset) {
  std::vector<std::string> names;
  for (const Input& input : dataset.schema().inputs) {
    Table& table = dataset.table();
    const bool is_factor = input.is_category() && !input.is_derived() &&
                           table.kind(table.find(input.column())) != ColumnKind::text;
    const std::string name = formula_word(input.name);
    names.push_back(is_factor ? "factor(" + name + ")" : name);
  }
  return names;
}

PartRequest request_for(const AutoPart& part, const Schema& schema,
                        const std::vector<std::string>& names) {
  PartRequest product{"product", {}, {}};
  for (const auto [j, count] : part) {
    const Input& input = schema.inputs[j];
    const std::string& name = names[j];
    product.name += product.name.empty() ? "shrink(" : ":";
    product.name +=
        input.is_category() ? name : fmt::format("smooth({}, ranks, count={})", name, count);
    product.factors.push_back({input.is_category() ? "linear" : "smooth", {j}, {{"shrink", {1}}}});
    if (!input.is_category())
      product.factors.back().settings.insert(
          {{"ranks", {1}}, {"count", {static_cast<double>(count)}}});
  }
  product.factors.front().name = product.name += ')';
  return part.size() == 1 ? product.factors.front() : product;
}

/// Some parts, fitted to the rows that are chosen on.
struct AutoFit {
  std::vector<AutoPart> parts;
  std::vector<double> df = {}, terms = {};  ///< Per part.
  std::vector<double> errors = {};          ///< Per row, √v times its leave-one-out error.
  /// For a family: its last model, and the roots of those errors' deviances, which compare fits.
  std::shared_ptr<const Model> model = {};
  std::vector<double> deviances = {};
  arma::vec log_scales = {};
};

struct Numbers {
  std::vector<double> values, deviances;
  void operator+=(const Numbers& more) {
    deviances.insert(deviances.end(), more.deviances.begin(), more.deviances.end());
    values.insert(values.end(), more.values.begin(), more.values.end());
  }
};

class PartChooser {
 public:
  PartChooser(const Dataset& dataset, BasisRequest request)
      : request_(std::move(request)),
        survey_(take_survey(dataset, numbers_of(dataset.schema()))),
        names_(written_inputs(dataset)),
        rows_(thinned(dataset)) {
    request_.is_auto = false;
    if (request_.keep_baseline) objective_.intercept = Intercept::none;
  }

  BasisRequest choose() {
    const std::size_t count = rows_count_ < 1000 ? 8 : (rows_count_ < 5000 ? 12 : 24);
    std::vector<AutoPart> parts;
    for (std::size_t j = 0; j < survey_.schema.inputs.size(); ++j) {
      if (request_.given.empty() ? std::ranges::count(request_.absorbed, j) == 0
                                 : std::ranges::count(request_.open, j) > 0)
        parts.push_back({{j, count}});
    }
    AutoFit best = fitted(parts, nullptr);
    const PairScreen screen = screen_for(best);
    drop_idle(best);
    for (int round = 0, failures = 0; round < kMostRounds && failures < 2; ++round) {
      const std::vector<AutoPart> more =
          extended(best, screen, failures == 0 ? kPairsPerRound : kPairsAfterFailure);
      if (more.empty()) break;
      AutoFit next = fitted(more, &best);
      drop_idle(next);
      if (is_better(next, best)) {
        best = std::move(next);
      } else {
        ++failures;
      }
    }
    // An input of a pair keeps a part of its own, which shows its effect.
    std::set<std::size_t> in_pairs;
    for (const AutoPart& part : best.parts) {
      for (std::size_t k = 0; part.size() > 1 && k < part.size(); ++k)
        in_pairs.insert(part[k].input);
    }
    for (const AutoPart& part : best.parts) {
      if (part.size() == 1) in_pairs.erase(part.front().input);
    }
    for (const std::size_t input : in_pairs) best.parts.push_back({{input, kFewestTerms}});
    std::ranges::stable_sort(best.parts, {}, &AutoPart::size);
    return request_with(best.parts);
  }

 private:
  static std::vector<std::size_t> numbers_of(const Schema& schema) {
    std::vector<std::size_t> numbers;
    for (std::size_t j = 0; j < schema.inputs.size(); ++j) {
      if (!schema.inputs[j].is_category()) numbers.push_back(j);
    }
    return numbers;
  }

  Dataset thinned(const Dataset& dataset) {
    RowRules rules = dataset.rules();
    rules.trial_share = std::min(1.0, kMostRowsToChooseOn / static_cast<double>(survey_.rows));
    rows_count_ = *rules.trial_share * static_cast<double>(survey_.rows);
    return dataset.with(std::move(rules)).with(survey_.schema);
  }

  [[nodiscard]] BasisRequest request_with(const std::vector<AutoPart>& parts) const {
    BasisRequest request = request_;
    request.parts = request.given;
    for (const AutoPart& part : parts)
      request.parts.push_back(request_for(part, survey_.schema, names_));
    return request;
  }

  [[nodiscard]]  /// A family takes a few rounds, which start from the model of an `earlier` fit.
  [[nodiscard]] AutoFit
  fitted(const std::vector<AutoPart>& parts, const AutoFit* earlier) {
    constexpr int kFirstRounds = 3, kLaterRounds = 2;
    if (rows_.schema().loss->family == nullptr) return one_round(parts, rows_);
    const TargetSums targets = sum_targets(rows_);
    if (!(targets.variation > 0))
      throw Error(fmt::format("{} auto: the target is the same in all rows", option::kBasis));
    objective_.has_unit_dispersion =
        !rows_.scan({.work = [](const Batch&) { return Collect(); }}).has_inner_targets;
    const auto round_after = [&](const AutoFit& last, ScaleSearchRule search) {
      return one_round(parts, with_working_rows(rows_, *last.model), std::move(search));
    };
    AutoFit fit = round_after(
        earlier != nullptr
            ? *earlier
            : one_round(parts, with_first_working_rows(rows_, static_cast<double>(targets.mean))),
        {kRoughTolerance});
    for (int round = 1; round < (earlier != nullptr ? kLaterRounds : kFirstRounds); ++round)
      fit = round_after(fit, {kRoughTolerance, fit.log_scales});
    return fit;
  }

  [[nodiscard]] AutoFit one_round(std::vector<AutoPart> parts, const Dataset& rows,
                                  ScaleSearchRule search = {kRoughTolerance}) const {
    const Basis basis = learn_basis(request_with(parts), survey_, rows_.rules().seed);
    const Specification spec(survey_.schema, basis, objective_);
    Estimator estimator(spec, factor_of_rows(rows, basis, Factorization::cholesky, true),
                        {.priors = std::move(search)});
    const arma::vec df = estimator.priors().df_by_term();

    AutoFit fit{std::move(parts)};
    const std::size_t fixed = request_.absorbed.size() + request_.given.size();
    fit.df.resize(fixed + fit.parts.size());
    fit.terms.resize(fit.df.size());
    const std::size_t demeaned = basis.demeaned() ? basis.demeaned()->place : fit.df.size();
    if (basis.demeaned()) fit.df[demeaned] = estimator.level_df();
    for (const PartTerms& part : basis.boundaries()) {
      const std::size_t k =
          part.spec + (part.spec >= demeaned ? 1 + basis.demeaned()->crossed.size() : 0);
      fit.df[k] = arma::accu(df.subvec(part.first, arma::size(part.count, 1)));
      fit.terms[k] = static_cast<double>(part.count);
    }
    for (auto* list : {&fit.df, &fit.terms})
      list->erase(list->begin(), list->begin() + static_cast<std::ptrdiff_t>(fixed));
    add_errors(fit, estimator, rows);
    if (rows.schema().loss->family == nullptr) return fit;
    fit.log_scales = estimator.priors().log_scales();
    estimator.solve({0}, Outputs::everything, {}, [&](std::size_t, const Estimate& estimate) {
      fit.model = std::make_shared<Model>(estimator.model_of(estimate));
    });
    return fit;
  }

  /// r/(1 − h), at the scales of all rows.
  static void add_errors(AutoFit& fit, Estimator& estimator, const Dataset& rows) {
    constexpr double kLeastSlack = 1e-3;
    const Axes axes = estimator.axes(0);
    const Coordinates& coordinates = estimator.coordinates(0);
    arma::mat directions = coordinates.working(axes.directions).t();
    directions.resize(directions.n_rows, directions.n_cols + 1);
    const LevelEffects* levels = estimator.level_effects();
    const auto add = [&](Numbers& errors, const DesignBlock& block) {
      MixedMatrix z = block.weighted_rows(*coordinates.anchor());
      arma::rowvec slack(z.rows(), arma::fill::ones);
      if (levels != nullptr) slack -= levels->take_from(z, block);
      const arma::mat u = z.transposed_product(directions);
      slack = arma::clamp(slack - arma::sum(arma::square(u)), kLeastSlack, 1);
      const arma::rowvec own = (z.dense.tail_cols(1).t() - axes.projection.t() * u) / slack;
      errors.values.insert(errors.values.end(), own.begin(), own.end());
      const Loss& loss = *rows.schema().loss;
      if (loss.family == nullptr) return;
      // Without the row, its η would be the working target less that error.
      const std::vector<double> targets = block.inputs.column(*rows.field_map().target);
      const auto weight = rows.field_map().weight;
      const std::vector<double> weights =
          weight ? block.inputs.column(*weight) : std::vector(targets.size(), 1.0);
      for (arma::uword i = 0; i < own.n_elem; ++i)
        errors.deviances.push_back(std::sqrt(
            weights[i] *
            loss.value({targets[i], block.targets[i] - own[i] / std::sqrt(block.weights[i])})));
    };
    Numbers all = sum_over_rows(rows, estimator.spec().basis, Numbers(), add);
    fit.errors = std::move(all.values);
    fit.deviances = std::move(all.deviances);
  }

  /// Of the inputs with the most df.
  [[nodiscard]] PairScreen screen_for(const AutoFit& additive) const {
    std::vector<std::size_t> order(additive.parts.size()), inputs;
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t k) { return additive.df[k]; });
    order.resize(std::min(order.size(), kMostInputsInPairs));
    for (const std::size_t k : order) inputs.push_back(additive.parts[k].front().input);
    std::ranges::sort(inputs);
    std::vector<std::vector<double>> values(inputs.size());
    const auto work = [&](const Batch& batch) -> Collect {
      return [&, batch] {
        for (std::size_t row = 0; row < batch.rows(); ++row) {
          for (std::size_t k = 0; batch.keys[row].role == Role::training && k < inputs.size(); ++k)
            values[k].push_back(batch.inputs(row)[inputs[k]]);
        }
      };
    };
    rows_.scan({.work = work});
    return {survey_.schema, inputs, values};
  }

  /// Leaves at least one part.
  static void drop_idle(AutoFit& fit) {
    for (std::size_t k = fit.parts.size(); k-- > 0 && fit.parts.size() > 1;) {
      if (fit.df[k] >= (fit.parts[k].size() == 1 ? 0.1 : 1)) continue;
      const auto at = static_cast<std::ptrdiff_t>(k);
      fit.parts.erase(fit.parts.begin() + at);
      fit.df.erase(fit.df.begin() + at);
      fit.terms.erase(fit.terms.begin() + at);
    }
  }

  /// The most functions of an input that the rows can tell apart.
  [[nodiscard]] double values_of(std::size_t input) const {
    if (survey_.schema.inputs[input].is_category())
      return static_cast<double>(survey_.schema.inputs[input].levels.size());
    const std::vector<double>& sample = survey_.profiles[input].sample;
    std::set<double> distinct;
    for (std::size_t i = 0; i < sample.size() && distinct.size() < 200;
         i += 1 + sample.size() / 5000)
      distinct.insert(sample[i]);
    return static_cast<double>(distinct.size() + (distinct.size() > 2 ? 2 : 0));
  }

  /// Shares this many terms out between its factors, as far as each can use them. Returns how many
  /// it then has.
  double resize(AutoPart& part, double terms) const {
    const auto is_category = [&](const AutoFactor& factor) {
      return survey_.schema.inputs[factor.input].is_category();
    };
    std::vector<AutoFactor*> order;
    for (AutoFactor& factor : part) order.push_back(&factor);
    std::ranges::stable_sort(
        order, {}, [&](const AutoFactor* f) { return is_category(*f) ? 0 : values_of(f->input); });
    double size = 1;
    for (std::size_t k = 0; k < order.size(); ++k) {
      const double most = values_of(order[k]->input);
      const double share = std::clamp(
          std::floor(std::pow(terms / size, 1 / static_cast<double>(order.size() - k)) + 1e-9), 5.0,
          100.0);
      order[k]->count = static_cast<std::size_t>(std::max(5.0, std::min(share, most))) - 1;
      size *= is_category(*order[k]) ? most : std::min(share, most);
    }
    return size;
  }

  /// The parts with finer knots where those are used up, and with some new pairs. Empty if there is
  /// nothing to try.
  std::vector<AutoPart> extended(const AutoFit& fit, const PairScreen& screen,
                                 std::size_t most_pairs) {
    double room = std::min(kMostAutoTerms, 150 + rows_count_) -
                  std::reduce(fit.terms.begin(), fit.terms.end());
    std::vector<AutoPart> parts = fit.parts;
    bool has_changed = false;
    for (std::size_t k = 0; k < parts.size(); ++k) {
      if (fit.df[k] < (parts[k].size() == 1 ? kFullCurve : kFullSurface) * fit.terms[k]) continue;
      AutoPart finer = parts[k];
      const double growth =
          resize(finer, (finer.size() == 1 ? 2 : 2.8) * fit.terms[k]) - fit.terms[k];
      if (growth <= 0 || growth > room ||
          !tried_.insert(request_for(finer, survey_.schema, names_).name).second)
        continue;
      parts[k] = finer;
      room -= growth;
      has_changed = true;
    }
    // Correlated inputs make many pairs that say the same, so each input joins few in a round.
    std::multiset<std::size_t> used;
    for (const PairScreen::Pair& pair : screen.best(fit.errors)) {
      if (used.size() == 2 * most_pairs) break;
      if (used.count(pair.first) >= kPairsPerInput || used.count(pair.second) >= kPairsPerInput)
        continue;
      AutoPart part{{pair.first, 0}, {pair.second, 0}};
      const double size = resize(part, std::clamp(rows_count_ / 20, 25.0, 64.0));
      if (size > room || size > kMostTermsOfPair ||
          !tried_.insert(request_for(part, survey_.schema, names_).name).second)
        continue;
      parts.push_back(part);
      used.insert({pair.first, pair.second});
      room -= size;
      has_changed = true;
    }
    return has_changed ? parts : std::vector<AutoPart>();
  }

  /// The squared errors must fall by more than their noise, which a few outliers cannot bring
  /// about.
  static bool is_better(const AutoFit& next, const AutoFit& before) {
    const auto sizes = [](const AutoFit& fit) {
      return arma::vec(fit.model ? fit.deviances : fit.errors);
    };
    const double unit = arma::abs(sizes(before)).max() + std::numeric_limits<double>::min();
    const arma::vec gains = arma::square(sizes(before) / unit) - arma::square(sizes(next) / unit);

    return arma::accu(gains) > arma::norm(gains);
  }

  BasisRequest request_;
  Objective objective_;
  Survey survey_;
  std::vector<std::string> names_;
  double rows_count_ = 0;
  Dataset rows_;
  std::set<std::string> tried_;
};

}  // namespace

BasisRequest choose_parts(const Dataset& dataset, BasisRequest request) {
  const Phase phase("choose the parts");
  if (dataset.schema().inputs.size() == request.absorbed.size())
    throw Error(fmt::format("{} auto has no input to choose from", option::kBasis));
  if (dataset.schema().loss->quantile) {
    throw UsageError(
        fmt::format("{} auto cannot go with {}", option::kBasis, option::kQuantile),
        fmt::format("a quantile has no likelihood to set the scale of smooths by; use {} spline",
                    option::kBasis));
  }
  return PartChooser(dataset, std::move(request)).choose();
}

}  // namespace basisfit
