#pragma once

#include <string>
#include <vector>

#include "basis/basis.h"

namespace basisfit {

/// The terms, numbered from 1, that a list with commas names. An input stands for the terms that
/// are built on it alone, and so does a pattern or a range of inputs. Otherwise a name is that of a
/// term or a part. One that names nothing is an error of `flag`, unless it `may_lack` terms.
std::vector<std::size_t> listed_terms(const Schema& schema, const Basis& basis,
                                      const std::string& list, const std::string& flag,
                                      bool may_lack = false);

}  // namespace basisfit
