#pragma once

#include <string>
#include <vector>

#include "model/model_set.h"

namespace basisfit {

/// The predictions of some models as source code. Each language has a file of its own.
std::string as_c(const ModelSet& models);
std::string as_python(const ModelSet& models);
std::string as_sql(const ModelSet& models);
std::string as_gnuplot(const ModelSet& models);

}  // namespace basisfit
