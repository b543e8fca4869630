#include "model/predict/predictors.h"

#include <fmt/format.h>

#include <exception>

#include "support/messages.h"
#include "support/text.h"

namespace basisfit {

RowStatistics joined(const RowStatistics& a, const RowStatistics& b) {
  if (!a.of || !b.of) return a.of ? a : b;
  RowStatistics both{a.names, [a, b](const DesignBlock& block) -> arma::mat {
                       return arma::join_rows(a.of(block), b.of(block));
                     }};
  both.names.insert(both.names.end(), b.names.begin(), b.names.end());
  return both;
}

Predictors::Predictors(const ModelSet& models, std::optional<Interval> interval)
    : models_(models), interval_(interval) {
  if (!interval) {
    all_ = {models.models.size(), [&models](std::size_t fit) -> std::shared_ptr<const Predictor> {
              return models.models[fit] != nullptr
                         ? std::make_shared<Predictor>(*models.models[fit], std::nullopt)
                         : nullptr;
            }};
    return;
  }
  std::vector<std::shared_ptr<const Predictor>> all(models.models.size());
  std::exception_ptr first_fault;
  std::string cause;
  std::vector<std::string> without;
  std::size_t with = 0;
  for (std::size_t fit = 0; fit < all.size(); ++fit) {
    if (models.models[fit] == nullptr) continue;
    try {
      all[fit] = std::make_shared<Predictor>(*models.models[fit], interval);
      ++with;
    } catch (const Error& fault) {
      if (!first_fault)
        std::tie(first_fault, cause) = std::pair(std::current_exception(), fault.what());
      without.push_back(models.names.name(fit));
      all[fit] = std::make_shared<Predictor>(*models.models[fit], std::nullopt);
    }
  }
  all_ = std::move(all);
  if (with == 0) std::rethrow_exception(first_fault);
  if (first_fault)
    warn(fmt::format("no interval for {} ({}): {}", counted(without.size(), "fit"),
                     listed(without, 3), cause));
}

}  // namespace basisfit
