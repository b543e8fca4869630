#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "io/source.h"
#include "model/model.h"
#include "model/model_set.h"
#include "model/model_sink.h"

namespace basisfit {

/// Writes the JSON of a model file, which docs/formats.md describes, a piece at a time.
ModelSink model_encoder(const FitNames& names, std::function<void(std::string_view)> write);

/// A damaged or newer file is an error that names `file`. One fit of several is decoded only when
/// it is asked for, and may throw that error then.
ModelSet decode_models(std::string text, const std::string& file);

ModelSet load_models(Source& source);

}  // namespace basisfit
