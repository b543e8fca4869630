#pragma once

#include "basis/document.h"

namespace basisfit {

/// The version of the model and summary files that are written.
inline constexpr int kFormatVersion = 3;

/// Brings the document of one fit, from a model or a summary of this version, up to date. Nothing
/// else knows of older versions. `groups` are those of its file.
void upgrade(Json& document, int version, const Json& groups);

/// The document of one of several fits, where an earlier file had an object of the fields in
/// which it differs from those that they share.
Json upgraded_fit(Json shared, const Json& own);

}  // namespace basisfit
