#pragma once

#include <string>

#include "basis/basis.h"

namespace basisfit {

struct NamedBasis {
  const std::string& file;
  const Schema& schema;
  const Basis& basis;
};

/// The first way in which two bases' terms or targets differ, in words; empty if they do not.
/// Frames and extents may differ.
std::string difference(const NamedBasis& a, const NamedBasis& b);

}  // namespace basisfit
