#pragma once

#include "basis/document.h"
#include "basis/document_writer.h"
#include "dataset/schema.h"
#include "dataset/timeline.h"

namespace basisfit {

/// A timeline as a model file has it.
void describe(const Timeline& timeline, DocumentWriter& entry);
Timeline timeline_from(const Json& entry, const Schema& schema);

}  // namespace basisfit
