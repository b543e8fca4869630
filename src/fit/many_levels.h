#pragma once

#include "basis/basis.h"
#include "fit/request.h"

namespace basisfit {

/// For plain least squares with a category of over a thousand levels, the basis with that category
/// set aside. Nothing if the request needs all the terms' cross products.
std::optional<Basis> with_many_levels_aside(const Basis& basis, const Schema& schema,
                                            const FitRequest& request);

}  // namespace basisfit
