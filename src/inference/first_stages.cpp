#include "inference/first_stages.h"

#include "basis/learn.h"
#include "inference/covariance.h"
#include "model/covariance_root.h"
#include "summary/summarize.h"

namespace basisfit {
namespace {

Basis with_instruments(const Dataset& rows, const BasisRequest& request, const Basis& basis) {
  std::vector<PartSpec> specs = basis.specs();
  const Basis own =
      learn_with_given_levels(rows, {request.instruments, request.zscore}).bases.front();
  if (own.has_priors())
    throw UsageError(fmt::format("{} cannot be smooth or shrunk", option::kInstruments),
                     "use spline(z)");
  specs.insert(specs.end(), own.specs().begin(), own.specs().end());
  return {rows.schema(), std::move(specs), basis.zscores(), basis.demeaned()};
}

Estimate least_squares_of(Estimator& estimator) {
  Estimate estimate;
  estimator.solve({0}, Outputs::everything, {},
                  [&](std::size_t, const Estimate& found) { estimate = found; });
  return estimate;
}

}  // namespace

arma::uvec FirstStages::endogenous_in(const Basis& basis) const {
  std::vector<arma::uword> terms;
  const std::vector<std::vector<std::size_t>> inputs = basis.inputs_by_term();
  for (std::size_t j = 0; j < inputs.size(); ++j) {
    if (std::ranges::find_first_of(inputs[j], request_.endogenous) != inputs[j].end())
      terms.push_back(j + 1);
  }
  return terms;
}

FirstStages::FirstStages(const Dataset& rows, const BasisRequest& request, Estimator& plain)
    : request_(request), joint_(with_instruments(rows, request, plain.spec().basis)) {
  const Phase phase("first stages");
  const std::size_t terms = plain.spec().size();
  const arma::uvec all_endogenous = endogenous_in(plain.spec().basis);
  endogenous_ =
      arma::intersect(all_endogenous, arma::conv_to<arma::uvec>::from(plain.elimination(0).kept()));
  Factor factor = factor_of_rows(
      rows, joint_, rows.is_shorter_than(1 << 20) ? Factorization::qr : Factorization::cholesky,
      false);
  const arma::mat r = factor.r.copy();
  arma::mat without = r;
  without.cols(all_endogenous).zeros();
  factor.r = std::move(without);
  const arma::vec shift = factor.shift;
  factor.shift(all_endogenous).zeros();
  Estimator& estimator = on_instruments_.emplace(
      spec_.emplace(plain.spec().schema, joint_, objective_), std::move(factor));
  const Elimination elimination(estimator.factor(), spec_->all_terms(),
                                spec_->unpenalized_columns.error_factors);
  const arma::uvec kept = arma::conv_to<arma::uvec>::from(elimination.kept());
  const arma::uword rank = kept.n_elem, count = arma::accu(kept >= terms);
  if (count < endogenous_.n_elem || endogenous_.is_empty()) {
    const std::size_t named = joint_.size() + 1 - terms;
    throw UsageError(
        fmt::format("there {} {} and {}{}", endogenous_.n_elem == 1 ? "is" : "are",
                    counted(endogenous_.n_elem, "endogenous term"), counted(count, "instrument"),
                    count < named ? ", not counting those that the other terms determine" : ""),
        fmt::format(
            "each such term needs an instrument that is no input; poly(x) needs poly(z) in {}",
            option::kInstruments));
  }
  if (estimator.factor().totals.rows <= rank + static_cast<std::size_t>(estimator.level_df()))
    throw Error(
        "the instruments and the other terms are as many as the rows, and so would explain any "
        "term",
        "use fewer instruments");

  arma::mat reflected = arma::join_rows(r.head_cols(terms), r.tail_cols(1));
  reflected.each_col([&](arma::vec& column) { elimination.reflect(column); });
  const arma::mat own = reflected.cols(arma::join_cols(endogenous_, arma::uvec{terms}));
  explained_ = own.rows(rank - count, rank - 1);
  left_ = own.tail_rows(own.n_rows - rank);
  find_second_stage(plain, reflected.head_rows(rank));

  Estimate estimate = least_squares_of(estimator);
  estimate.anchor = std::make_shared<arma::vec>(shift);
  of_target_ = estimator.model_of(estimate, infer(estimator, 0, 1, 1).uncertainty);
  const std::size_t levels = of_target_.basis.size() - joint_.size();
  instruments_ = kept.tail(count) + levels;
  of_terms_.zeros(endogenous_.n_elem, of_target_.working_weights.size());
  for (arma::uword k = 0; k < endogenous_.n_elem; ++k) {
    arma::vec weights(joint_.size() + 1, arma::fill::zeros);
    weights(kept) = -solve_upper(elimination.r(), arma::vec(own.col(k).head(rank)));
    weights[endogenous_[k]] = 1;
    const LevelEffects* const effects = estimator.level_effects();
    of_terms_.row(k) =
        arma::rowvec(effects != nullptr ? effects->demeaned(converted<double>(weights))
                                        : converted<double>(weights));
  }
}

void FirstStages::find_second_stage(Estimator& plain, const arma::mat& reflected) {
  const arma::uword terms = reflected.n_cols - 1;
  Factor factor = plain.factor();
  const arma::mat own = factor.r.copy();
  // The first row holds the means, which the instruments explain whole.
  arma::mat r(terms + 1, terms + 1, arma::fill::zeros), variation = reflected;
  variation.row(0) = own.row(0);
  for (const std::size_t term : plain.dropped(0)) variation.col(term).zeros();
  add_to_triangle(r, std::move(variation));
  if (r(0, 0) < 0) r.row(0) *= -1;
  factor.r = r;
  factor.is_triangular = true;
  Estimator first_try(plain.spec(), factor);
  if (first_try.dropped(0).size() > plain.dropped(0).size())
    throw Error(
        "the instruments explain nothing of some endogenous term that they do not explain of the "
        "others",
        "each such term needs an instrument of its own");
  const arma::vec weights =
      arma::join_cols(arma::vec(least_squares_of(first_try).working), arma::vec{-1});
  weights_ = weights(endogenous_);
  r.col(terms) = r.head_cols(terms) * weights.head(terms);
  r(terms, terms) = length(arma::vec(own * weights));
  factor.r = std::move(r);
  second_stage_.emplace(plain.spec(), std::move(factor));
}

FirstStageResiduals FirstStages::residuals(const Model& model) const {
  arma::uvec terms = endogenous_;
  // Absorbed levels come first.
  terms += model.basis.size() - second_stage_->spec().basis.size();
  return {terms, [this, anchored = Anchoring(of_target_.basis, of_target_.anchor)](
                     const DesignBlock& block) {
            return anchored(of_target_.basis.evaluate(block.inputs)).transposed_product(of_terms_);
          }};
}

std::pair<arma::mat, std::optional<double>> FirstStages::covariance(
    double target, const arma::vec& shares, const Statistics& statistics, const Dataset& counted,
    const std::optional<SandwichRequest>& kind) {
  Statistics own = statistics;
  own.df += static_cast<double>(instruments_.n_elem - endogenous_.n_elem);
  Model model = of_target_;
  model.working_weights = converted<double>(
      arma::vec(target * arma::vec(model.working_weights) + of_terms_.t() * shares));
  model.anchor.back() *= target;
  Uncertainty& uncertainty = model.uncertainty.value();
  uncertainty.freedom = static_cast<double>(own.rows) - own.df;
  uncertainty.sigma = length(arma::vec(left_ * arma::join_cols(-shares, arma::vec{target}))) /
                      std::sqrt(*uncertainty.freedom);
  if (kind) {
    const Dataset rows =
        counted.reweighted([target](DesignBlock& block, const Basis&) { block.targets *= target; });
    Messages().capture([&] {
      uncertainty = sandwich_uncertainty({rows, model, own, nullptr, false}, *kind);
    });
  }
  const arma::uword first = instruments_.front();
  return {working_covariance(model, first).of(instruments_ - first).covariance(),
          uncertainty.freedom_of(first, instruments_.back() + 1 - first)};
}

// Sanderson and Windmeijer's: for each term, of what the instruments do not explain of the others
// too.
double FirstStages::least_conditional_f(double freedom) const {
  const arma::uword count = endogenous_.n_elem;
  const arma::mat explained = explained_.head_cols(count);
  arma::mat inverse;
  if (!arma::inv_sympd(inverse, explained.t() * explained)) return 0;
  const arma::rowvec ratios = arma::sum(arma::square(explained * inverse)) /
                              arma::sum(arma::square(left_.head_cols(count) * inverse));
  return ratios.min() * freedom / static_cast<double>(instruments_.n_elem - count + 1);
}

void FirstStages::assess(Model& model, Statistics& statistics, const Dataset& counted,
                         const std::optional<SandwichRequest>& kind) {
  constexpr double kStrongAlone = 30, kStrongTogether = 10;
  const arma::uword count = endogenous_.n_elem;
  const auto instruments = static_cast<double>(instruments_.n_elem),
             surplus = instruments - static_cast<double>(count);
  const arma::vec residual = arma::join_cols(-weights_, arma::vec{1});
  if (surplus > 0)
    statistics.overid_p_value = f_tail(
        static_cast<double>(static_cast<Wide>(statistics.rows) *
                            arma::accu(arma::square(explained_ * residual)) / statistics.rss) /
            surplus,
        surplus, {});
  if (!model.uncertainty) return;

  const arma::mat each = arma::eye(count, count);
  arma::mat of_term;
  double least = HUGE_VAL;
  for (arma::uword k = 0; k < count; ++k) {
    arma::mat root;
    of_term = covariance(0, each.col(k), statistics, counted, kind).first;
    const arma::vec weights = of_terms_.row(k).t().eval()(instruments_);
    // With more instruments than clusters there is no such F. An exact first stage has no noise.
    least = std::min(
        least, arma::chol(root, of_term)
                   ? arma::accu(arma::square(solve_upper_transposed(root, weights))) / instruments
                   : (of_term.is_zero() ? HUGE_VAL : 0));
  }
  statistics.first_stage_f = least;
  if (count > 1)
    least = std::min(
        least, least_conditional_f(static_cast<double>(statistics.rows) - statistics.df - surplus));
  if (least >= (count == 1 ? kStrongAlone : kStrongTogether)) return;

  const arma::uvec terms = residuals(model).terms;
  model.weak = {arma::conv_to<std::vector<std::size_t>>::from(terms), {}};
  if (count > 1)
    return warn(
        fmt::format("the instruments are too weak to tell the endogenous terms apart (an F of "
                    "{:.3g}), so no weight gets a test or an interval",
                    least));
  const double size = length(arma::vec(left_ * residual)) / length(arma::vec(left_.col(0))) /
                      std::sqrt(instruments);
  const auto [at_estimate, freedom] = covariance(1, weights_, statistics, counted, kind);
  const arma::mat squared = size * size * of_term,
                  mixed = covariance(1, weights_ + size, statistics, counted, kind).first -
                          at_estimate - squared;
  const arma::vec first_stage = -of_terms_.row(0).t().eval()(instruments_);
  const std::size_t term = terms.front();
  arma::vec one(model.weights.size(), arma::fill::zeros);
  one[term] = size;
  model.weak->test = {
      model.weights[term],
      printed_changes(model, one)[term],
      converted<double>(arma::vec(arma::vec(of_target_.working_weights)(instruments_) -
                                  weights_[0] * first_stage)),
      converted<double>(arma::vec(size * first_stage)),
      {converted<double>(arma::vec(at_estimate.as_col())),
       converted<double>(arma::vec(mixed.as_col())),
       converted<double>(arma::vec(squared.as_col()))},
      freedom};
  if (!(freedom > 0)) model.weak->test.reset();
  (least < kStrongTogether ? warn : note)(fmt::format(
      "the instruments of {} are weak (first_stage_f {:.3g}), so the tests and "
      "intervals of all weights are Anderson and Rubin's; std_error and t stay the usual ones, "
      "and may be too confident",
      in_quotes(model.basis.names(model.schema)[term - 1]), least));
}

}  // namespace basisfit
