// Every product of one term of each factor, the first factor varying fastest.

#include <algorithm>
#include <memory>

#include "basis/kind.h"
#include "basis/kinds/list.h"
#include "support/error.h"

namespace basisfit {
namespace {

/// Columns of values and, for a local part, of the terms that they belong to.
struct OwnColumns {
  OwnColumns(std::size_t rows, std::size_t columns)
      : count(columns),
        values(rows * columns),
        terms(rows * columns),
        view{rows, values.data(), terms.data()} {}
  OwnColumns(OwnColumns&&) = default;

  std::size_t count;
  std::vector<double> values;
  std::vector<std::uint32_t> terms;
  TermColumns view;
};

class Product : public Part {
 public:
  explicit Product(const PartSpec& spec) {
    double count = 1;
    for (const PartSpec& factor : spec.factors) {
      factors_.push_back(find_kind(factor.kind)->build(factor));
      count *= static_cast<double>(factors_.back()->size());
    }
    require_few_terms(count, fmt::format("multiply fewer or smaller parts in {}", option::kTerms));
    size_ = static_cast<std::size_t>(count);
  }

  [[nodiscard]] std::size_t size() const override { return size_; }

  [[nodiscard]] std::optional<std::size_t> window() const override {
    std::size_t window = 1;
    for (const auto& factor : factors_) window *= factor->window().value_or(factor->size());
    return window < size_ ? std::optional(window) : std::nullopt;
  }

  // The product so far fills the first columns, and each factor multiplies them out from the last.
  void evaluate(const InputRows& x, const TermColumns& out) const override {
    if (!window()) return evaluate_densely(x, out.all_values);
    std::fill_n(out.values(0), x.size(), 1.0);
    std::fill_n(out.terms(0), x.size(), 0);
    std::size_t filled = 1, stride = 1;
    for (const auto& factor : factors_) {
      const OwnColumns own(x.size(), factor->window().value_or(factor->size()));
      factor->evaluate(x, own.view);
      const bool is_local = factor->window().has_value();
      for (std::size_t k = own.count; k-- > 0;) {
        for (std::size_t j = 0; j < filled; ++j) {
          for (std::size_t i = 0; i < x.size(); ++i) {
            out.values(k * filled + j)[i] = out.values(j)[i] * own.view.values(k)[i];
            out.terms(k * filled + j)[i] =
                out.terms(j)[i] + stride * (is_local ? own.view.terms(k)[i] : k);
          }
        }
      }
      filled *= own.count;
      stride *= factor->size();
    }
  }

  void evaluate_densely(const InputRows& x, double* columns) const override {
    multiply_out<double>(x, columns, [&](const Part& factor) {
      std::vector<double> values(x.size() * factor.size());
      factor.evaluate_densely(x, values.data());
      return values;
    });
  }

  void rounding_errors(const InputRows& x, const TermColumns& values,
                       const TermColumns& errors) const override {
    std::vector<DoubleDouble> exact(x.size() * size_);
    multiply_out<DoubleDouble>(x, exact.data(), [&](const Part& factor) {
      const OwnColumns high(x.size(), factor.size()), low(x.size(), factor.size());
      factor.evaluate_densely(x, high.view.all_values);
      factor.rounding_errors(x, high.view, low.view);
      std::vector<DoubleDouble> both(high.values.size());
      for (std::size_t k = 0; k < both.size(); ++k) both[k] = {high.values[k], low.values[k]};
      return both;
    });
    for (std::size_t k = 0; k < exact.size(); ++k) {
      errors.all_values[k] = (exact[k].high - values.all_values[k]) + exact[k].low;
    }
  }

  [[nodiscard]] Code code(std::span<const Code> x, std::span<const double> weights) const override {
    return size_ == 0 ? 0 : code_of_some(0, factors_.size(), x, weights);
  }

  [[nodiscard]] std::string name(std::size_t term, std::span<const std::string> labels,
                                 const Schema& schema) const override {
    std::string text;
    for (const auto& factor : factors_) {
      if (!text.empty()) text += '*';
      text += factor->name(term % factor->size(), labels, schema);
      term /= factor->size();
    }
    return text;
  }

  [[nodiscard]] std::vector<std::size_t> factors(std::size_t term) const override {
    std::vector<std::size_t> all;
    for (const auto& factor : factors_) {
      std::ranges::copy(factor->factors(term % factor->size()), std::back_inserter(all));
      term /= factor->size();
    }
    return all;
  }

  [[nodiscard]] bool has_unit() const override {
    return std::ranges::any_of(factors_, [](const auto& factor) { return factor->has_unit(); });
  }

  // Each factor's scales act along its own direction, and are the same across the others.
  [[nodiscard]] std::optional<PartPrior> prior() const override {
    if (std::ranges::none_of(factors_,
                             [](const auto& factor) { return factor->prior().has_value(); }))
      return {};
    PartPrior all{arma::ones(1, 1), arma::mat(1, 0)};
    for (const auto& factor : factors_) {
      const arma::uword count = factor->size();
      const PartPrior own =
          factor->prior().value_or(PartPrior{arma::eye(count, count), arma::mat(count, 0)});
      if (!own.constraints.is_empty())
        throw UsageError(
            fmt::format(
                "{}: an increasing or decreasing smooth cannot be in a product or a surface",
                option::kTerms),
            fmt::format("for a curve per level, use {}", option::kBy));
      all.precisions =
          arma::join_rows(arma::mat(arma::repmat(all.precisions, count, 1)),
                          arma::mat(arma::repelem(own.precisions, all.axes.n_rows, 1)));
      all.axes = arma::kron(own.axes, all.axes);
    }
    return all;
  }

 private:
  /// Of the first `count` factors: for each term of the last of them, that times the code of the
  /// rest.
  [[nodiscard]] Code code_of_some(std::size_t begin, std::size_t end, std::span<const Code> x,
                                  std::span<const double> weights) const {
    if (end == begin + 1) return factors_[begin]->code(x, weights);
    // A category goes outside, where it picks one case.
    const auto of_zeros = [&](const Part& factor) {
      return factor.code(x, std::vector<double>(factor.size()));
    };
    const bool takes_first = of_zeros(*factors_[begin])->kind == Code::Kind::by_level;
    const Part& outer = *factors_[takes_first ? begin : end - 1];
    std::vector<double> own(weights.size() / outer.size());
    std::vector<Code> rests;
    rests.reserve(outer.size());
    for (std::size_t k = 0; k < outer.size(); ++k) {
      for (std::size_t i = 0; i < own.size(); ++i)
        own[i] = weights[takes_first ? i * outer.size() + k : k * own.size() + i];
      rests.push_back(takes_first ? code_of_some(begin + 1, end, x, own)
                                  : code_of_some(begin, end - 1, x, own));
    }
    if (const Code none = of_zeros(outer); none->kind == Code::Kind::by_level) {
      rests.insert(rests.begin(), none->operands.size() - rests.size(), 0.0);
      return Code::by_level(none->input, std::move(rests));
    }
    std::vector<double> unit(outer.size());
    for (std::size_t k = 0; k < outer.size(); ++k) {
      unit[k] = 1;
      rests[k] = outer.code(x, unit) * rests[k];
      unit[k] = 0;
    }
    return Code::sum(std::move(rests));
  }

  template <class Number, class Columns>
  void multiply_out(const InputRows& x, Number* product, const Columns& columns_of) const {
    if (size_ == 0) return;
    const std::size_t rows = x.size();
    std::fill_n(product, rows, Number{1});
    std::size_t filled = 1;
    for (const auto& factor : factors_) {
      const std::vector<Number> own = columns_of(*factor);
      for (std::size_t k = factor->size(); k-- > 0;) {
        for (std::size_t j = 0; j < filled; ++j) {
          for (std::size_t i = 0; i < rows; ++i) {
            product[(k * filled + j) * rows + i] = product[j * rows + i] * own[k * rows + i];
          }
        }
      }
      filled *= factor->size();
    }
  }

  std::vector<std::unique_ptr<Part>> factors_;
  std::size_t size_ = 0;
};

}  // namespace

BasisKind product_kind() {
  return {.name = "product", .build = build<Product>, .joint = true, .offered = Offered::nowhere};
}

}  // namespace basisfit
