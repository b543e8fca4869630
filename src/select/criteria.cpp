#include "select/criteria.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "support/messages.h"

namespace basisfit {
namespace {

/// The point with the least key.
template <class Key>
Choice least(const std::vector<RegularizationPath>& by_basis, const Key& key) {
  Choice best;
  for (std::size_t path = 0; path < by_basis.size(); ++path) {
    for (std::size_t point = 0; point < by_basis[path].points.size(); ++point) {
      if (key(Choice{path, point}) < key(best)) best = {path, point};
    }
  }
  return best;
}

}  // namespace

std::string name_of(Criterion criterion) {
  switch (criterion) {
    case Criterion::cv:
      return "cv";
    case Criterion::cv1se:
      return "cv1se";
    case Criterion::loo:
      return "loo";
    case Criterion::aic:
      return "aic";
    case Criterion::bic:
      return "bic";
    case Criterion::evidence:
      return "evidence";
  }
  return {};
}

std::string score_name(const Statistics& statistics, Criterion criterion) {
  switch (criterion) {
    case Criterion::cv:
    case Criterion::cv1se:
      return statistics.cv_loss ? "cv_loss" : "cv_mse";
    case Criterion::loo:
      return "loo_mse";
    case Criterion::aic:
    case Criterion::bic:
      return name_of(criterion);
    case Criterion::evidence:
      return "log_evidence";
  }
  return {};
}

Wide score_of(const Statistics& statistics, Criterion criterion) {
  switch (criterion) {
    case Criterion::cv:
    case Criterion::cv1se:
      return statistics.cv_loss.value_or(statistics.cv_mse.value());
    case Criterion::loo:
      return statistics.loo_mse.value();
    case Criterion::aic:
      return statistics.aic;
    case Criterion::bic:
      return statistics.bic;
    case Criterion::evidence:
      return statistics.log_evidence.value_or(NAN);
  }
  return NAN;
}

Wide badness_of(const Statistics& statistics, Criterion criterion) {
  const Wide score = score_of(statistics, criterion);
  if (std::isnan(score)) return HUGE_VALL;
  return criterion == Criterion::evidence ? -score : score;
}

Choice choose(const std::vector<RegularizationPath>& by_basis, Criterion criterion) {
  const auto at = [&](Choice choice) -> const Statistics& {
    return by_basis[choice.basis].points[choice.point].statistics;
  };
  const auto score = [&](Choice choice) { return badness_of(at(choice), criterion); };
  const auto terms = [&](Choice choice) { return by_basis[choice.basis].terms; };
  const Choice best = least(by_basis, [&](Choice choice) {
    return std::tuple(score(choice), terms(choice), -at(choice).lambda);
  });
  if (criterion != Criterion::cv1se) return best;

  // The simplest fit that is nearly as good: λ is compared within the best basis, if it varies.
  const Wide limit = score(best) + at(best).cv_se.value();
  const bool lambda_varies = by_basis[best.basis].points.size() > 1;
  return least(by_basis, [&](Choice choice) {
    const bool out = score(choice) > limit || (lambda_varies && choice.basis != best.basis);
    return std::tuple(out, terms(choice), lambda_varies ? -at(choice).lambda : 0, score(choice));
  });
}

void warn_of_end(const RegularizationPath& path, std::size_t point) {
  const auto lambda_of = [](const PathPoint& one) { return one.statistics.lambda; };
  const double lowest = lambda_of(*std::ranges::min_element(path.points, {}, lambda_of));
  const double highest = lambda_of(*std::ranges::max_element(path.points, {}, lambda_of));
  const double lambda = lambda_of(path.points[point]);
  if (lowest == highest || lambda == 0 || std::isinf(lambda)) return;
  if (lambda == lowest) {
    warn(fmt::format("λ = {:.6g} is at the end of the grid; a smaller {} may do better", lambda,
                     option::kLambda));
  } else if (lambda == highest) {
    warn(fmt::format(
        "λ = {:.6g} is at the start of the grid; a larger {}, or no terms, may do as well", lambda,
        option::kLambda));
  }
}

}  // namespace basisfit
