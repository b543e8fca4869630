#pragma once

#include "basis/basis.h"
#include "basis/document.h"
#include "basis/document_writer.h"
#include "dataset/fit_names.h"

namespace basisfit {

/// Adds "target", "inputs" and "basis": the part that model and summary files have in common.
void describe(const Schema& schema, const Basis& basis, DocumentWriter& document);

// These throw an Error or a Json::exception if the document is not as `describe` writes it.
Schema schema_from(const Json& document);
Basis basis_from(const Json& document, const Schema& schema);

/// Adds "by", "groups" and "targets", for a file that holds several "fits".
void describe(const FitNames& names, DocumentWriter& document);
FitNames fit_names_from(const Json& document, std::size_t fits);

}  // namespace basisfit
