#include "model/explain/contributions.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "basis/kinds/list.h"
#include "design/block.h"
#include "model/predict/points.h"
#include "support/memory.h"

namespace basisfit {

void require_term_means(const Model& model) {
  if (!model.term_means.empty()) return;
  throw Error(
      "this model does not record the means of its terms, on which parts and effects are centred",
      "it was saved by an earlier release; fit it again");
}

Contributions::Contributions(const Model& model)
    : model_(model), centred_(model.working_weights.size()) {
  require_term_means(model);
  std::optional<Margins> margins;
  std::vector<std::size_t> surfaces;
  std::vector<std::pair<std::size_t, std::size_t>> pairs;
  for (const PartTerms& terms : model.basis.boundaries()) {
    const PartSpec& spec =
        parts_.emplace_back(Part{terms, model.basis.spec_of(terms, model.schema)}).spec;
    for (std::size_t j = terms.first; j < terms.first + terms.count; ++j) centred_[j] = {{j, 1}};
    if (spec.factors.empty()) continue;
    if (!margins) margins.emplace(model.basis.specs());
    if (std::ranges::all_of(
            spec.factors,
            [](const PartSpec& factor) { return factor.constants.number("first") == 0; }) &&
        spec.has_prior()) {
      surfaces.push_back(parts_.size() - 1);
      continue;
    }
    const std::vector<bool> shiftable = margins->shiftable(terms.spec);
    std::vector<TermMap> changes;
    for (std::size_t k = 0; k < shiftable.size(); ++k) {
      const PartSpec& factor = spec.factors[k];
      changes.push_back(shiftable[k] ? centring_of(factor, *margins)
                                     : change_of_factor(factor, factor));
      if (!shiftable[k] && shiftable.size() == 2) pairs.emplace_back(parts_.size() - 1, 1 - k);
    }
    std::vector<TermSum> sums = margins->express_changed(terms.spec, changes).value();
    for (std::size_t j = 0; j < terms.count; ++j) {
      sums[j].erase(0);
      centred_[terms.first + j] = std::move(sums[j]);
    }
  }
  weights_ = to_centred(arma::vec(model.working_weights));
  for (const std::size_t surface : surfaces) add_transfers(surface);
  for (const auto& [pair, own] : pairs) add_transfers_of_pair(pair, own);
}

// Each factor's terms add up to 1. So summing the means of the surface's terms over one factor
// gives the means of the others' products, and summing the terms over those gives that factor's
// own.
void Contributions::add_transfers(std::size_t surface) {
  const auto& [terms, spec] = parts_[surface];
  std::size_t stride = 1;
  for (const PartSpec& factor : spec.factors) {
    const std::size_t size = find_kind(factor.kind)->build(factor)->size(),
                      own_stride = std::exchange(stride, stride * size);
    const auto alone = std::ranges::find_if(parts_, [&](const Part& part) {
      return part.spec.factors.empty() && part.spec.inputs == factor.inputs &&
             !part.spec.is_absorbed();
    });
    if (alone == parts_.end()) continue;
    std::vector<std::vector<std::size_t>> by_own(size);
    arma::vec means(terms.count / size, arma::fill::zeros);
    for (std::size_t j = terms.first; j < terms.first + terms.count; ++j) {
      std::vector<std::size_t>& same = by_own[(j - terms.first) / own_stride % size];
      means[same.size()] += model_.term_means[j] + model_.anchor[j];
      same.push_back(j);
    }
    for (const std::vector<std::size_t>& same : by_own) {
      TermSum function;
      for (const std::size_t term : same) function[term] = 1;
      transfers_.push_back(
          {surface, static_cast<std::size_t>(alone - parts_.begin()), function, same, means});
    }
  }
}

// f(a)·b averages to f(a)·b̄, which goes to a part of a that can follow f along a's range.
void Contributions::add_transfers_of_pair(std::size_t pair, std::size_t own) {
  constexpr double kMostMisfit = 0.1;
  const auto& [terms, spec] = parts_[pair];
  const PartSpec &factor = spec.factors[own], &other = spec.factors[1 - own];
  const Input &input = model_.schema.inputs[factor.inputs.front()],
              &averaged = model_.schema.inputs[other.inputs.front()];
  const bool has_means = other.is_category()
                             ? !averaged.level_weights.empty()
                             : other.frame() && find_kind(other.kind)->build(other)->size() == 1;
  if (spec.inputs.size() != 2 || input.is_category() || input.is_derived() ||
      averaged.is_derived() || !has_means)
    return;
  const std::size_t first_level = other.is_category() ? other.whole("first") : 0;
  arma::vec shares{1.0};  // A point has a number at its mean already.
  if (other.is_category()) {
    const arma::vec weights(averaged.level_weights);
    shares = weights.tail(weights.n_elem - first_level) / arma::accu(weights);
  }
  const std::size_t size = terms.count / shares.n_elem;
  const auto term_of = [&, first = terms.first](std::size_t k, std::size_t level) {
    return first + (own == 0 ? k + level * size : level + k * shares.n_elem);
  };
  for (std::size_t part = 0; part < parts_.size(); ++part) {
    const auto& [alone, alone_spec] = parts_[part];
    if (!alone_spec.factors.empty() || alone_spec.inputs != factor.inputs) continue;
    Points points(model_.schema, factor.inputs.front(),
                  evenly_spaced(input.extent.low, input.extent.high, 100 + 3 * alone.count));
    if (other.is_category())
      points.set_all(other.inputs.front(),
                     std::vector(points.size(), static_cast<double>(first_level)));
    const MixedMatrix z = points.terms(model_.basis);
    arma::mat columns(points.size(), alone.count + size), weights;
    for (std::size_t j = 0; j < columns.n_cols; ++j) {
      const std::vector<std::pair<arma::uword, double>> one{
          {j < alone.count ? alone.first + j : term_of(j - alone.count, 0), 1}};
      columns.col(j) = z.sum_of_columns(one);
    }
    columns.each_row() -= arma::mean(columns);
    const arma::mat given = columns.head_cols(alone.count), wanted = columns.tail_cols(size);
    if (!columns.is_finite() ||
        !arma::solve(weights, given, wanted, arma::solve_opts::force_approx) ||
        arma::norm(wanted - given * weights, "fro") > kMostMisfit * arma::norm(wanted, "fro"))
      continue;
    for (std::size_t k = 0; k < size; ++k) {
      Transfer& transfer = transfers_.emplace_back(Transfer{pair, part, {}, {}, shares});
      for (std::size_t j = 0; j < alone.count; ++j)
        transfer.function[alone.first + j] = weights(j, k);
      for (std::size_t level = 0; level < shares.n_elem; ++level)
        transfer.terms.push_back(term_of(k, level));
    }
    return;
  }
}

// The means of a factor's terms are known if the model spans them, and otherwise only those of a
// category and of an input itself. The rest do not depend on an origin anyway.
TermMap Contributions::centring_of(const PartSpec& factor, const Margins& margins) const {
  TermMap map = change_of_factor(factor, factor);
  const Input& input = model_.schema.inputs[factor.inputs.front()];
  std::vector<Quad> means;
  if (const auto sums = margins.express({&factor, 1})) {
    for (const TermSum& sum : *sums) {
      Quad& mean = means.emplace_back(0);
      for (const auto& [term, value] : sum)
        mean += value * (Quad{model_.term_means[term]} + model_.anchor[term]);
    }
  } else if (factor.is_category()) {
    const std::vector<double>& weights = input.level_weights;
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (std::size_t level = factor.whole("first"); level < weights.size(); ++level)
      means.push_back(weights[level] / total);
  } else if (const auto frame = factor.frame(); frame && input.mean && map.size > 1) {
    const double mean = model_.basis.zscores().mean.empty() ? *input.mean : 0;
    means.push_back((mean - frame->origin.front()) / frame->unit.front());
  }
  for (std::size_t j = 0; j < means.size(); ++j) map.entries.emplace_back(0, j + 1, -means[j]);
  return map;
}

// Each centred term is its own working term plus earlier ones.
arma::mat Contributions::to_centred(arma::mat weights) const {
  for (std::size_t j = centred_.size(); j-- > 1;) {
    for (const auto& [term, value] : centred_[j]) {
      if (term != j) weights.row(term) -= static_cast<double>(value) * weights.row(j);
    }
  }
  return weights;
}

double Contributions::mean() const {
  return model_.anchor.back() +
         arma::dot(arma::vec(model_.working_weights), arma::vec(model_.term_means));
}

TermSum Contributions::sum_of(std::size_t part) const {
  TermSum sum;
  const PartTerms& terms = parts_[part].terms;
  for (std::size_t j = terms.first; j < terms.first + terms.count; ++j) {
    for (const auto& [term, value] : centred_[j]) sum[term] += value * weights_[j];
  }
  for (const auto& [from, to, function, same, shares] : transfers_) {
    if (from != part && to != part) continue;
    const double weight = arma::dot(shares, weights_(arma::conv_to<arma::uvec>::from(same)));
    for (const auto& [term, value] : function) sum[term] += value * (to == part ? weight : -weight);
  }
  return sum;
}

arma::vec Contributions::about_its_mean(const TermSum& sum, const MixedMatrix& z) const {
  std::vector<std::pair<arma::uword, double>> weights;
  double mean = 0;
  for (const auto& [term, value] : sum) {
    mean += weights.emplace_back(term, static_cast<double>(value)).second * model_.term_means[term];
  }
  return z.sum_of_columns(weights) - mean;
}

arma::vec Contributions::of(std::span<const std::size_t> parts, const MixedMatrix& z) const {
  arma::vec sum(z.rows(), arma::fill::zeros);
  for (const std::size_t part : parts) sum += about_its_mean(sum_of(part), z);
  return sum;
}

arma::vec Contributions::std_errors(std::span<const std::size_t> parts, const MixedMatrix& z,
                                    const CovarianceRoot& covariance) const {
  const auto gain_by = [&](const Transfer& transfer) {
    return static_cast<double>(std::ranges::count(parts, transfer.to) -
                               std::ranges::count(parts, transfer.from));
  };
  if (parts.size() == 1 && parts_[parts[0]].spec.factors.empty() &&
      std::ranges::none_of(transfers_, gain_by)) {
    const PartTerms& terms = parts_[parts[0]].terms;
    // Row by row, so that a category of many levels needs no square matrix.
    const arma::span own(terms.first, terms.first + terms.count - 1);
    const arma::vec means = arma::vec(model_.term_means)(own);
    arma::mat factor(covariance.factor.n_cols, z.width, arma::fill::zeros);
    factor.cols(own) = covariance.factor.rows(own).t();
    factor.col(0) = -factor.cols(own) * means;
    CovarianceRoot root{z.transposed_product(factor).t(), covariance.signs};
    if (covariance.independent.is_empty()) return root.std_errors();
    // Σ s²·(z − mean)² for indicators, whose squares are themselves.
    arma::vec squares(z.width, arma::fill::zeros);
    squares(own) = arma::square(covariance.independent(own));
    squares(0) = arma::dot(squares(own), arma::square(means));
    squares(own) %= 1 - 2 * means;
    root.independent = arma::sqrt(arma::clamp(z.times(squares.memptr()), 0, HUGE_VAL));
    if (covariance.independent(own).min() < 0) root.independent *= -1;  // Their mean is blind too.
    return root.std_errors();
  }
  std::vector<arma::uword> terms;
  for (const std::size_t part : parts) {
    for (std::size_t j = 0; j < parts_[part].terms.count; ++j)
      terms.push_back(parts_[part].terms.first + j);
  }
  CovarianceRoot own = covariance.of(terms).spelled_out();
  arma::mat columns(z.rows(), terms.size());
  for (std::size_t j = 0; j < terms.size(); ++j)
    columns.col(j) = about_its_mean(centred_[terms[j]], z);
  own.factor = columns * own.factor;
  for (const Transfer& transfer : transfers_) {
    if (gain_by(transfer) == 0) continue;

    own.factor.head_cols(covariance.factor.n_cols) +=
        gain_by(transfer) * about_its_mean(transfer.function, z) *
        (transfer.shares.t() *
         covariance.factor.rows(arma::conv_to<arma::uvec>::from(transfer.terms)));
  }
  return own.std_errors();
}

CovarianceRoot Contributions::covariance() const {
  CovarianceRoot root = working_covariance(model_);
  root.factor = to_centred(std::move(root.factor));
  return root;
}

RowStatistics contributions_of(const Model& model) {
  const auto contributions = std::make_shared<Contributions>(model);
  RowStatistics columns{{"(mean)"}};
  // Each part as weights on z, so that a block costs one product however many levels there are.
  require_memory(16.0 * contributions->parts().size() * model.working_weights.size(),
                 spelled(option::kContributions), "use fewer parts");
  arma::mat weights(1 + contributions->parts().size(), model.working_weights.size(),
                    arma::fill::zeros);
  weights(0, 0) = contributions->mean();
  for (std::size_t part = 0; part < contributions->parts().size(); ++part) {
    columns.names.push_back(contributions->parts()[part].spec.name);
    for (const auto& [term, value] : contributions->sum_of(part)) {
      weights(1 + part, term) += static_cast<double>(value);
      weights(1 + part, 0) -= static_cast<double>(value) * model.term_means[term];
    }
  }
  if (offset_input(model.schema)) columns.names.push_back(model.schema.inputs.back().name);
  columns.of = [&model, weights](const DesignBlock& block) -> arma::mat {
    const arma::mat parts =
        shifted(block.terms, {}, model.anchor.data()).transposed_product(weights).t();
    return block.offsets.is_empty() ? parts : arma::join_rows(parts, block.offsets);
  };
  return columns;
}

}  // namespace basisfit
