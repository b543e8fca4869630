#include "dataset/fit_names.h"

#include "support/text.h"

namespace basisfit {

std::vector<std::string> FitNames::header() const {
  std::vector<std::string> names = group_columns;
  if (targets.size() > 1) names.emplace_back("target");
  return names;
}

std::vector<std::string> FitNames::cells(std::size_t fit) const {
  std::vector<std::string> values = values_of(groups[fit / targets.size()]);
  if (targets.size() > 1) values.push_back(targets[fit % targets.size()]);
  return values;
}

std::string FitNames::name(std::size_t fit) const {
  const std::vector<std::string> names = header(), values = cells(fit);
  std::string text;
  for (std::size_t k = 0; k < names.size(); ++k)
    text += (k > 0 ? " " : "") + escaped(names[k] + "=" + values[k]);
  return text;
}

}  // namespace basisfit
