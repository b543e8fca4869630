#include "model/questions/averages.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace basisfit {
namespace {

/// The first two derivatives of a prediction by η.
std::pair<double, double> slopes_by_eta(const Schema& schema, double mean) {
  const Link link = schema.log_target ? Link::log : schema.loss->link();
  if (link == Link::identity) return {1, 0};
  if (link == Link::log) return {mean, mean};
  return {mean * (1 - mean), mean * (1 - mean) * (1 - 2 * mean)};
}

}  // namespace

Averages::Averages(const Predictor& predictor, Scenarios scenarios,
                   const std::optional<std::string>& slope_by)
    : predictor_(predictor),
      scenarios_(std::move(scenarios)),
      derived_(predictor.model().schema),
      anchored_(predictor.model().basis, predictor.model().anchor),
      values_(scenarios_.points.size()),
      gradients_(predictor.model().working_weights.size(), values_.size(), arma::fill::zeros) {
  const Schema& schema = predictor.model().schema;
  if (slope_by) slopes_.emplace(predictor.model(), *slope_by);
  for (std::size_t j = read_inputs(schema).size(); j < schema.inputs.size(); ++j) {
    const std::vector<std::size_t> operands = with_operands(schema, {j});
    if (std::ranges::find_first_of(operands, scenarios_.places) != operands.end())
      changed_.push_back(j);
  }
}

// A category of very many levels gets an entry per row, and not one per level.
void Averages::Sums::add_rows(const MixedMatrix& z, const arma::vec& factors) {
  const arma::rowvec of_dense = factors.t() * z.dense;
  for (arma::uword k = 0; k < of_dense.n_elem; ++k)
    gradient.emplace_back(z.column_of(k), of_dense[k]);
  std::vector<double> by_term(z.width < z.local.n_elem ? z.width : 0);
  for (arma::uword k = 0; k < z.local.n_cols; ++k) {
    for (arma::uword i = 0; i < z.rows(); ++i) {
      const arma::uword term = z.local_columns.at(i, k);
      (by_term.empty() ? gradient.emplace_back(term, 0).second : by_term[term]) +=
          factors[i] * z.local.at(i, k);
    }
  }
  for (std::size_t term = 0; term < by_term.size(); ++term)
    gradient.emplace_back(term, by_term[term]);
}

void Averages::set_inputs(std::vector<double>& cells, std::size_t stride,
                          std::size_t scenario) const {
  const double* const point = scenarios_.points[scenario];
  for (std::size_t first = 0; first < cells.size(); first += stride) {
    for (const std::size_t place : scenarios_.places) cells[first + place] = point[place];
    for (const std::size_t j : changed_) derived_.apply(&cells[first], j);
  }
}

// With the prediction m(η), its slope is m′·ηₓ. Their gradients are m′·z and m″·ηₓ·z + m′·zₓ.
Averages::Sums Averages::sums_of(const DesignBlock& block, const arma::vec& weights) const {
  const Model& model = predictor_.model();
  const std::vector<Prediction> predictions = predictor_.predict(block);
  arma::vec values(weights.n_elem), first(weights.n_elem), second(weights.n_elem);
  for (arma::uword i = 0; i < weights.n_elem; ++i) {
    values[i] = predictions[i].as_reported().value;
    std::tie(first[i], second[i]) = slopes_by_eta(model.schema, values[i]);
  }
  if (values.has_nan()) return {NAN};

  Sums sums;
  if (slopes_) {
    const MixedMatrix of_terms = slopes_->of_terms(block);
    const arma::vec of_eta =
        of_terms.times(model.working_weights.data()) + slopes_->of_offset(block);
    sums.add_rows(of_terms, weights % first);
    values = first % of_eta;
    first = second % of_eta;
  }
  sums.add_rows(anchored_(block.terms), weights % first);
  for (arma::uword i = 0; i < weights.n_elem; ++i) sums.value += Wide{weights[i]} * values[i];
  return sums;
}

Collect Averages::add(const DesignBlock& block, std::span<const Prediction> predictions) {
  const Model& model = predictor_.model();
  const std::size_t stride = block.inputs.stride;
  std::vector<double> cells, weights;
  for (std::size_t i = 0; i < predictions.size(); ++i) {
    if (std::isnan(predictions[i].as_reported().value) || !(block.weights[i] > 0)) continue;
    cells.insert(cells.end(), block.inputs[i], block.inputs[i] + stride);
    weights.push_back(block.weights[i]);
  }
  if (weights.empty()) return {};
  std::vector<std::uint32_t> rows(weights.size());
  std::iota(rows.begin(), rows.end(), 0);
  const InputRows inputs{cells.data(), stride, rows, nullptr, block.inputs.averaged_by};
  const auto lacks_value = [&](std::size_t j) { return arma::vec(inputs.column(j)).has_nan(); };

  std::vector<Sums> all(values_.size(), {NAN});
  for (std::size_t scenario = 0; scenario < all.size(); ++scenario) {
    set_inputs(cells, stride, scenario);
    if (std::ranges::any_of(changed_, lacks_value)) continue;
    DesignBlock changed{model.basis.evaluate(inputs), {}, {}, {}, 0, inputs};
    if (const auto offset = offset_input(model.schema)) changed.offsets = inputs.column(*offset);
    all[scenario] = sums_of(changed, weights);
  }
  return
      [this, all = std::move(all), weight = std::reduce(weights.begin(), weights.end(), Wide{0})] {
        weight_ += weight;
        for (std::size_t scenario = 0; scenario < all.size(); ++scenario) {
          values_[scenario] += all[scenario].value;
          for (const auto& [term, value] : all[scenario].gradient)
            gradients_.at(term, scenario) += value;
        }
      };
}

std::vector<Quantity> Averages::means() const {
  std::vector<Quantity> means(values_.size());
  for (std::size_t k = 0; k < means.size(); ++k)
    means[k] = {static_cast<double>(values_[k] / weight_),
                gradients_.col(k) / static_cast<double>(weight_)};

  // The levels of a shrunk category are a sample of many, as in a mixed model. Without their
  // weights' share in the gradient, the error is that of a mean over all such levels.
  const Model& model = predictor_.model();
  const auto is_sampled = [&](const PartSpec& factor) {
    return factor.is_category() && std::ranges::count(scenarios_.places, factor.inputs.front()) +
                                           std::ranges::count(changed_, factor.inputs.front()) ==
                                       0;
  };
  for (const PartTerms& part : model.basis.boundaries()) {
    const PartSpec& spec = model.basis.specs()[part.spec];
    if (!spec.is_shrunk() || std::ranges::none_of(spec.leaves(), is_sampled)) continue;
    for (Quantity& mean : means)
      mean.gradient.subvec(part.first, arma::size(part.count, 1)).zeros();
  }
  return means;
}

std::vector<Answer> Averages::answers(double level) const {
  const Schema& schema = predictor_.model().schema;
  const DeltaMethod answer_for(predictor_.model(), level);
  std::vector<Answer> all;
  for (const Quantity& mean : means()) {
    Answer& answer = all.emplace_back(answer_for(mean));
    if (slopes_) continue;
    answer.lower = std::max(answer.lower, in_units_of_target(schema, -HUGE_VAL));
    answer.upper = std::min(answer.upper, in_units_of_target(schema, HUGE_VAL));
  }
  return all;
}

}  // namespace basisfit
