#pragma once

#include <string>
#include <string_view>

#include "io/source.h"
#include "model/model.h"
#include "model/model_set.h"

namespace basisfit {

/// The JSON of a model file, which docs/formats.md describes.
std::string encode_models(const ModelSet& set);

/// A damaged or newer file is an error that names `file`.
ModelSet decode_models(std::string_view text, const std::string& file);

ModelSet load_models(Source& source);

}  // namespace basisfit
