#pragma once

#include "model/model_set.h"
#include "table/read_options.h"

namespace basisfit {

/// `reading` with what `schema` remembers: its columns, its missing words, and how it was written.
ReadOptions reading_for(const Schema& schema, ReadOptions reading);
/// The same, with the spellings of their levels and groups.
ReadOptions reading_for(const ModelSet& models, ReadOptions reading);

}  // namespace basisfit
