#pragma once

#include <string>
#include <vector>

#include "model/model.h"

namespace basisfit {

/// The prediction of a model as source code. Each language has a file of its own.
std::string as_c(const Model& model);
std::string as_python(const Model& model);
std::string as_sql(const Model& model);
std::string as_gnuplot(const Model& model);

}  // namespace basisfit
