#pragma once

#include "basis/document_writer.h"
#include "model/model.h"

namespace basisfit {

// One model as JSON, without the fields that name the file's format.

void describe(const Model& model, DocumentWriter& document);

/// Throws an Error or a Json::exception if the document is not as `describe` writes it.
Model model_from(const Json& document);

}  // namespace basisfit
